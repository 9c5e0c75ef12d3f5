"""Id tables: NCBI's gene_info, UniProt's idmapping, GPI, HGNC's, BioMart's and two columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, groupby

from kg.errors import InputError
from kg.formats.annotations.gene_record import GeneRecord
from kg.formats.annotations.gpad import read_gpi
from kg.formats.annotations.lines import tabbed_lines
from kg.formats.annotations.record import taxon_number
from kg.formats.files import File
from kg.formats.identifiers import UNIPROT_ACCESSION, gene_iri
from kg.formats.report import Report
from kg.formats.tables.reader import HEADER_WITHIN, MISSING, header_key, read_cells
from kg.formats.triples import Triple, text
from kg.vocab import OL

# What a column holds, by its heading in lower case without spaces and marks. A name in capitals
# is the prefix of the column's numbers. Other columns are passed over, orthologs among them.
_HEADINGS = {
    "symbol": r"(gene|hgnc|mgi|approved|marker)?symbol|genenamesprimary"
    r"|symbolfromnomenclatureauthority",
    "name": r"(external|associated)?genename",
    "names": r"genenames",
    "synonyms": r"(gene|external)?synonyms?|alias(es)?|(alias|prev|previous)symbols?"
    r"|genenamessynonym",
    "type": r"typeofgene|gene(bio)?type|biotype|locusgroup",
    "status": r"status",
    "label": r"id|xref|(affy|illumina|agilent)\w+",
    "taxon": r"tax(on)?(id)?|organismid",
    "HGNC": r"hgnc(id)?",
    "MGI": r"mgi(accession)?(id)?",
    "ids": r"(ncbi|entrez)(gene)?(formerlyentrezgene)?(id)?(suppliedbyncbi)?|geneid|dbxrefs"
    r"|(gene|transcript|protein)stableid(version)?|(transcript|protein|probe|probeset)id"
    r"|ensembl(gene|transcript|trans|rna|peptide|protein|prot)?(ids?|identifier)?"
    r"(version|suppliedbyensembl)?|(rnanucleotide|protein)accessionversion|swissprotaccessions?"
    r"|(other)?uniprot\w*|entry(name)?|accession|refseq\w*|locustag|systematicname|orf",
}
MAX_IDS_A_NAME = 50
_FACTS = ("type", "taxon", "status")
_SEPARATOR = re.compile(r"\s*(?:[|;,]|///)\s*|\s+")
_ID = re.compile(
    rf"\d+|\w+:\S+|(ENS[A-Z]+|FBgn|WBGene|[A-Z]{{2}}_)\d+(\.\d+)?|{UNIPROT_ACCESSION.pattern}"
)
# The kinds of id in idmapping.dat that name one gene, its transcripts or its proteins.
_MAPPED_IDS = re.compile(
    r"UniProtKB-ID|GeneID|RefSeq(_NT)?|Ensembl(Genome)?(_TRS|_PRO)?|HGNC|MGI|RGD|SGD|ZFIN|FlyBase"
    r"|WormBase(_TRS)?|PomBase|dictyBase|TAIR|Araport|Xenbase|Gene_OrderedLocusName|STRING"
)
# Of idmapping_selected.tab: accession, entry name, Entrez, RefSeq and Ensembl's three.
_SELECTED_IDS, _SELECTED_TAXON = (0, 1, 2, 3, 18, 19, 20), 12


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    """A triple for each gene: the resolver reads the table whole, and so it loads quickly."""
    reader = {"gene_info": _gene_info, "idmapping": _idmapping, "gpi": _gpi}.get(format, _table)
    for record in reader(path, report):
        if record.ids or (record.symbol and record.synonyms):
            report.read["genes"] += 1
            gene = gene_iri(record.ids.partition("|")[0] or record.symbol)
            yield gene, OL.geneRecord, text("\t".join(record))
    if not report.read["genes"]:
        raise InputError(f"{path} has no row that gives two names of a gene.")


def _joined(names: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(filterfalse(MISSING.__contains__, names)))


def _split(cell: str) -> list[str]:
    return [name.removesuffix(".0") for name in _SEPARATOR.split(cell)]


def _gene_info(path: File, report: Report) -> Iterator[GeneRecord]:
    for _, cells in tabbed_lines(path, report, least=10):
        taxon, gene, symbol, locus, synonyms, xrefs = cells[:6]
        if gene.isdigit() and symbol != "NEWENTRY":
            # NCBI calls MT-CO1 COX1, and gives the committee's symbol in a column of its own.
            if (official := "".join(cells[10:11])) != symbol and official not in MISSING:
                symbol, synonyms = official, f"{symbol}|{synonyms}"
            ids = _joined([f"NCBIGene:{gene}", xrefs, locus])
            yield GeneRecord(ids, symbol, _joined(synonyms.split("|")), cells[9], taxon)


def _idmapping(path: File, report: Report) -> Iterator[GeneRecord]:
    rows = (cells for _, cells in tabbed_lines(path, report, least=3))
    for accession, own in groupby(rows, lambda cells: cells[0].partition("-")[0]):
        ids, symbols, synonyms, taxon = [f"UniProtKB:{accession}"], [], [], ""
        for cells in own:
            kind, value = cells[1:3]
            if len(cells) > _SELECTED_TAXON:
                ids += (
                    name for p in _SELECTED_IDS[1:] for name in _split("".join(cells[p : p + 1]))
                )
                taxon = cells[_SELECTED_TAXON]
            elif kind == "Gene_Name":
                symbols.append(value)
            elif kind in ("Gene_Synonym", "Gene_ORFName"):
                synonyms.append(value)
            elif kind == "NCBI_TaxID":
                taxon = value
            elif _MAPPED_IDS.fullmatch(kind):
                ids.append(f"{kind}:{value}" if value.isdigit() else value)
        symbol = "".join(symbols[:1])
        yield GeneRecord(_joined(ids), symbol, _joined(symbols[1:] + synonyms), "", taxon)


def _gpi(path: File, report: Report) -> Iterator[GeneRecord]:
    for (database, accession), gene in read_gpi(path, report).items():
        links = (gene.get(field, "") for field in ("parent", "encoded_by", "xrefs"))
        ids, taxon = _joined([f"{database}:{accession}", *links]), taxon_number(gene["taxon"])
        symbol, synonyms, type = (gene.get(field, "") for field in ("symbol", "synonyms", "type"))
        yield GeneRecord(ids, symbol, synonyms, type, taxon)


def _role(heading: str) -> str:
    key = header_key(heading)
    return next((role for role, keys in _HEADINGS.items() if re.fullmatch(keys, key)), "")


def _table(path: File, report: Report) -> Iterator[GeneRecord]:
    rows = [cells for _, cells in read_cells(path, spaces=True)]
    for start, header in enumerate(rows[:HEADER_WITHIN], 1):
        roles = list(map(_role, header))
        if sum(role not in ("", *_FACTS) for role in roles) > 1:
            is_hgnc = {"locusgroup", "approvedsymbol"} & set(map(header_key, header))
            body = [cells for cells in rows[start:] if cells != header]
            # R's write.table has no heading over its row names.
            if all(len(cells) == len(header) + 1 for cells in body):
                roles.insert(0, "")
            return _by_roles(body, roles, "9606" if is_hgnc else "")
    return _two_columns(path, [cells for cells in rows if not cells[0].startswith("#")], report)


def _by_roles(rows: list[list[str]], roles: Sequence[str], taxon: str) -> Iterator[GeneRecord]:
    """BioMart has a row for each transcript and link. Those of one gene become one record."""
    genes: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
    for cells in rows:
        ids, names, synonyms = list[str](), list[str](), list[str]()
        facts = {"type": "", "taxon": taxon, "status": ""}
        for role, cell in zip(roles, cells, strict=False):
            if not role or (cell := " ".join(cell.split())) in MISSING:
                continue
            if role in facts:
                facts[role] = cell
            elif role == "symbol":
                names.insert(0, cell)
            elif role == "name":  # BioMart's is a symbol, and Bioconductor's a description.
                names += [cell] * (" " not in cell)
            elif role in ("names", "synonyms"):
                (names if role == "names" else synonyms).extend(_split(cell))
            elif role == "label":  # A number here is no Entrez id.
                ids += filterfalse(str.isdigit, _split(cell))
            else:
                prefix = f"{role}:" * role.isupper()
                ids += (prefix * name.isdigit() + name for name in _split(cell))
        # HGNC's row for a withdrawn symbol would hide the gene that has it as an alias.
        if "withdrawn" in facts["status"].lower():
            continue
        key = "".join(ids[:1]), "".join(names[:1]), facts["type"], taxon_number(facts["taxon"])
        known_ids, known_synonyms = genes.setdefault(key, ([], []))
        known_ids += ids
        known_synonyms += (name for name in names[1:] + synonyms if name != key[1])
    for (_, symbol, type, number), (ids, synonyms) in genes.items():
        yield GeneRecord(_joined(ids), symbol, _joined(synonyms), type, number)


def _two_columns(path: File, rows: list[list[str]], report: Report) -> Iterator[GeneRecord]:
    """Two names of one gene a row. A column that is mostly not ids may hold symbols."""
    pairs = [[" ".join(cell.split()) for cell in cells[:2]] for cells in rows if cells[1:]]
    pairs = [pair for pair in pairs if MISSING.isdisjoint(pair)]
    # The third column of Cell Ranger's features.tsv is the kind of feature.
    is_wider = any(any(cells[2:]) for cells in rows) and rows[0][2:3] != ["Gene Expression"]
    if is_wider or not pairs:
        raise InputError(
            f"{path} is no id table. It needs two columns of names, or headings such as "
            "symbol, ensembl_gene_id, entrez_id and uniprot."
        )
    are_ids = [
        2 * sum(bool(_ID.fullmatch(_split(pair[side])[0])) for pair in pairs) >= len(pairs)
        for side in (0, 1)
    ]
    # Chromosomes, clusters and the like have few values, each for many genes.
    if any(len({pair[side] for pair in pairs}) * MAX_IDS_A_NAME < len(pairs) for side in (0, 1)):
        raise InputError(f"{path} is no id table: one of its columns has too few different values.")
    if any(are_ids) and not any(_ID.fullmatch(_split(cell)[0]) for cell in pairs[0]):
        header = pairs.pop(0)
        for heading, cells in zip(header, zip(*pairs, strict=True), strict=False):
            is_named = _role(heading) or re.search(r"id$|^(gene|from|to)$", header_key(heading))
            if not is_named and all(map(str.isdigit, cells)):
                raise InputError(
                    f"{path} is no id table: its column {heading} holds numbers. "
                    "If they are Entrez ids, call it entrez_id."
                )
    for pair in pairs:
        ids = [name for side in (0, 1) if are_ids[side] for name in _split(pair[side])]
        if all(are_ids):
            yield GeneRecord(_joined(ids))
        for side in (0, 1):
            if not are_ids[side]:
                for symbol in re.split(r"\s*(?:;|///)\s*", pair[side]):
                    yield GeneRecord(_joined(ids or pair), symbol)
