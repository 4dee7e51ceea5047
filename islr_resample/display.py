"""How results print and draw. Matplotlib loads only when something is drawn."""

import math
from collections.abc import Hashable
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from .checks import count_rows, is_pandas

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = Any  # For annotations, here and in the results, without importing Matplotlib.

# More splits or rows than these would share pixels anyway.
MAX_LINES, MAX_COLUMNS = 400, 500
MAX_CELLS = 10**9


def describe(result: object, *names: str, **more: object) -> str:
    """Write a result's repr from the attributes of these names, and from any `more` values."""
    values = {name: getattr(result, name) for name in names} | more
    shown = [f"{name}={_show(value)}" for name, value in values.items() if value is not None]
    return f"{type(result).__name__}({', '.join(shown)})"


def _show(value: Any) -> str:
    """Write a number or a few of them to six digits, with their labels, on one line."""
    if isinstance(value, str | int):
        return repr(value)
    texts = [f"{number:.6g}" for number in np.ravel(value)[:7]]
    if np.ndim(value) == 0:
        return texts[0]
    if is_pandas(value):
        texts = [f"{label}: {text}" for label, text in zip(value.index, texts, strict=False)]
    return f"[{', '.join(texts[:6] + ['...'] * (len(texts) > 6))}]"


def get_axes(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure."""
    import matplotlib.pyplot as plt

    return plt.subplots()[1] if ax is None else ax


def draw_interval(ax: Axes | None, label: str, estimate: float, interval: tuple) -> Axes:
    """Draw one estimate as a dot on its interval."""
    ax = get_axes(ax)
    ax.plot(interval, [0, 0], "|-", [estimate], [0], "o", color="C0")
    ax.set_yticks([0], [label], parse_math=False)
    return ax


def _line_of_roles(train: np.ndarray, test: np.ndarray, n_rows: int) -> np.ndarray:
    """Return 0, 1 or 2 for unused, training and test rows: for evenly spaced ones, if many."""
    roles, n_columns = np.zeros(n_rows, dtype=np.int8), min(n_rows, MAX_COLUMNS)
    roles[train], roles[test] = 1, 2
    line = roles[np.arange(n_columns) * n_rows // n_columns]
    line[roles.argmax() * n_columns // n_rows] = roles.max()  # A lone test row still shows.
    return line


def plot_splits(
    cv: Any, X: Any, y: Any = None, *, groups: Any = None, ax: Axes | None = None
) -> Axes:
    """Draw which rows train and which test, with one line for each split.

    Beyond 400 splits or 500 rows it draws evenly spaced ones.

    Parameters
    ----------
    cv : splitter or list of (train, test) index pairs
        The splits to draw.
    X, y, groups : array-like
        What the splitter needs to make its splits.
    ax : matplotlib Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.plot_splits(rs.KFold(3), range(12)).get_ylabel()
    'Split'
    """
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    n_rows = count_rows(X)
    most = min(MAX_CELLS // max(n_rows, 1), 200_000)
    splits = cv.split(X, y, groups) if hasattr(cv, "split") else list(islice(cv, most + 1))
    n_splits = cv.get_n_splits(X, y, groups) if hasattr(cv, "split") else len(splits)
    if n_splits > most:
        raise ValueError(f"On {n_rows:,} rows, a plot is limited to {most:,} splits. Draw fewer.")
    drawn = islice(splits, 0, None, max(1, math.ceil(n_splits / MAX_LINES)))
    roles = np.array([_line_of_roles(train, test, n_rows) for train, test in drawn])
    colours = {"unused": "#EEEEEE", "train": "#A6D3EE", "test": "#D55E00"}
    ax = get_axes(ax)
    extent = (-0.5, n_rows - 0.5, n_splits + 0.5, 0.5)
    palette = ListedColormap(list(colours.values()))
    ax.imshow(roles, palette, vmin=0, vmax=2, aspect="auto", interpolation="none", extent=extent)
    ax.grid(False)
    if n_splits <= 40:
        ax.hlines(np.arange(1.5, n_splits), *extent[:2], color="white", linewidth=2)
    if n_rows <= 40:
        ax.vlines(np.arange(0.5, n_rows - 1), *extent[2:], color="white", linewidth=1)
    ax.set(xlabel="Row", ylabel="Split")
    ax.locator_params(nbins="auto", integer=True, min_n_ticks=1)
    keys = [Patch(color=colour, label=role) for role, colour in colours.items()]
    shown = keys[1:] if roles.all() else keys
    ax.legend(handles=shown, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    return ax


def frame(**columns: Any) -> Any:
    """Return values shaped like the statistic as a DataFrame, with a row for each component."""
    import pandas as pd

    first = next(iter(columns.values()))
    index = first.index if is_pandas(first) else None if np.ndim(first) else ["statistic"]
    return pd.DataFrame({name: np.ravel(value) for name, value in columns.items()}, index=index)


def pick(estimate: Any, values: Any, component: Hashable) -> tuple[int, str, np.ndarray]:
    """Return the position, name and `values` of the component to draw; by default the last."""
    names = list(frame(estimate=estimate).index)
    if component is not None and component not in names:
        raise ValueError(f"component must be one of {names}, not {component!r}.")
    position = len(names) - 1 if component is None else names.index(component)
    name = f"component {position}" if isinstance(estimate, np.ndarray) else str(names[position])
    return position, name, np.reshape(np.asarray(values), (len(values), -1))[:, position]


def histogram(values: np.ndarray, estimate: float, ax: Axes | None) -> Axes:
    """Draw 40 bins, widened where the values are too close to divide, and mark the estimate."""
    values, ax = values[np.isfinite(values)], get_axes(ax)
    low, high = values.min(), values.max()
    margin = 0.01 * (abs(low) or 1) if high - low <= 100 * np.spacing(abs(low)) else 0
    edges = np.linspace(low - margin, high + margin, 41)
    ax.hist(values, bins=edges.tolist(), color="C0", alpha=0.7)
    ax.axvline(estimate, color="C1", label="Estimate")
    return ax
