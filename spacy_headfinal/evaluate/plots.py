"""Line plots for the studies."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..files import write_bytes

type Curves = Mapping[str, Sequence[tuple[float | str, float]]]


def require_matplotlib() -> None:
    """Call this before a long run, so that it does not fail at the end."""
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise ValueError('plots need matplotlib; install the "study" extra') from None


def plot(path: Path, panels: Sequence[tuple[str, str, Curves]]) -> None:
    """An SVG with a panel for each x label, y label and set of named curves."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5 * len(panels), 3.6), layout="constrained")
    for axes, (x_label, y_label, curves) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels
    ):
        for name, points in curves.items():
            axes.plot(*zip(*points), marker="o", label=name)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.grid(alpha=0.3)
        axes.legend()
    data = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "headfinal"}):
        figure.savefig(data, format="svg", metadata={"Date": None})
    write_bytes(path, data.getvalue())
