"""Which formats there are, and which one a file has: by its extension, checked by its content.

A new format is a row in `FORMATS` and a module with `read(path, format, report)`, which yields
triples. If it is written too, the module has `write` and the extension is in `_WRITTEN_AS`.
"""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.files import File, extension, open_bytes
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.progress import working

HEAD = 1 << 16
ANY_KIND = "*"


class Format(NamedTuple):
    """A file format.

    Attributes:
        name: What `--format` calls it.
        title: What messages call it.
        kind: The kind of dataset that it loads as.
        module: The module that reads and writes it, which is imported only when it is used.
        extensions: Its extensions, with spaces between them.
        signature: A pattern that its first lines show. Without one, it is read only by name.
        writes: The kind of dataset that can be written in it, if any.
        is_generic: Whether it is a plain table, whose signature other formats may show too.
    """

    name: str
    title: str
    kind: str
    module: str
    extensions: str
    signature: str
    writes: str = ""
    is_generic: bool = False

    @property
    def is_owl(self) -> bool:
        """Whether it is a syntax of OWL, and so may import other ontologies."""
        return self.module == "ontologies"

    def shows_in(self, head: str) -> bool:
        return bool(self.signature and re.search(self.signature, head, re.MULTILINE))

    def read(self, path: File, report: Report) -> Iterator[Triple]:
        return import_module(f"kg.formats.{self.module}").read(path, self.name, report)

    def write(self, triples: Iterable[Triple], path: File, report: Report) -> None:
        import_module(f"kg.formats.{self.module}").write(triples, path, self.name, report)


_XML = r"\A\s*(?:<\?.*?\?>\s*|<!--(?s:.*?)-->\s*|<!DOCTYPE[^\[>]*(?:\[(?s:.*?)\])?\s*>\s*)*+"
_START = r"\A(?:\s*+#.*+)*+\s*"
_TABLE = ".tsv .csv .txt .tab .xlsx"
_CELL = r"[^\t\n]*+\t"
_NODE = r"(?:<[^>\s]*>|_:\S+)"
_LINK = r"(?:IPR\d{6}|PF\d{5}|EC:\d|KW-\d{4})\b"
_SEPARATOR = r'[\t,;|][ "]*+'
# A row's first cell, up to the second. A key of YAML, which ends in a colon, is no cell.
_FIRST_CELL = rf'^[ "]*+\w[^\s,;]{{0,200}}?(?<!:)(?:[ "]*+{_SEPARATOR}|"? ++"?)'
_ID_HEADINGS = (
    r"(?:gene|transcript|protein).stable.id|ensembl(?:.gene)?(?:.id)?|entrez(?:.?gene)?(?:.?id)?"
    r"|ncbi.gene.id|uniprot(?:.ids?)?|gene.names|dbxrefs|(?:hgnc|mgi|gene).symbol"
    r"|ensembl.gene.identifier|gene expression(?=\n\w+\t|\n*+\Z)"
)
# A gene's name or id, and neither a term's id nor a measurement.
_NAME = r'"?(?!\d+[.,]\d)(?:(?:HGNC|MGI|NCBIGene|GeneID|UniProtKB):)?\w[\w./|@-]*+"?'


def _heading(names: str) -> str:
    return rf'(?:^#?|[\t,;| ])"?(?:{names})[ "]*+(?:$|[\t,;|])'


# Of the formats that share an extension, a file has the first whose signature it shows.
FORMATS = {format.name: format for format in [
    Format("sqlite", "a SQLite database", "ontology", "tables.schemas", ".sqlite .sqlite3 .db",
           r"\ASQLite format 3"),
    Format("oaei", "an OAEI alignment", "mappings", "mappings.oaei", ".rdf .xml",
           _XML + r"<[^>]*(?:heterogeneity/alignment|>\s*<Alignment\b)", "mappings"),
    Format("pubmed", "PubMed XML", "literature", "sequences.literature",
           ".xml", _XML + r"<Pubmed\w*Article"),
    Format("owlxml", "OWL/XML", "ontology", "ontologies", ".owx .owl .xml", _XML + r"<Ontology\b",
           ANY_KIND),
    Format("rdfxml", "RDF/XML", "ontology", "ontologies", ".owl .rdf .xml .rdfs",
           _XML + r"<(?!Ontology\b)[\w:.-]+\s[^>]*xmlns", ANY_KIND),
    Format("jsonld", "JSON-LD", "ontology", "ontologies", ".jsonld .json",
           r'\A\s*[\[{](?s:.*?)"@(?:context|id|graph)"\s*:', ANY_KIND),
    Format("obographs", "OBO Graphs JSON", "ontology", "ontologies", ".json",
           r'\A\s*\{(?s:.*?)"(?:graphs|nodes)"\s*:', "ontology"),
    Format("functional", "OWL functional syntax", "ontology", "ontologies", ".ofn .owl",
           _START + r"(?:Prefix|Ontology)\s*\(", ANY_KIND),
    Format("manchester", "OWL Manchester syntax", "ontology", "ontologies", ".omn .owl",
           _START + r"(?:Prefix|Ontology):\s"),
    Format("obo", "an OBO ontology", "ontology", "ontologies", ".obo",
           r"^\s?(?:format-version:|\[(?:Term|Typedef)\])", "ontology"),
    Format("turtle", "Turtle", "ontology", "ontologies", ".ttl .n3 .owl .rdf",
           rf"{_START}(?:(?i:@?(?:prefix\s+\S*:|base)\s*<)|{_NODE}\s+(?:a\s|<))", ANY_KIND),
    Format("ntriples", "N-Triples", "ontology", "ontologies", ".nt", rf"{_START}{_NODE}\s*<",
           ANY_KIND),
    Format("gpi", "a GPI file", "gene_ids", "annotations.id_tables", ".gpi .gpi2",
           r"^!+\s*gpi-version"),
    Format("gpad", "a GPAD file", "annotations", "annotations.files", ".gpad .gpa",
           rf"^!+\s*gpad?-version|\A(?:!.*+|\n)*+(?:{_CELL}){{3}}GO:\d+\t{_CELL}ECO:"),
    Format("gaf", "a GAF file", "annotations", "annotations.files", f".gaf {_TABLE}",
           rf"^!+\s*gaf-version|^(?:{_CELL}){{4}}\w+:\d+\t(?:{_CELL}){{3}}[A-Z]\t(?:{_CELL}){{3}}",
           "annotations"),
    Format("gene2go", "a gene2go file", "annotations", "annotations.files", _TABLE,
           rf"^#?(?:Format: )?tax_id\sGeneID\sGO_ID|^\d+\t\d+\tGO:\d+\t(?:{_CELL}){{4}}"),
    Format("gene_info", "NCBI's gene_info", "gene_ids", "annotations.id_tables",
           f".gene_info {_TABLE}",
           rf"^\d+\t\d+\t(?!GO:)(?:{_CELL}){{7}}(?:protein-coding|\w+RNA|pseudo|other|unknown)\t"),
    Format("idmapping", "UniProt's idmapping", "gene_ids", "annotations.id_tables",
           f".dat {_TABLE}",
           r"^[A-Z]\d\w{4,8}\t(?:(?:UniProtKB-ID|Gene_Name|GeneID|Ensembl)\t\S+$|"
           rf"\w+_\w+\t(?:{_CELL}){{5}}UniRef100_)"),
    Format("hgnc", "HGNC's table of genes", "gene_ids", "annotations.id_tables", _TABLE,
           r'(?i:^"?hgnc.id\W+(?:symbol\W+name\W+locus_group|approved.symbol))'),
    Format("eggnog", "eggNOG-mapper's annotations", "annotations", "annotations.files",
           f".annotations {_TABLE}", r'(?i:(?:^|[\t,;])"?seed.(?:eggNOG.)?ortholog"?[\t,;])'),
    Format("hpo", "HPO's annotations", "annotations", "annotations.files", f".hpoa {_TABLE}",
           r'(?i:^"?#?(?:database_?id\W+disease_?name\W+qualifier|ncbi_gene_id\W+gene_symbol)'
           r'\W+hpo_id|^"?hpo_id\W+hpo_name\W+ncbi_gene_id)'),
    Format("string", "STRING's interactions", "interactions", "pairs.interactions", _TABLE,
           r'(?i:^"?#?(?:protein1\W+protein2\W.*combined.score|'
           r'(?:string_protein|protein_external)_id\W+preferred_name)|'
           rf'{_heading("node2.string.(?:internal.)?id|stringId.A")})'),
    Format("biogrid", "BioGRID's interactions", "interactions", "pairs.interactions",
           f".tab2 .tab3 {_TABLE}",
           rf'(?i:{_heading("(?:Entrez.Gene|Official.Symbol).Interactor.A")})'),
    Format("mitab", "PSI-MITAB", "interactions", "pairs.interactions", f".mitab {_TABLE}",
           rf'(?i:{_heading("ID(?:.s.)?.interactor.B")}|^"?#?uidA\W+uidB\W+altA\W)|'
           rf"^(?:{_CELL}){{9}}taxid:{_CELL}taxid:"),
    Format("interactions", "a table of interactions", "interactions", "pairs.interactions",
           ".sif", ""),
    Format("orthologues", "a table of orthologues", "orthologues", "pairs.orthologues", _TABLE,
           rf'(?i:{_heading("Gene2.?Species.?Taxon.?ID|homology.gene.stable.id")}|'
           r'^"? ?(?:Orthogroup ?"?[\t,;].+[\t,;]|HOG\W+OG\W+Gene.Tree|'
           r'(?:Gene|Transcript|Protein).(?:stable.ID|name)[^\n]{0,2000}?[\t,;]"?(?!UniProt)'
           r"(?:\w[\w -]{0,60}[ _.]gene.stable.ID|\w+[ _.]gene.name)))"),
    Format("external2go", "an external2go mapping", "external2go", "sequences.external2go", ".txt",
           r"^[\w.-]+:.* > GO:.* ; GO:\d+"),
    Format("fasta", "a FASTA file", "sequences", "sequences.files",
           ".fasta .fa .faa .fas .pep .txt",
           r"\A(?:\s*+[;#].*+)*+\s*>", "sequences"),
    Format("uniprot", "a UniProt flat file", "sequences", "sequences.files", ".dat .txt .swiss",
           r"^ID   \w+ .*AA\."),
    Format("medline", "MEDLINE text", "literature", "sequences.literature", ".txt .nbib .medline",
           r"^PMID- "),
    Format("sql", "SQL", "ontology", "tables.schemas", ".sql .ddl",
           r"(?i:^[ \t]*+CREATE\s+(?:\w+\s+)?TABLE\b)"),
    Format("sssom", "an SSSOM mapping set", "mappings", "mappings.sssom", ".tsv .csv",
           r"^#\s*(?:curie_map|mapping_set_id):|\bsubject_(?:id|label)\b.*\bpredicate_id\b",
           "mappings"),
    Format("interproscan", "InterProScan TSV", "xrefs", "sequences.xrefs", _TABLE,
           r'^[^\t\n]{0,200}?[\t,;]"?[0-9a-fA-F]{32}"?[\t,;]"?\d'),
    Format("interproscan-go", "InterProScan's GO terms", "annotations", "annotations.files",
           "", ""),
    Format("table", "a gene-term table", "annotations", "annotations.files",
           f"{_TABLE} .annot .wego",
           rf"(?i:(?:{_SEPARATOR}|{_FIRST_CELL})GO[:_] ?\d{{7}}|\t.{{0,200}}\[GO:\d{{7}}\]|"
           + _heading("term|term.?id|go.?ids?|go.?terms?") + ")",
           "annotations", is_generic=True),
    Format("xrefs", "a cross-reference table", "xrefs", "sequences.xrefs", _TABLE,
           rf"(?i:{_SEPARATOR}(?:\w+:)?{_LINK}|{_FIRST_CELL}(?:(?:\w+:)?{_LINK}|(?:PMID|PubMed):)|"
           + _heading("xrefs?|pmids?|pubmed|pubmed.id") + ")",
           is_generic=True),
    Format("ids", "an id table", "gene_ids", "annotations.id_tables", _TABLE,
           rf"(?i:{_heading(_ID_HEADINGS)})|"
           rf'\A(?:#.*+\n|\n|[^\t,;\n]*+\n)*+(?:{_NAME}[\t,;] ?(?:{_NAME})?\n++){{2}}|'
           rf'\A(?:{_NAME}[\t,; ]{_NAME}(?:\n++|\Z))++\Z',
           is_generic=True),
    Format("headers", "a table's headers", "ontology", "tables.schemas", _TABLE, ""),
]}  # fmt: skip

_WRITTEN_AS = {
    ".owl": "rdfxml", ".rdf": "oaei rdfxml", ".xml": "rdfxml", ".ttl": "turtle", ".nt": "ntriples",
    ".jsonld": "jsonld", ".json": "obographs", ".obo": "obo", ".owx": "owlxml",
    ".ofn": "functional", ".gaf": "gaf", ".tsv": "sssom table", ".csv": "table", ".xlsx": "table",
    ".parquet": "table", ".fasta": "fasta", ".fa": "fasta", ".faa": "fasta",
}  # fmt: skip


def _named(name: str) -> Format:
    name = {"owl": "rdfxml", "ttl": "turtle", "nt": "ntriples", "orthologs": "orthologues"}.get(
        name.lower(), name.lower()
    )
    if name not in FORMATS:
        raise InputError(f"There is no format {name}. The formats are {', '.join(FORMATS)}.")
    return FORMATS[name]


def _head(path: File) -> str:
    if Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir()):
        raise InputError(f"{path} is a pipe, which cannot be read twice. Save it as a file.")
    with open_bytes(path) as stream:
        data = stream.read(HEAD)
    if data.startswith(b"PK\x03\x04") and extension(path) == ".xlsx":
        from kg.formats.tables.reader import read_cells

        return "\n".join("\t".join(cells) for _, cells in read_cells(path)[:100])
    # Signatures are ASCII, so this needs no decoding that could fail.
    head = data.replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    if not head.strip():
        raise InputError(f"{path} is empty.")
    if re.match(_XML + r"<(?:html|head|body)\b", head, re.IGNORECASE):
        raise InputError(f"{path} is an HTML page, not data. Did a download fail?")
    return head


def detect(path: File, name: str | None = None) -> Format:
    """The format of a file to read: the one named, or the one that its extension stands for.

    Content decides only where the extension leaves a choice. A file that fits none is refused.
    """
    head, suffix = _head(path), extension(path)
    expected = [f for f in FORMATS.values() if suffix in f.extensions.split()]
    if name or len(expected) == 1:
        format = _named(name) if name else expected[0]
        if format.is_generic or (format.signature and not format.shows_in(head)):
            _refuse_other_format(path, head, format.title)
        return format
    # Anything may be saved as .txt.
    for format in expected if expected and suffix != ".txt" else FORMATS.values():
        if format.shows_in(head):
            if format.is_generic:
                _refuse_other_format(path, head, format.title)
            return format
    _refuse_other_format(path, head, f"what a {suffix} file holds")
    if FORMATS["table"] in expected:
        return FORMATS["table"]  # Its reader says which columns it lacks.
    names = ", ".join(format.name for format in expected or FORMATS.values())
    raise InputError(
        f"Cannot tell the format of {path}: it looks like none of {names}. "
        "If it is one of them, name it with --format."
    )


def _refuse_other_format(path: File, head: str, expected: str) -> None:
    for format in FORMATS.values():
        if not format.is_generic and format.shows_in(head):
            raise InputError(
                f"{path} is {format.title}, not {expected}. "
                f"Rename it, or give --format {format.name}."
            )


def writer_for(path: File, kind: str, name: str | None = None) -> Format:
    """The format in which to write a dataset of some kind."""

    def fits(format: Format) -> bool:
        return format.writes in (kind, ANY_KIND)

    names = [name] if name else _WRITTEN_AS.get(extension(path), "").split()
    if format := next(filter(fits, map(_named, names)), None):
        return format
    usable = [s for s, held in _WRITTEN_AS.items() if any(fits(FORMATS[n]) for n in held.split())]
    raise InputError(
        f"Cannot write {kind} as {name or extension(path) or 'a file without an extension'}. "
        f"Use one of {' '.join(usable)}."
    )


def convert(
    source: File, target: File, *, format: str | None = None, to: str | None = None
) -> None:
    """Write a file in another format, with no store in between.

    Imports are not merged. Whatever the new format cannot hold is counted in a warning.

    Args:
        source: The file to read, plain or gzipped.
        target: The file to write. If writing fails, an earlier file stays as it was.
        format: The format of `source`, such as `"obo"`. By default its extension tells.
        to: The format of `target`, such as `"turtle"`. By default its extension tells.

    Raises:
        InputError: If `source` is faulty or fits no format, or if its kind of data cannot be
            written in the format of `target`.

    Examples:
        >>> kg.convert("sample-go.obo.gz", "go.ttl")
        >>> with open("go.ttl", encoding="utf-8") as turtle:
        ...     print(next(line for line in turtle if '"DNA repair"' in line).strip())
        rdfs:label "DNA repair" ...
    """
    reader = detect(source, format)
    writer = writer_for(target, reader.kind, to)
    report = Report(str(source))
    with working(f"Converting {source}"):
        writer.write(reader.read(source, report), target, report)
    report.tell()
