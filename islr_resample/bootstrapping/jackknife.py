"""The jackknife: leave out each row in turn, and see how far the statistic moves."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..display import Axes, describe, frame, get_axes, pick
from ..least_squares import centre
from . import diagnostics, inputs
from .data import Batch, Table
from .intervals import standard_deviation
from .schemes import IndependentSamples, Scheme
from .shortcuts import find_shortcut
from .statistic import Function, Shortcut, Statistic, Value


def jackknife(
    data: Table,
    statistic: Function,
    *,
    paired: bool | None = None,
    scheme: Scheme | None = None,
    n_jobs: int | None = None,
) -> "JackknifeResult":
    """Estimate a statistic's standard error and bias by leaving out each row in turn.

    Nothing is random. The statistic must be smooth: for the median and other quantiles the
    jackknife's standard error does not settle on the truth as n grows, so use `bootstrap`.

    Parameters
    ----------
    data, statistic, paired, n_jobs
        As for `bootstrap`. Independent samples lose one row at a time, and their variances add.
    scheme : Rows, Strata, Clusters or Blocks, optional
        `Clusters` leaves out whole clusters, and `Blocks` consecutive blocks that do not overlap.
        With strata, only the variation within each one counts, and the bias of a statistic
        that pools the strata is NaN: use the bootstrap's.

    Returns
    -------
    JackknifeResult
        With `estimate`, `standard_error`, `bias` and `jackknife_distribution`.

    Examples
    --------
    The bias of the plug-in variance is found exactly: 2 + 0.5 is the unbiased variance.

    >>> import numpy as np, islr_resample as rs
    >>> rs.jackknife([1, 2, 3, 4, 5], np.var)
    JackknifeResult(estimate=2, standard_error=1.04583, bias=-0.5)
    """
    data, scheme = inputs.check_data(data, statistic, paired, scheme)
    inputs.check_weights_and_strata(statistic, scheme)
    stat = Statistic(statistic, data)
    if not (shortcut := find_shortcut(stat, scheme)):
        inputs.prepare_loop([stat], n_jobs, "auto")
    scheme = choose_block_length(stat, scheme, shortcut)
    left_out = Jackknife(stat, scheme, shortcut)
    if left_out.reads_positions:
        raise ValueError(
            "The statistic depends on the order of the rows, and leaving one out moves the others "
            "into another stratum's places. Pass it the strata's labels too, or use bootstrap."
        )

    # Samples that share all but one unit differ far less than new samples would, so both the
    # spread and the mean of the shifts are scaled up. Each stratum adds its own part.
    strata = [left_out.shifts[units] for units in scheme.units_by_stratum()]
    n = np.array([[len(shifts)] for shifts in strata])
    errors = np.sqrt(n - 1) * [standard_deviation(shifts, ddof=0) for shifts in strata]
    bias = np.sum((n - 1) * [shifts.mean(axis=0) for shifts in strata], axis=0)
    if len(strata) > 1 and not data.are_independent:
        # When a unit is left out, the rest of its stratum should make up for it. A difference of
        # the strata's means sees to that itself, but the mean of all the rows does not. Its shifts
        # are too small by a known factor, and their mean mixes the bias with the change in sizes.
        pools = np.array([left_out.pools_strata(j) for j in range(len(bias))])
        errors[:, pools] *= (1 - 1 / n.sum()) * n / np.maximum(n - 1, 1)
        bias[pools] = np.nan
    diagnostics.warn_of_jumps(stat, scheme, left_out.shifts)
    values = stat.estimate, np.hypot.reduce(errors), bias, stat.estimate + left_out.shifts
    return JackknifeResult(*map(stat.restore, values))


class Jackknife:
    """The statistic without each unit, computed when first needed. BCa needs it too."""

    def __init__(self, statistic: Statistic, scheme: Scheme, shortcut: Shortcut | None) -> None:
        self.statistic, self.scheme = statistic, scheme
        # Whether a shortcut can give the shifts without calling the statistic. We find that
        # shortcut again when it is needed, since it holds large tables and cannot be pickled.
        self.has_formula = bool(shortcut and shortcut.jackknife)

    @cached_property
    def shifts(self) -> np.ndarray:
        """How far leaving out each unit moves the estimate, with one row for each unit."""
        stat, scheme = self.statistic, self.scheme
        shortcut = find_shortcut(stat, scheme) if self.has_formula else None
        if shortcut and shortcut.jackknife:
            shifts = shortcut.jackknife()
        else:
            shifts = np.empty((scheme.n_units, len(stat.estimate)))
            for units in scheme.units_by_stratum():
                values = stat.on_resamples(partial(self._rows_without, units), len(units))
                shifts[units] = values - stat.estimate
        stat.check_finite(shifts, "jackknife samples")
        return shifts

    def _rows_without(self, stratum: np.ndarray, positions: range) -> Batch:
        """Return the rows of several samples, each without one of the units of a stratum."""
        units, left_out = np.arange(self.scheme.n_units), stratum[positions, None]
        if self.reads_positions:  # No row may move, so the stratum's first row fills the gap.
            return np.where(units == left_out, stratum[0], units)
        # Count from 0 to n - 2, and add 1 from the left-out unit on, to step over it.
        return self.scheme.rows_of(units[:-1] + (units[:-1] >= left_out))

    @cached_property
    def influence(self) -> list[np.ndarray]:
        """Each unit's pull on the estimate, in one array for each stratum."""
        strata = [self.shifts[units] for units in self.scheme.units_by_stratum()]
        # A unit that pulls the estimate up has a negative shift. `_rows_without` usually deletes
        # the unit, which moves the estimate n / (n - 1) times as far as putting another in its
        # place would, so those shifts are scaled down. That factor only weighs the strata against
        # each other. With one stratum it cancels.
        return [-centre(s)[0] * (1 if self.reads_positions else 1 - 1 / len(s)) for s in strata]

    def is_available(self, most_calls: float = np.inf) -> bool:
        """Tell whether it needs at most so many calls of the statistic, and they all succeed."""
        if not self.has_formula and self.scheme.n_units > most_calls:
            return False
        with suppress(Exception):  # A statistic that takes any resample may still need all n rows.
            return bool(self.influence)
        return False

    @cached_property
    def reads_positions(self) -> bool:
        """Whether the statistic finds its strata by position, as ``x[:10]`` does."""
        stat, scheme = self.statistic, self.scheme
        if self.has_formula or not scheme.strata or scheme.units or stat.data.are_independent:
            return False
        return stat.is_changed_by(stat.data.shuffled_rows())

    def pools_strata(self, component: int) -> bool:
        """Tell whether the strata's sizes matter, by giving one of them twice its units."""
        scheme, pulls = self.scheme, [np.abs(each[:, component]) for each in self.influence]
        chosen = np.argmax([pull.max() for pull in pulls])
        stratum = scheme.units_by_stratum()[chosen]
        # First drop its most influential unit, in case the stratum is just like the others.
        dropped = stratum[pulls[chosen].argmax()]
        once = np.delete(np.arange(scheme.n_units), dropped)
        twice = np.concatenate([once, stratum[stratum != dropped]])
        a, b = (self.statistic.attempt(scheme.rows_in(u))[component] for u in (once, twice))
        return abs(a - b) > 1e-6 * pulls[chosen].max()


def choose_block_length(statistic: Statistic, scheme: Scheme, shortcut: Shortcut | None) -> Scheme:
    """Give ``Blocks()`` a length that suits the data and the statistic, if it has none."""
    if not scheme.is_serial or scheme.parts[0].length is not None:
        return scheme
    data, left_out = statistic.data, Jackknife(statistic, scheme, shortcut)
    is_available = left_out.is_available()
    for i, blocks in enumerate(scheme.parts):
        samples = [data.samples[i]] if data.are_independent else data.samples
        blocks.choose_length(samples, left_out.influence[i] if is_available else np.empty((1, 0)))
    return IndependentSamples(scheme.parts) if data.are_independent else scheme


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The three numbers that both the bootstrap and the jackknife give."""

    estimate: Value
    standard_error: Value
    bias: Value

    def to_frame(self) -> Table:
        """Return the estimate, standard error and bias, with a row for each component."""
        return frame(estimate=self.estimate, standard_error=self.standard_error, bias=self.bias)


@dataclass(frozen=True, eq=False, repr=False)
class JackknifeResult(Estimate):
    """The statistic without each row, and what follows from that.

    Attributes
    ----------
    estimate, standard_error, bias : float, ndarray or Series
        The statistic of the data, and the jackknife's estimates of its standard error and bias.
    jackknife_distribution : ndarray or DataFrame
        The statistic without row 0, without row 1, and so on, through each sample in turn; or
        without each block, or each cluster in the sorted order of their labels.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.jackknife([1, 2, 6], sum).jackknife_distribution
    array([8., 7., 3.])
    """

    jackknife_distribution: Value

    def __repr__(self) -> str:
        return describe(self, "estimate", "standard_error", "bias")

    def plot(self, ax: Axes | None = None, *, component: Hashable = None) -> Axes:
        """Draw the statistic without each row: the influential rows stand out.

        The parameters are those of `BootstrapResult.plot`.
        """
        position, name, values = pick(self.estimate, self.jackknife_distribution, component)
        ax = get_axes(ax)
        ax.plot(values, ".", color="C0")
        ax.axhline(np.ravel(self.estimate)[position], color="C1", label="Estimate")
        ax.set(xlabel="Row, cluster or block left out", ylabel=f"Value of {name}")
        ax.legend()
        return ax
