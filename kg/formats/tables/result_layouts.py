"""From the layouts in which tools save their results to one, with a column for each role."""

import re
from collections.abc import Container, Mapping, Sequence

from kg.errors import InputError
from kg.formats.tables.reader import ADJUSTED_P_COLUMN, CLUSTER_COLUMN, GENE_COLUMN, header_key

MOST_LISTS = 200
CONTRAST_COLUMN = ("contrast", "comparison", "comparison group1 group2")
ROLES = {
    "padj": ADJUSTED_P_COLUMN,
    "p": ("p value", "p val", "pvals", "p"),
    "change": (
        "log2 fold change", "log fc", "avg log2 fc", "avg log fc", "log fold changes", "log2 fc",
        "log fold change", "lfc", "avg diff", "summary log fc", "avg log2 ratio", "log2 ratio",
        "ratio log2", "difference",
    ),
    "score": (
        "stat", "t", "scores", "score", "statistic", "metric", "wald stats", "test statistic",
    ),
    "list": (*CLUSTER_COLUMN, *CONTRAST_COLUMN),
}  # fmt: skip
# Where a table has the first heading, the others have these roles, or none.
_TOOLS = {
    "seb": {"b": "change"},  # sleuth
    "missingpercentage": {"label": "list"},  # MSstats
    # MaxQuant's say how surely a protein was identified, and not whether it changed.
    **{key: {"qvalue": "", "score": ""} for key in ("majorityproteinids", "proteinids")},
}
# Perseus, like many plots, has -log10 p.
MINUS_LOG = re.compile(r"\W*(?:neg|minus)?[\W_]*log(?:10)?(?![a-z2]|[\W_]*(?:f|2))", re.IGNORECASE)
_FILLERS = re.compile(r"(?:student|welch)\W*s\W*t\W*test|abundance(?:\W*ratio)?", re.IGNORECASE)
_PHRASES = [
    (role, re.compile(r"(?<![a-z\d])" + r"[\W_]*".join(name.split()) + r"(?![a-z\d])", re.I))
    for _, role, name in sorted(
        (-len(name), role, name)
        for role, names in ROLES.items()
        for name in names
        if role != "list" and len(name) > 1
    )
]
_LONGEST_HEADING = 200
_DIRECTION = re.compile(r"(?:up|down)(?:[\W_]?regulated)?", re.IGNORECASE)
# Perseus writes a column's type before its name.
PERSEUS_TYPE = re.compile(r"^[CEMNT]: ")
_NOT_PROTEINS = ("reverse", "potentialcontaminant", "contaminant")
_UNTESTED = ("NOTEST", "LOWDATA", "HIDATA", "FAIL")
# Scanpy's tutorials save a block of columns for each cluster: `0_names`, `0_pvals_adj`, or `0_n`.
_SCANPY = re.compile(r"(.+?)_(names|scores|logfoldchanges|pvals_adj|pvals|[nslp])")
_INITIALS = {"n": "names", "s": "scores", "l": "logfoldchanges", "p": "pvals"}

# The place of each role or field.
Block = dict[str, int]
Cells = list[list[str]]


def long_table(
    source: str, header: list[str], rows: Cells, columns: Mapping[str, str]
) -> tuple[list[str], Cells, Block]:
    """A row for each gene in each list, and the roles. `columns` are those that the user named."""
    header = [PERSEUS_TYPE.sub("", heading) for heading in header]
    for row in rows:
        row += [""] * (len(header) - len(row))
    header, rows, roles = _stacked(source, header, _tested(header, rows), columns)
    # A table that was made for a volcano plot may call the direction its group.
    is_split = "list" in roles and "change" in roles and _has_p(roles)
    if is_split and any(map(_DIRECTION.fullmatch, {row[roles["list"]] for row in rows})):
        del roles["list"]
    elif len(parts := _list_columns(header, rows)) > 1:
        joint = " vs " if header_key(header[parts[0]]) == "sample2" else " "
        for row in rows:
            row.insert(len(header), joint.join(row[place] for place in parts))
        roles["list"], header = len(header), [*header, "comparison"]
    return header, rows, roles


def block_headings(header: Sequence[str]) -> list[str]:
    """Those that name a cluster or a comparison as well as a role."""
    blocks = _scanpy_clusters(header) or _comparisons(header)
    return [header[place] for name, block in blocks.items() if name for place in block.values()]


def _tested(header: list[str], rows: Cells) -> Cells:
    """Without the genes that Cuffdiff did not test, and MaxQuant's decoys and contaminants."""
    keys = list(map(header_key, header))
    if "testid" in keys and "status" in keys:
        status = keys.index("status")
        rows = [row for row in rows if row[status].upper() not in _UNTESTED]
    for place in (place for place, key in enumerate(keys) if key in _NOT_PROTEINS):
        rows = [row for row in rows if row[place] != "+"]
    return rows


def _stacked(
    source: str, header: list[str], rows: Cells, columns: Mapping[str, str]
) -> tuple[list[str], Cells, Block]:
    """Blocks of columns that stand side by side, one below the other, and the columns' roles."""
    blocks, kind = _scanpy_clusters(header), "cluster"
    if not blocks:
        blocks, kind = _comparisons(header), "contrast"
        # Naming a column picks its comparison.
        keys = {header_key(PERSEUS_TYPE.sub("", name)) for name in columns.values()}
        named = {n for n, name in enumerate(header) if keys & {header_key(name), str(n + 1)}}
        picked = [block for block in blocks.values() if named & set(block.values())]
        if picked or len(blocks) == 1:
            return header, rows, _comparisons(header).get("", {}) | [*picked, *blocks.values()][0]
    if len(blocks) > MOST_LISTS:
        raise InputError(f"{source} has {len(blocks):,} {kind}s, and the most is {MOST_LISTS}.")
    first = next(iter(blocks.values()))
    fields = [field for field in first if all(field in block for block in blocks.values())]
    titles, *others = (
        [_title(field, header[block[field]]) for field in fields] for block in blocks.values()
    )
    if any(own != titles for own in others) or (_has_p(first) and not _has_p(fields)):
        raise InputError(
            f"{source} writes its comparisons' p-values in different ways. "
            "Pick one comparison with --column p=NAME or --column padj=NAME."
        )
    own = {place for block in blocks.values() for place in block.values()}
    wanted = set(map(header_key, (*GENE_COLUMN, *CLUSTER_COLUMN, *columns.values())))
    shared = [n for n, name in enumerate(header) if n == 0 or header_key(name) in wanted]
    shared = [place for place in shared if place not in own and kind == "contrast"]
    stacked = [
        [*(row[place] for place in shared), *(row[block[field]] for field in fields), name]
        for name, block in blocks.items()
        for row in rows
    ]
    header = [*(header[place] for place in shared), *titles, kind]
    return header, stacked, _comparisons(header)[""]


def _title(field: str, heading: str) -> str:
    title = ROLES[field][0] if field in ROLES else field
    return f"-log10 {title}" if field in ("p", "padj") and MINUS_LOG.match(heading) else title


def _list_columns(header: list[str], rows: Cells) -> list[int]:
    """Those that only together name a list: Cuffdiff's two samples, or clusters and contrasts."""
    keys = list(map(header_key, header))
    if {"testid", "sample1", "sample2"} <= set(keys):
        places = [keys.index("sample2"), keys.index("sample1")]
        return places if any(len({row[place] for row in rows}) > 1 for place in places) else []
    kinds = (set(map(header_key, names)) for names in (CLUSTER_COLUMN, CONTRAST_COLUMN))
    return [min(map(keys.index, found)) for names in kinds if (found := names.intersection(keys))]


def _plain_roles(header: Sequence[str]) -> Block:
    """Of the columns that have a role's heading and nothing else."""
    keys, roles = list(map(header_key, header)), {}
    own = {key: role for mark in _TOOLS.keys() & keys for key, role in _TOOLS[mark].items()}
    for role, headings in ROLES.items():
        usual = (key for key in map(header_key, headings) if key not in own)
        fitting = [*usual, *(key for key in own if own[key] == role)]
        if places := [keys.index(key) for key in fitting if key in keys]:
            roles[role] = places[0]
    return roles


def _comparisons(header: Sequence[str]) -> dict[str, Block]:
    """Columns such as `KO_vs_WT_padj` and `logFC.day2`, by what the rest of the heading says.

    A comparison has a p-value and a change. Columns without a label are under the empty one.
    """
    blocks = {"": _plain_roles(header)}
    for place, heading in enumerate(header):
        heading = heading[:_LONGEST_HEADING]
        logged = MINUS_LOG.match(heading)
        rest = heading[logged.end() :] if logged else heading
        for role, phrase in _PHRASES:
            if found := phrase.search(rest):
                label = _FILLERS.sub("", f"{rest[: found.start()]} {rest[found.end() :]}")
                if (label := " ".join(re.findall(r"[^\W_]+", label))) or logged:
                    blocks.setdefault(label, {}).setdefault(role, place)
                break
    plain = blocks[""]
    if _has_p(plain):
        changes = [block["change"] for block in blocks.values() if "change" in block]
        return {"": {"change": changes[0]} | plain if len(changes) == 1 else plain}
    labelled = {
        name: block for name, block in blocks.items() if _has_p(block) and "change" in block
    }
    return labelled or {"": plain}


def _has_p(roles: Container[str]) -> bool:
    return "p" in roles or "padj" in roles


def _scanpy_clusters(header: Sequence[str]) -> dict[str, Block]:
    """Empty unless the table has the same fields, with the genes, for several clusters."""
    blocks: dict[str, Block] = {}
    for place, heading in enumerate(header):
        if found := _SCANPY.fullmatch(heading):
            blocks.setdefault(found[1], {})[_INITIALS.get(found[2], found[2])] = place
    fields = list(next(iter(blocks.values()), ()))
    are_alike = all(list(block) == fields for block in blocks.values())
    return blocks if len(blocks) > 1 and "names" in fields and are_alike else {}
