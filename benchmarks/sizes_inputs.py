"""The files that the cases of each suite read, at each size."""

import random
import zipfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from benchmarks.harness import data
from benchmarks.sizes_copies import (
    Ontology,
    fasta_lines,
    fasta_records,
    gaf_lines,
    gaf_rows,
    read,
    renamed,
)

SIZES = "small", "usual", "large"
SAMPLE = Path(__file__).parents[1] / "ontologies"

GO = "sample-go.obo.gz", "go/ontology/go-basic_2021-12-15.obo.gz"
OLD_GO = "sample-go-2014.obo.gz", "go/ontology/go_2019-01-27.obo.gz"
HUMAN = "sample-human.gaf.gz", "go/annotations/human_2022-09-12_converted.gaf.gz"
DATED_HUMAN = "sample-human.gaf.gz", "go/annotations/goa_human_2019-01-14.gaf.gz"
OLD_HUMAN = "sample-human-2014.gaf.gz", "go/annotations/goa_human_2014-09-29.gaf.gz"
REFERENCE = "sample-reference.fasta.gz", "go/proteins/reference.fasta.gz"
REFERENCE_ROWS = "sample-human.gaf.gz", "go/proteins/reference_2014.gaf.gz"
QUERIES = "sample-queries.fasta", "go/proteins/targets.fasta.gz"
CHROMOSOMES = "go/annotations/uniprot_to_chromosome.tsv.gz"

_ontology = lru_cache(maxsize=2)(Ontology)


class Inputs:
    """Each public method but `source` and `write` writes the files of the suite of its name."""

    def __init__(self, folder: Path, size: str) -> None:
        self.folder, self.is_small = folder, size == "small"
        self.copies = 10 if size == "large" else 1
        self.draw = random.Random(0)

    def source(self, sample: str, usual: str) -> Path:
        return SAMPLE / sample if self.is_small else data(usual)

    def write(self, name: str, lines: Iterable[str]) -> None:
        with (self.folder / name).open("w", encoding="utf-8") as stream:
            stream.writelines(f"{line}\n" for line in lines)

    def _some(self, items: list[str], usual: int) -> list[str]:
        """A list that grows with the size: a tenth of the usual number, that, or ten times it."""
        return self.draw.sample(items, usual // 10 if self.is_small else usual * self.copies)

    def _terms(self, ontology: Ontology) -> list[str]:
        copies = range(self.copies)
        return sorted({ontology.term(term, c) for term in ontology.parents for c in copies})

    def _genes(self, rows: list[list[str]]) -> list[str]:
        genes = sorted({row[1] for row in rows if row[6] != "ND" and "NOT" not in row[3]})
        return [renamed(gene, copy) for copy in range(self.copies) for gene in genes]

    def _pairs(self, items: list[str], usual: int) -> Iterable[str]:
        count = usual // 10 if self.is_small else usual * self.copies
        return ("\t".join(self.draw.sample(items, 2)) for _ in range(count))

    def _go(self) -> Ontology:
        return _ontology(self.source(*GO))

    def _one_chromosome(self, files: tuple[str, str]) -> list[list[str]]:
        rows = gaf_rows(self.source(*files))
        if self.is_small:
            return rows
        places = (line.split("\t") for line in read(data(CHROMOSOMES)).splitlines())
        genes = {gene for gene, chromosome in places if chromosome == "7"}
        return [row for row in rows if row[1] in genes]

    def fixed(self) -> None:
        with zipfile.ZipFile(self.folder / "wordnet.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("wordnet/index.noun", (read(SAMPLE / GO[0]) * 9)[:36_000_000])

    def terms(self) -> None:
        go = self._go()
        self.write("go.obo", go.lines(self.copies))
        terms = self._terms(go)
        self.write("terms.txt", self._some(terms, 500))
        self.write("pairs.tsv", self._pairs(terms, 10_000))
        self.write("items.txt", self.draw.sample(sorted(go.parents), 50))

    def genes(self) -> None:
        rows = gaf_rows(self.source(*HUMAN))
        self.write("human.gaf", gaf_lines(rows, self.copies, self._go()))
        genes = self._genes(rows)
        self.write("genes.txt", self._some(genes, 300))
        self.write("pairs.tsv", self._pairs(genes, 300))
        self.write("items.txt", self.draw.sample(genes[: len(genes) // self.copies], 50))
        sets = (self.draw.sample(genes, 30) for _ in self._some(genes, 20))
        self.write("sets.gmt", ("\t".join([f"set{n}", "", *s]) for n, s in enumerate(sets)))
        # Genes of one family have like symbols, so this order has runs to find.
        symbols = {row[1]: row[2] for row in rows}
        order = sorted(symbols, key=symbols.__getitem__)
        places = [renamed(gene, copy) for copy in range(self.copies) for gene in order]
        self.write(
            "positions.bed",
            (
                f"chr{1 + n * 22 // len(places)}\t{n * 1000}\t{n * 1000 + 500}\t{gene}"
                for n, gene in enumerate(places)
            ),
        )

    def functions(self) -> None:
        namespace = None if self.is_small else "molecular_function"
        self.write("go.obo", Ontology(self.source(*GO), namespace).lines(self.copies))
        old = Ontology(self.source(*OLD_GO), namespace)
        self.write("old.obo", old.lines(self.copies))
        rows = [row for row in self._one_chromosome(DATED_HUMAN) if row[4] in old.terms]
        self.write("human.gaf", gaf_lines(rows, 1, old))
        inner = {parent for parents in old.parents.values() for parent in parents}
        answers = {}  # Leaves, whose answers cannot contradict each other.
        for term in sorted(old.parents.keys() - inner - old.top):
            text = " ".join(value for tag, value in old.terms[term] if tag in ("name", "def"))
            answer = "yes" if any(word in text for word in ("lipid", "fatty", "sterol")) else "no"
            answers |= {old.term(term, copy): answer for copy in range(self.copies)}
        key = [f"{term}\t{answer}" for term, answer in answers.items()]
        self.write("key.tsv", ["term\tanswer", *key])
        self.write("answers.tsv", ["term\tanswer", *self._some(key, 500)])
        self.write("yeses.txt", (term for term, answer in answers.items() if answer == "yes"))

    def pato(self) -> None:
        file = self.source(GO[0], "formats/releases/pato/pato-base.obo.gz")
        part = Ontology(file, "cellular_component" if self.is_small else None)
        self.write("pato.obo", part.lines(self.copies))

    def diseases(self) -> None:
        self.write("microrna.ttl", [read(SAMPLE / "microrna.ttl")])
        target = Ontology(self.source(GO[0], "align/ontologies/doid-2016.obo.gz"))
        self.write("target.obo", target.lines(self.copies))
        if self.is_small:  # The older sample under other ids, since shared ids are not mapped.
            lines = Ontology(SAMPLE / OLD_GO[0], "cellular_component").lines(1)
            self.write("source.obo", (line.replace("GO:", "OLD:") for line in lines))
        else:
            source = Ontology(data("align/doid-ordo/ordo-2016.obo.gz"))
            self.write("source.obo", source.lines(self.copies))
        branch = "GO:0008219" if self.is_small else "DOID:14566"
        recipe = '[[source]]\nname = "target"\nfile = "target.obo"'
        self.write("recipe.toml", ['backbone = "microrna.ttl"', recipe, f'branches = ["{branch}"]'])

    def chromosome(self) -> None:
        go = self._go()
        for name, files in ("human.gaf", DATED_HUMAN), ("old.gaf", OLD_HUMAN):
            rows = [row for row in self._one_chromosome(files) if row[4] in go.parents]
            self.write(name, gaf_lines(rows, self.copies, go))

    def proteins(self) -> None:
        records = fasta_records(self.source(*REFERENCE))
        if not self.is_small:
            records = self.draw.sample(records, 800)
        self.write("reference.fasta", fasta_lines(records, self.copies))
        chosen = {title.split("|")[1] for title, _ in records}
        rows = [row for row in gaf_rows(self.source(*REFERENCE_ROWS)) if row[1] in chosen]
        self.write("reference.gaf", gaf_lines(rows, self.copies, self._go()))
        queries = fasta_records(self.source(*QUERIES))[: 50 * self.copies]
        self.write("queries.fasta", fasta_lines(queries, 1))
