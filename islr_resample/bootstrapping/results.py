"""What the results share: how they print, tabulate and draw a statistic of any shape."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..checks import is_pandas
from ..display import Axes, describe, get_axes
from .data import Table
from .statistic import Value


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The three numbers that both the bootstrap and the jackknife give."""

    estimate: Value
    standard_error: Value
    bias: Value

    def to_frame(self) -> Table:
        """Return the estimate, standard error and bias, with a row for each component."""
        return frame(estimate=self.estimate, standard_error=self.standard_error, bias=self.bias)


class Interval(NamedTuple("Limits", [("low", Value), ("high", Value)])):
    """A confidence interval: the tuple ``(low, high)``, which also knows how it was made.

    Attributes
    ----------
    low, high : float, ndarray or Series
        The limits, shaped like the statistic.
    method : str
        The kind of interval, such as ``"expanded"``.
    confidence_level : float

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> rs.bootstrap([1, 2, 3, 4, 5, 6, 7], np.median, rng=0).interval("percentile").to_frame()
               low  high
    statistic  2.0   6.0
    """

    method: str
    confidence_level: float

    def __new__(cls, low: Value, high: Value, method: str, confidence_level: float) -> Self:
        interval = super().__new__(cls, low, high)
        vars(interval).update(method=method, confidence_level=confidence_level)
        return interval

    def __getnewargs__(self) -> tuple:
        return *self, self.method, self.confidence_level

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("An Interval cannot be changed.")

    def __repr__(self) -> str:
        return describe(self, "low", "high", "method", "confidence_level")

    def to_frame(self) -> Table:
        """Return the limits, with a row for each component of the statistic."""
        return frame(low=self.low, high=self.high)


def frame(**columns: Value) -> Table:
    """Return values shaped like the statistic as a DataFrame, with a row for each component."""
    import pandas as pd

    first = next(iter(columns.values()))
    index = first.index if is_pandas(first) else None if np.ndim(first) else ["statistic"]
    return pd.DataFrame({name: np.ravel(value) for name, value in columns.items()}, index=index)


def pick(estimate: Value, values: Value, component: Hashable) -> tuple[int, str, np.ndarray]:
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
