"""Ontology formats: conformance, nothing lost, other tools opening our files, and speed."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import KG, Comparison, Figure, Row, data, python, race, run, unzipped
from benchmarks.obo_clauses import clauses
from kg import KnowledgeGraph
from kg.errors import KgError
from kg.formats.owl.functional_writer import FunctionalWriter
from kg.formats.owl.model import OwlGraph
from kg.formats.registry import convert, detect
from kg.formats.report import Report
from kg.formats.triples import Triple

GO = "go/ontology/go_2019-01-27.obo.gz"
SO = "formats/releases/so/so.obo.gz"
PAIRS = ("so", "pato", "uo", "ro")
# Their expected files were made from another input.
STALE_CASES = {"gci-is-a", "gci-relation"}
JARS = (
    *("owlapi-distribution", "atinject-jsr330-api", "caffeine", "commons-codec", "commons-io"),
    *("commons-logging", "commons-rdf-api", "guava", "hppcrt", "httpclient", "httpcore"),
    *("jackson-annotations", "jackson-core", "jackson-databind", "jsonld-java", "jsr305"),
    *("slf4j-api", "slf4j-nop", "xz"),
)
CORE = re.compile(
    r"Declaration\(Class|(?!Declaration|\w*Annotation)"
    r"|AnnotationAssertion\(<[^>]*(#label|IAO_0000115|#has\w+Synonym)> (?!<[^>]*(InOwl#|IAO_))"
)
OPEN_WITH_PRONTO = """
import sys, warnings, pronto
warnings.simplefilter("ignore")
for path in sys.argv[1:]:
    print(len(pronto.Ontology(path, import_depth=0, threads=1).terms()))
"""
OPEN_WITH_OWLREADY = """
import sys, owlready2
for path in sys.argv[1:]:
    print(len(list(owlready2.World().get_ontology("file://" + path).load().classes())))
"""


def axioms(triples: Iterable[Triple], *, annotated: bool = True) -> set[str]:
    """A graph's axioms in functional syntax."""
    graph = OwlGraph(triples)
    stated = (axiom for subject in graph.statements for axiom in graph.axioms(subject))
    kept = stated if annotated else (axiom._replace(notes=()) for axiom in stated)
    return set(FunctionalWriter(graph, Report()).lines(kept))


def axioms_in(path: Path, report: Report | None = None, *, annotated: bool = True) -> set[str]:
    return axioms(detect(path).read(path, report or Report()), annotated=annotated)


def compliance() -> tuple[dict[str, bool], dict[str, bool]]:
    """Whether each sound case gives the expected axioms, and each invalid one a message."""
    sound, invalid = {}, {}
    for case in sorted(data("formats/obo-owl/oak-compliance").iterdir()):
        expected, report = case / f"{case.name}.expected.owl", Report()
        try:
            found = axioms_in(case / f"{case.name}.obo", report)
        except KgError as error:
            found = set()
            report.warn(str(error))
        if not expected.exists():
            invalid[case.name] = any("line" in message for message in report.warnings())
        elif case.name not in STALE_CASES:
            sound[case.name] = found == axioms_in(expected)
    return sound, invalid


def core_axioms(path: Path) -> set[str]:
    """Classes, logical axioms, labels, definitions and synonyms, without languages."""
    lines = axioms_in(path, annotated=False)
    return {re.sub(r'"@[\w-]+\)\Z', '")', line) for line in lines if CORE.match(line)}


def release_pair(name: str, scratch: Path) -> tuple[set[str], set[str], set[str]]:
    """The core axioms of the published OWL, of our OWL from the OBO, of our OBO from the OWL."""
    folder = data(f"formats/releases/{name}")
    obo, owl = next(folder.glob("*.obo.gz")), next(folder.glob("*.owl.gz"))
    convert(obo, scratch / f"{name}.owl")
    convert(owl, scratch / f"{name}.obo")
    files = owl, scratch / f"{name}.owl", scratch / f"{name}.obo"
    return core_axioms(files[0]), core_axioms(files[1]), core_axioms(files[2])


def real_ontologies() -> list[Path]:
    """Every released OBO file in the data, once each; not the tools' made-up test inputs."""
    files = (path for path in data("").rglob("*.obo*") if path.is_file())
    real = (path for path in files if "obo-owl" not in path.parts)
    return sorted({path.stat().st_size: path for path in sorted(real)}.values())


def through_store(source: Path, target: Path) -> tuple[int, int, int]:
    """How many clauses a file has, how many come back reworded, and how many axioms are lost."""
    graph = KnowledgeGraph()
    graph.load(source, name="it")
    graph.export("it", target)
    before = clauses(source)
    reworded = before - clauses(target)
    lost = axioms_in(source) - axioms_in(target) if reworded else set()
    return len(before), len(reworded), len(lost)


def owlapi(scratch: Path) -> list[str]:
    """The command that runs the OWLAPI, from Debian's libowlapi-java."""
    folder = Path("/usr/share/java")
    jars = [*(folder / f"{name}.jar" for name in JARS), *folder.glob("rdf4j-*[a-z].jar")]
    classes = ":".join(map(str, [*jars, scratch]))
    run("javac", "-cp", classes, "-d", scratch, Path(__file__).with_name("OwlapiConvert.java"))
    return ["java", "-cp", classes, "OwlapiConvert"]


def _speed(java: list[str], scratch: Path) -> Iterator[Row]:
    for name, source, repeat in (("SO", SO, 3), ("GO", GO, 1)):
        plain = unzipped(data(source), scratch)
        ours = run(*KG, "convert", plain, scratch / f"ours-{name}.owl", repeat=repeat)
        peer = run(*java, "convert", plain, scratch / f"owlapi-{name}.owl", repeat=repeat)
        yield race(
            f"{name} from OBO to OWL",
            ours.cpu,
            "The OWLAPI",
            peer.cpu,
            f"CPU time of `kg convert` and OWLAPI 5.1.20. They peak at {ours.megabytes:,.0f} and "
            f"{peer.megabytes:,.0f} MB",
            "2 times",
        )


def _pairs(java: list[str], scratch: Path) -> Iterator[Row]:
    ours, peers, total = 0, 0, 0
    for name in PAIRS:
        published, our_owl, our_obo = release_pair(name, scratch)
        source = unzipped(next(data(f"formats/releases/{name}").glob("*.obo.gz")), scratch)
        run(*java, "convert", source, scratch / "peer.ofn")
        peer = core_axioms(scratch / "peer.ofn")
        recovered, total = (published - our_owl) & peer, total + len(published)
        ours, peers = ours + len(published & our_owl), peers + len(published & peer)
        yield Figure(
            f"{name.upper()} release, OBO to OWL: axioms missing, axioms added",
            f"{len(published - our_owl):,} of {len(published):,}, {len(our_owl - published)}",
            "none that the OBO file has",
            "Classes, logical axioms, labels, definitions and synonyms against the published OWL; "
            f"from the same OBO file the OWLAPI recovers {len(recovered)} that we miss",
        )
        yield Figure(
            f"{name.upper()} release, OWL to OBO: axioms missing",
            f"{len(our_owl - our_obo)} of {len(our_owl):,}",
            "0",
            f"The same against the published OBO; {len(published - our_obo)} of the OWL's are lost",
        )
    yield Comparison(
        "Axioms of a published OWL file that come back from its OBO file",
        f"{ours:,} of {total:,}",
        f"The OWLAPI: {peers:,}",
        "The classes, logical axioms, labels, definitions and synonyms of SO, PATO, UO and RO",
    )


def _round_trips(scratch: Path) -> Iterator[Figure]:
    go = [path for path in real_ontologies() if path.name.startswith(("go_", "go-basic"))]
    others = [path for path in real_ontologies() if path not in go]
    for title, files in (("GO releases", go), ("other ontologies", others)):
        counts = [through_store(f, scratch / f"back-{f.name.split('.')[0]}.obo") for f in files]
        total, reworded, lost = map(sum, zip(*counts, strict=True))
        yield Figure(
            f"OBO to store to OBO, {len(files)} {title}: clauses lost",
            f"{lost} of {total:,}",
            "0",
            f"Compared word by word by a separate parser; {reworded} that came back in other "
            "words (a second `def`, a tag that OBO lacks) were compared as axioms",
        )


def _opened_by_others(java: list[str], scratch: Path) -> Iterator[Figure]:
    obo = [scratch / f"{name}.obo" for name in PAIRS]
    obo += [path for path in scratch.glob("back-*.obo") if path.stat().st_size < 6 << 20]
    obo += scratch.glob("back-go-basic*.obo")
    owl = [scratch / f"{name}.owl" for name in (*PAIRS, "ours-GO")]
    for tool, files, cost in (
        ("pronto", obo, python(OPEN_WITH_PRONTO, *obo)),
        ("owlready2", owl, python(OPEN_WITH_OWLREADY, *owl)),
        ("The OWLAPI", obo + owl, run(*java, "open", *obo, *owl)),
    ):
        opened = sum(int(count) > 0 for count in cost.output.split())
        method = "Our conversions of the release pairs and of GO, and exported OBO files under 6 MB"
        yield Figure(f"{tool} opens our output", f"{opened} of {len(files)}", "all", method)


def figures(scratch: Path) -> Iterator[Row]:
    logging.getLogger("kg").setLevel(logging.ERROR)
    for title, cases in zip(("sound", "invalid"), compliance(), strict=True):
        missed = ", ".join(name for name, passed in cases.items() if not passed)
        method = "The expected axioms exactly" if title == "sound" else "A message with the line"
        value = f"{sum(cases.values())} of {len(cases)}" + (f", not {missed}" if missed else "")
        yield Figure(f"OAK compliance, {title} cases", value, "all", method)
    java = owlapi(scratch)
    yield from _speed(java, scratch)
    yield from _pairs(java, scratch)
    yield from _round_trips(scratch)
    yield from _opened_by_others(java, scratch)
