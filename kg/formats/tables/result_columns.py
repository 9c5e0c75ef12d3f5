"""What the columns of a table of results hold, by the headings that each tool writes."""

import re
from collections.abc import Container, Sequence

from kg.formats.tables.reader import ADJUSTED_P_COLUMN, CLUSTER_COLUMN, header_key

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
# Scanpy's tutorials save a block of columns for each cluster: `0_names`, `0_pvals_adj`, or `0_n`.
_SCANPY = re.compile(r"(.+?)_(names|scores|logfoldchanges|pvals_adj|pvals|[nslp])")
_INITIALS = {"n": "names", "s": "scores", "l": "logfoldchanges", "p": "pvals"}

# The place of each role or field.
Block = dict[str, int]


def plain_roles(header: Sequence[str]) -> Block:
    """Of the columns that have a role's heading and nothing else."""
    keys, roles = list(map(header_key, header)), {}
    own = {key: role for mark in _TOOLS.keys() & keys for key, role in _TOOLS[mark].items()}
    for role, headings in ROLES.items():
        usual = (key for key in map(header_key, headings) if key not in own)
        fitting = [*usual, *(key for key in own if own[key] == role)]
        if places := [keys.index(key) for key in fitting if key in keys]:
            roles[role] = places[0]
    return roles


def comparisons(header: Sequence[str]) -> dict[str, Block]:
    """Columns such as `KO_vs_WT_padj` and `logFC.day2`, by what the rest of the heading says.

    A comparison has a p-value and a change. Columns without a label are under the empty one.
    """
    blocks = {"": plain_roles(header)}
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
    if has_p(plain):
        changes = [block["change"] for block in blocks.values() if "change" in block]
        return {"": {"change": changes[0]} | plain if len(changes) == 1 else plain}
    labelled = {name: block for name, block in blocks.items() if has_p(block) and "change" in block}
    return labelled or {"": plain}


def has_p(roles: Container[str]) -> bool:
    return "p" in roles or "padj" in roles


def scanpy_clusters(header: Sequence[str]) -> dict[str, Block]:
    """Empty unless the table has the same fields, with the genes, for several clusters."""
    blocks: dict[str, Block] = {}
    for place, heading in enumerate(header):
        if found := _SCANPY.fullmatch(heading):
            blocks.setdefault(found[1], {})[_INITIALS.get(found[2], found[2])] = place
    fields = list(next(iter(blocks.values()), ()))
    are_alike = all(list(block) == fields for block in blocks.values())
    return blocks if len(blocks) > 1 and "names" in fields and are_alike else {}
