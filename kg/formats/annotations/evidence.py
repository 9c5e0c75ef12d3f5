"""GO's evidence codes, their groups and their ECO classes (GO's gaf-eco-mapping, CC0)."""

from collections.abc import Callable, Iterable

from kg.errors import InputError
from kg.formats.annotations.eco_classes import CODE_OF_ECO

_GROUPED = {
    "experimental": {"EXP": 269, "IDA": 314, "IPI": 353, "IMP": 315, "IGI": 316, "IEP": 270},
    "high-throughput": {"HTP": 6056, "HDA": 7005, "HMP": 7001, "HGI": 7003, "HEP": 7007},
    "phylogenetic": {"IBA": 318, "IBD": 319, "IKR": 320, "IRD": 321},
    "computational": {"ISS": 250, "ISO": 266, "ISA": 247, "ISM": 255, "IGC": 317, "RCA": 245},
    "author": {"TAS": 304, "NAS": 303},
    "curator": {"IC": 305, "ND": 307},
    "electronic": {"IEA": 501},
}

ECO = {code: f"ECO:{number:07}" for codes in _GROUPED.values() for code, number in codes.items()}

GROUPS = {name: frozenset(codes) for name, codes in _GROUPED.items()}
# GO counts high-throughput experiments as experiments.
GROUPS["experimental"] |= GROUPS["high-throughput"]
GROUPS["curated"] = frozenset(ECO) - {"IEA"}
EXPERIMENTAL = GROUPS["experimental"]

Choice = str | Iterable[str | int] | int | None


def choices(given: Choice) -> list[str]:
    """A list, given as one or as text with commas."""
    if given is None:
        return []
    items = str(given).split(",") if isinstance(given, str | int) else map(str, given)
    return list(dict.fromkeys(item.strip() for item in items if item.strip()))


def known_code(written: str) -> str:
    """GO's code for a code or an ECO class in any letter case; empty if there is none."""
    name = written.upper()
    return name if name in ECO else CODE_OF_ECO.get(name, "")


def evidence_filter(given: Choice) -> Callable[[str], bool]:
    """Whether a code passes: codes and groups to keep, and `no-IEA` and the like to leave out.

    An unknown code may stand for any, so it passes no filter.
    """
    kept: set[str] = set()
    dropped: set[str] = set()
    for item in choices(given):
        name = item.lower().removeprefix("no-")
        if name not in GROUPS and name.upper() not in ECO:
            raise InputError(
                f"{item} is no evidence code or group. The codes are {', '.join(ECO)}; the groups "
                f"are {', '.join(GROUPS)}. Put no- before one to leave it out."
            )
        (kept if name == item.lower() else dropped).update(GROUPS.get(name, [name.upper()]))
    if not kept and not dropped:
        return lambda code: True
    passing = (kept or set(ECO)) - dropped
    return lambda code: known_code(code) in passing
