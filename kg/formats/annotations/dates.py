"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kg.formats.annotations.record import iso_date

MONTHS = {
    "jan": 1, "feb": 2, "mar": 3, "apr": 4, "may": 5, "jun": 6,
    "jul": 7, "aug": 8, "sep": 9, "oct": 10, "nov": 11, "dec": 12,
}  # fmt: skip

_TIME = re.compile(r"[ T]\d\d?:\d\d.*|\.0$")


@lru_cache(1 << 15)
def _readings(written: str) -> tuple[str, str]:
    """The date if the day is before the month, and if it is after; empty where there is none."""
    written = _TIME.sub("", written[:40])
    if day := iso_date(written):
        return day, day
    parts = re.findall(r"\d+|[a-z]{3,}", written.lower())
    if len(parts) != 3:
        return "", ""
    numbers = [int(part) if part.isdigit() else MONTHS.get(part[:3], 0) for part in parts]
    if len(parts[0]) == 4 and parts[0].isdigit():
        return (day := _date(*numbers)), day
    first, second, year = numbers
    if len(parts[2]) != 4:
        return "", ""
    day_first, month_first = _date(year, second, first), _date(year, first, second)
    if parts[0].isalpha():
        return month_first, month_first
    if parts[1].isalpha() or "." in written:
        return day_first, day_first
    return day_first, month_first


def _date(year: int, month: int, day: int) -> str:
    return iso_date(f"{year:04}-{month:02}-{day:02}")


def gaf_dates(column: Iterable[str]) -> dict[str, str]:
    """Each unambiguous date as YYYYMMDD. `03/04/2016` is one if the others show the order."""
    readings = {written: _readings(written) for written in set(column)}
    orders = {bool(late) for early, late in readings.values() if bool(early) != bool(late)}
    order = int(orders.pop()) if len(orders) == 1 else None
    dates = {}
    for written, both in readings.items():
        if len(days := set(both) - {""}) == 1:
            dates[written] = days.pop().replace("-", "")
        elif days and order is not None:
            dates[written] = both[order].replace("-", "")
    return dates
