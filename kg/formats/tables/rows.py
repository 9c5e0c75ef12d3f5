"""A table that does not need pandas, whose import costs more than most lookups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows:
    """A table without pandas. Iterating gives its rows, and `len` counts them.

    Attributes:
        columns: The names of the columns.
        values: The rows, each with a cell for each column.
    """

    columns: Sequence[str]
    values: Sequence[Sequence[Any]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def column(self, name: str) -> list[Any]:
        """Take one column.

        Args:
            name: The column's name.

        Returns:
            Its cells, in the order of the rows.

        Examples:
            >>> kg.Rows(["gene", "score"], [("TP53", 0.9)]).column("gene")
            ['TP53']
        """
        place = self.columns.index(name)
        return [row[place] for row in self.values]

    def frame(self) -> "pd.DataFrame":
        """Convert the table to pandas.

        Returns:
            A DataFrame with the same columns.

        Examples:
            >>> kg.Rows(["gene", "score"], [("TP53", 0.9)]).frame()
               gene  score
            0  TP53    0.9
        """
        import pandas as pd

        return pd.DataFrame(list(self.values), columns=list(self.columns))

    @classmethod
    def of(cls, table: "Rows | pd.DataFrame") -> "Rows":
        """Take either kind of table as rows.

        Args:
            table: Rows, or a DataFrame.

        Returns:
            Its rows, with None for what is missing.

        Examples:
            >>> kg.Rows.of(graph.datasets()).column("name")
            ['go', 'human']
        """
        if isinstance(table, Rows):
            return table
        columns = [
            (column.astype(object).where(column.notna(), None) if column.hasnans else column)
            for _, column in table.items()
        ]
        cells = zip(*(column.tolist() for column in columns), strict=True)
        return cls([str(name) for name in table.columns], list(cells))
