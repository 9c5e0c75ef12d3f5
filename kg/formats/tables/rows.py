"""A table that does not need pandas, whose import costs more than most lookups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows:
    columns: Sequence[str]
    values: Sequence[Sequence[Any]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> list[Any]:
        place = self.columns.index(name)
        return [row[place] for row in self.values]

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(self.values), columns=list(self.columns))

    @classmethod
    def of(cls, table: "Rows | pd.DataFrame") -> "Rows":
        """Either kind of table as rows, with None for what is missing."""
        if isinstance(table, Rows):
            return table
        columns = [
            (column.astype(object).where(column.notna(), None) if column.hasnans else column)
            for _, column in table.items()
        ]
        cells = zip(*(column.tolist() for column in columns), strict=True)
        return cls([str(name) for name in table.columns], list(cells))
