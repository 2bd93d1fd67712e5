"""Named metrics and tables: how a plugin says anything without printing it."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Literal, get_args

Style = Literal["plain", "heat-map", "bars", "curves"]  # in the order of LkTableStyle


def plain_cell(cell: object) -> int | float | str:
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real):
        return float(cell)
    return float("nan") if cell is None else str(cell)


class Report:
    def __init__(self) -> None:
        self._metrics: list[tuple[str, float]] = []
        self._tables: list[tuple[object, ...]] = []
        self._averaged = b""

    def metric(self, name: str, value: float) -> None:
        self._metrics.append((name, float(value)))

    def table(
        self,
        title: str,
        columns: Iterable[str],
        rows: Iterable[Iterable[object]],
        style: Style = "plain",
    ) -> None:
        """The first column names the row. None or NaN leaves a cell empty."""
        if style not in get_args(Style):
            raise ValueError(f"the style is one of {', '.join(get_args(Style))}, not {style!r}")
        names = list(map(str, columns))
        cells = []
        for row in rows:
            own = list(map(plain_cell, row))
            if len(own) != len(names):
                raise ValueError(f"a row has {len(own)} cells for {len(names)} columns")
            cells += own
        self._tables.append((title, get_args(Style).index(style), names, cells))

    def average_labels(self, counted: Iterable[bool]) -> None:
        """Makes macro F1 average only the labels whose flag is set, of those of the outcome."""
        self._averaged = bytes(map(bool, counted))

    def _contents(self) -> tuple[object, ...]:
        return self._metrics, self._tables, self._averaged
