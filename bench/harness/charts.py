"""Draws the charts from a results file."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Results = dict[str, Any]

RACES = {"programs": "Main kernels", "varied": "Other shapes", "textbook": "Plain NumPy"}
AHEAD, BEHIND = "#2a6fb0", "#c4552d"
TICKS = (0.5, 1, 2, 5, 10, 20, 50)


def save(figure: Figure, path: Path) -> None:
    """The same results give the same file, and its text stays text."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "akc"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_ratios(axes: Any, title: str, rows: Results) -> None:
    ratios = {name: row["Ratio"]["median"] for name, row in rows.items() if "akc" in row and "median" in row["Ratio"]}
    names = sorted(ratios, key=ratios.__getitem__)
    colours = [AHEAD if ratios[name] >= 1 else BEHIND for name in names]
    bars = axes.barh(names, [ratios[name] - 1 for name in names], left=1, color=colours)
    for bar, name in zip(bars, names, strict=True):
        middle = bar.get_y() + bar.get_height() / 2
        axes.text(1.08 * max(ratios[name], 1), middle, f"{ratios[name]:.2g}", va="center", fontsize=8)
    axes.set(xscale="log", xlim=(TICKS[0], 2.2 * max(TICKS[-2], *ratios.values())), title=title)
    axes.set_xticks(TICKS[:-1], [f"{tick:g}" for tick in TICKS[:-1]])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def draw_sweep(axes: Any, title: str, rows: Results) -> None:
    for column, cell in next(iter(rows.values())).items():
        if cell.get("unit") == "s":
            sizes = [float(size) for size in rows]
            nanoseconds = [1e9 * row[column]["median"] / size for size, row in zip(sizes, rows.values(), strict=True)]
            axes.plot(sizes, nanoseconds, marker="o", label=column)
    axes.set(xscale="log", yscale="log", title=title, xlabel="Elements", ylabel="Nanoseconds an element")
    axes.legend()


def draw_charts(results: Results, folder: Path) -> None:
    tables, machine = results["tables"], results["machine"]
    races = {title: tables[name]["rows"] for name, title in RACES.items() if name in tables}
    sweeps = {name.removeprefix("sweep_"): table["rows"] for name, table in tables.items() if name.startswith("sweep_")}
    where = f"{machine['cpu']}; {machine['gpu'] or 'no GPU'}"
    charts = (
        ("speed.svg", races, draw_ratios, f"Times as fast as the best peer on the CPU ({machine['cpu']})"),
        ("sweep.svg", sweeps, draw_sweep, f"Time by size ({where})"),
    )
    for name, panels, draw, heading in charts:
        if not panels:
            continue
        figure = Figure(figsize=(max(4 * len(panels), 7), 3.8), layout="constrained")
        figure.suptitle(heading)
        for place, (title, rows) in enumerate(panels.items(), start=1):
            draw(figure.add_subplot(1, len(panels), place), title, rows)
        save(figure, folder / name)
