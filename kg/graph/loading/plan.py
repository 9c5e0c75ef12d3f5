"""Which files make which datasets, and with what options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.registry import FORMATS, Format, detect
from kg.formats.report import Report
from kg.graph.dataset import check_name
from kg.progress import counted
from kg.store.opening import is_url


@dataclass(frozen=True)
class LoadOptions:
    replace: bool = False
    evidence: Choice = None
    taxon: Choice = None
    lean: bool = False
    catalog: File | None = None


@dataclass(frozen=True)
class InputFile:
    path: Path
    format: Format
    report: Report


def default_name(path: File) -> str:
    stem = re.sub(
        r"(\.sssom)?(\.[A-Za-z]\w{0,7})?$", "", Path(path).name.removesuffix(".gz"), count=1
    )
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", stem).strip("_.-")[:100] or "data"


def plan(files: Sequence[File], name: str | None, format: str | None) -> dict[str, list[InputFile]]:
    """The files of each dataset: all in one if it is named, and a GPI always with the GPADs.

    InterProScan's GO terms make a second dataset, of annotations, beside its links.
    """
    if not files:
        raise InputError("Name a file to load.")
    if url := next(filter(is_url, files), None):
        raise InputError(f"{url} is not a file. Use `kg fetch`, or --query for a SPARQL endpoint.")
    sources = [InputFile(Path(file), detect(file, format), Report(str(file))) for file in files]
    datasets = _grouped(sources, name)
    for held, own in list(datasets.items()):
        if scans := [s for s in own if s.format.name == "interproscan" and _has_go_terms(s.path)]:
            terms = [
                InputFile(s.path, FORMATS["interproscan-go"], Report(str(s.path))) for s in scans
            ]
            datasets.setdefault(f"{held[:97]}-go", terms)
    return datasets


def _has_go_terms(path: Path) -> bool:
    from kg.formats.annotations.tool_outputs import has_go_terms

    return has_go_terms(path)


def _grouped(sources: list[InputFile], name: str | None) -> dict[str, list[InputFile]]:
    genes = gene_files(sources)
    sources = [source for source in sources if source not in genes]
    if name is not None:
        check_name(name)
        if len(kinds := sorted({source.format.kind for source in sources})) > 1:
            raise InputError(f"One dataset cannot hold {' and '.join(kinds)}. Load them apart.")
        return {name: sources + genes}
    datasets: dict[str, list[InputFile]] = {}
    for source in sources:
        if (name := default_name(source.path)) in datasets:
            raise InputError(f"Two files would both be named {name}. Load each with --name.")
        datasets[name] = [source, *(genes if source.format.name == "gpad" else [])]
    return datasets


def has_gpad(sources: Sequence[InputFile]) -> bool:
    return any(source.format.name == "gpad" for source in sources)


def gene_files(sources: Sequence[InputFile]) -> list[InputFile]:
    return [s for s in sources if s.format.name == "gpi"] if has_gpad(sources) else []


def counts_read(sources: Sequence[InputFile]) -> str:
    total = sum((source.report.read for source in sources), Report().read)
    return ", ".join(counted(n, what.removesuffix("s"), what) for what, n in total.most_common())
