"""What the harness measures, as tables that print as Markdown and are stored as JSON."""

import statistics
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")

RATIO, SECONDS = "ratio", "s"
TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


def three_digits(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


@dataclass(frozen=True)
class Figure:
    """One quantity, with a sample from each round."""

    samples: tuple[float, ...]
    unit: str

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def spread(self) -> float:
        """Half the range of the samples, as a share of their median."""
        return (max(self.samples) - min(self.samples)) / (2 * self.median) if self.median else 0.0

    def __str__(self) -> str:
        scale, unit = 1.0, "" if self.unit == RATIO else self.unit
        if self.unit == SECONDS:
            scale, unit = next((pair for pair in TIME_UNITS if self.median >= pair[0]), TIME_UNITS[-1])
        spread = f"±{self.spread:.0%}" if len(self.samples) > 1 else ""
        return " ".join(filter(None, (three_digits(self.median / scale) if self.median else "0", unit, spread)))


# A text stands where there is no figure, and says why.
Cell = Figure | str
Row = dict[str, Cell]


def figure(samples: Iterable[float], unit: str = SECONDS) -> Figure:
    return Figure(tuple(samples), unit)


def ratio(above: Cell, below: Cell) -> Cell:
    if isinstance(above, str) or isinstance(below, str):
        return above if isinstance(above, str) else below
    return figure([above.median / below.median], RATIO) if below.median else "too quick to time"


def in_turn(rounds: int, trials: Mapping[str, Callable[[], Outcome]]) -> dict[str, list[Outcome]]:
    """Runs each trial once in each round, so that a slow spell of the machine falls on all of them alike."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            outcomes[name].append(trial())
    return outcomes


@dataclass
class Table:
    name: str
    title: str
    rows: dict[str, Row] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows.values() for column in row))

    def summarise(self, label: str, average: Callable[[list[float]], float]) -> None:
        """Adds a row with the average of each column that holds only ratios."""
        summary: Row = {}
        for column in self.columns:
            cells = [row.get(column) for row in self.rows.values()]
            ratios = [cell.median for cell in cells if isinstance(cell, Figure) and cell.unit == RATIO]
            if len(ratios) == len(cells) > 1:
                summary[column] = figure([average(ratios)], RATIO)
        if summary:
            self.rows[label] = summary

    def as_markdown(self) -> str:
        lines = [["", *self.columns]]
        lines += [[name, *(str(row.get(column, "")) for column in self.columns)] for name, row in self.rows.items()]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = ("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
        return "\n".join((self.title, "", *body))

    def as_json(self) -> dict[str, Any]:
        rows = {name: {column: cell_as_json(cell) for column, cell in row.items()} for name, row in self.rows.items()}
        return {"title": self.title, "rows": rows}


def cell_as_json(cell: Cell) -> dict[str, Any]:
    if isinstance(cell, str):
        return {"note": cell}
    return {"median": cell.median, "spread": cell.spread, "unit": cell.unit, "samples": cell.samples}
