"""The yes terms found against the terms read, as coordinates for a small chart."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from kg.curation.status import TopicStatus

LEFT, RIGHT, TOP, BOTTOM = 44, 290, 10, 130
MOST_POINTS = 250


class Curve(NamedTuple):
    """`levels` are a name and a height, for the estimated total and its upper bound."""

    points: str
    most: int
    levels: list[tuple[str, float]]


def draw(status: "TopicStatus") -> Curve:
    found, left = [0, *status.found], status.estimate
    totals = {"estimated total": left.remaining, "upper bound": left.high} if left else {}
    totals = {name: status.yes + remaining for name, remaining in totals.items()}
    most, last = round(max(1, *found, *totals.values())), len(found) - 1

    def height(count: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * count / most, 1)

    reads = [*range(0, last, last // MOST_POINTS + 1), last]
    points = (f"{LEFT + (RIGHT - LEFT) * n / max(last, 1):.1f},{height(found[n])}" for n in reads)
    return Curve(" ".join(points), most, [(name, height(total)) for name, total in totals.items()])
