"""The bootstrap: draw rows with replacement, compute the statistic on them, and repeat.

A *resample* is one such draw of the rows, and a *replicate* is the statistic's value on it.
"""

import copy
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..checks import check_choice, check_confidence_level, warn
from ..display import Axes, describe, histogram, pick
from . import diagnostics, inputs, intervals
from .data import Table
from .intervals import Interval
from .jackknife import Estimate, Jackknife, choose_block_length
from .schemes import Clusters, FastGenerator, Scheme
from .shortcuts import find_shortcut
from .statistic import Function, Statistic, Value

INTERVALS = ("expanded", "percentile", "normal", "basic", "bca", "studentized")
FEWEST_IN_TAIL = 5  # With fewer replicates beyond it, a limit is mostly luck.


def bootstrap(
    data: Table,
    statistic: Function,
    *,
    n_resamples: int = 9999,
    paired: bool | None = None,
    scheme: Scheme | None = None,
    standard_error: Function | None = None,
    method: str = "auto",
    rng: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
) -> "BootstrapResult":
    """Measure how much a statistic varies, by computing it on resamples of the data.

    Parameters
    ----------
    data : array, list, Series or DataFrame, or a tuple of them
        Rows are resampled, by position. The data are never changed.
    statistic : callable
        Takes one argument for each sample, of the type that was passed, and returns a number, an
        array or a Series. A pandas index stays with its rows if the statistic reads it, and is
        otherwise fresh. Narrow floats and integers arrive as 64-bit ones, and integers large
        enough to overflow as floats (up to 2⁵³).
    n_resamples : int
        The number of resamples, B; at most 10 million.
    paired : bool, optional
        True resamples the rows of several samples together, as for x and y; False resamples each
        apart, as for two groups. Required when samples have equal lengths.
    scheme : Rows, Strata, Clusters or Blocks, optional
        How to draw the rows: independently by default. Required for data with dates.
    standard_error : callable, optional
        The statistic's standard error, as a function of the same arguments. Only the
        studentized interval needs it.
    method : {"auto", "plain"}
        ``"plain"`` calls the statistic on one resample at a time, and gives the replicates
        of ``scipy.stats.bootstrap`` (for independent samples, with ``batch=1``). ``"auto"`` draws
        other resamples from the same distribution, faster.
    rng : int or numpy.random.Generator, optional
        A seed, to make the result repeatable.
    n_jobs : int, optional
        Workers for a slow statistic, as in joblib. It never changes the resamples.

    Returns
    -------
    BootstrapResult
        With `estimate`, `standard_error`, `bias`, `bootstrap_distribution`, `method` and
        ``interval()``.

    Raises
    ------
    ValueError
        If the statistic is NaN or infinite on the data or on any resample, or if it counts a
        cluster that is drawn twice only once.

    Notes
    -----
    ``"auto"`` has shortcuts for ``np.mean``, ``np.median``, ``np.quantile``, `mean_difference`,
    `ols_coefficients` and scikit-learn's common metrics. It knows them by identity, also inside
    ``functools.partial``, so a lambda around one takes the loop. As in SciPy, a statistic of 1-D
    samples that has an `axis` parameter gets a matrix of many resamples at once, provided that
    this gives the same values on a few trial resamples.

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> sample = [3.2, 5.1, 4.8, 6.2, 3.9, 4.5, 5.8, 4.2]
    >>> result = rs.bootstrap(sample, np.median, rng=0)
    >>> round(result.estimate, 2), round(result.standard_error, 1), result.method
    (4.65, 0.4, 'quantile')
    >>> low, high = result.interval("percentile")
    >>> low
    3.9
    """
    check_choice("method", method, ("auto", "plain"))
    data, scheme = inputs.check_data(data, statistic, paired, scheme)
    inputs.check_weights_and_strata(statistic, scheme)
    stat = Statistic(statistic, data)  # This computes the estimate.
    stat.check_count(n_resamples)
    # The user's standard error function, if any, is wrapped and resampled like a second statistic.
    se = None if standard_error is None else inputs.check_standard_error(standard_error, stat)

    is_plain = method == "plain"
    shortcut = None if is_plain or se else find_shortcut(stat, scheme)
    if not shortcut:
        inputs.prepare_draws([stat, se] if se else [stat], scheme, n_jobs, method)
    scheme = choose_block_length(stat, scheme, shortcut)

    rng = np.random.default_rng(rng)
    # Starting from a copy of the generator gives the standard error function the same resamples.
    se_replicates = _run_loop(se, scheme, n_resamples, copy.deepcopy(rng)) if se else None
    if shortcut:
        stat.method = shortcut.name
        replicates = shortcut.replicates(n_resamples, FastGenerator(rng))
    else:
        replicates = _run_loop(stat, scheme, n_resamples, rng)

    advice = "" if scheme.strata else " If a rare class is missing, Strata(labels) keeps it in."
    stat.check_finite(replicates, "resamples", advice)
    replicates = np.asfortranarray(replicates)  # Stored by column, which is how it is read.
    # Set replicates that differ from the estimate only by rounding equal to it. The plain method
    # promises SciPy's replicates to the last digit, so it does that only for a statistic that is
    # constant, where every replicate is within rounding of the estimate.
    diagnostics.restore_ties(replicates, stat.estimate, only_if_constant=is_plain)
    if isinstance(scheme, Clusters) and not shortcut:
        diagnostics.refuse_merged_copies(stat, scheme, replicates)
    diagnostics.warn_of_extremes(stat.estimate, replicates)
    return BootstrapResult(
        estimate=stat.restore(stat.estimate),
        standard_error=stat.restore(intervals.standard_deviation(replicates)),
        bias=stat.restore((replicates - stat.estimate).mean(axis=0)),
        bootstrap_distribution=stat.restore(replicates),
        method=stat.method,
        scheme=scheme,
        _statistic=stat,
        _replicates=replicates,
        _jackknife=Jackknife(stat, scheme, shortcut),
        _errors=(se, se_replicates) if se else None,
    )


def _run_loop(stat: Statistic, scheme: Scheme, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw `count` resamples, and return the statistic of each."""
    if stat.method == "plain":  # Use the random numbers in the order that a loop by hand uses them.
        return stat.on_resamples(lambda batch: [scheme.draw(1, rng)[0] for _ in batch], count)
    fast = FastGenerator(rng)
    return stat.on_resamples(lambda batch: scheme.draw(len(batch), fast), count)


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(Estimate):
    """The replicates of a statistic, and what follows from them.

    Attributes
    ----------
    estimate : float, ndarray or Series
        The statistic of the data.
    standard_error : float, ndarray or Series
        The standard deviation of the replicates (``ddof=1``).
    bias : float, ndarray or Series
        The mean of the replicates minus the estimate.
    bootstrap_distribution : ndarray or DataFrame
        The replicates, with one resample in each row.
    method : str
        How they were computed: ``"plain"``; ``"batched"``, which is the same loop with faster
        draws; ``"vectorized"``, along the statistic's `axis`; or a shortcut's name.
    scheme : Rows, Strata, Clusters or Blocks
        How the rows were drawn. For `Blocks`, its `length` is the one that was used.

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> rs.bootstrap([2, 4, 4, 5, 10], np.mean, rng=0).to_frame().round(1).abs()
               estimate  standard_error  bias
    statistic       5.0             1.2   0.0
    """

    bootstrap_distribution: Value
    method: str
    scheme: Scheme
    _statistic: Statistic
    _replicates: np.ndarray  # A private, flat copy, with one column for each component.
    _jackknife: Jackknife
    _errors: tuple | None  # The standard_error function, and its value on each resample.

    def __repr__(self) -> str:
        how = {"n_resamples": len(self._replicates), "method": self.method}
        return describe(self, "estimate", "standard_error", "bias", **how, contrast=self.contrast)

    @property
    def contrast(self) -> str | None:
        """For `mean_difference`, which group was subtracted from which, and their sizes."""
        return self._statistic.describe_contrast()

    def interval(self, method: str | None = None, confidence_level: float = 0.95) -> Interval:
        """Return a two-sided confidence interval, without drawing again.

        The default and BCa also need the jackknife, so they may call the statistic again.

        Parameters
        ----------
        method : {"expanded", "percentile", "normal", "basic", "bca", "studentized"}, optional
            By default ``"expanded"``: BCa, with Student's t in place of the normal's z, so that it
            is wider where the independent units are few or heavy-tailed. On skewed data a limit
            may reach the most extreme replicate. With very few units (up to 5, at 95%), and with
            `Blocks`, the interval goes a multiple of the standard error each way.
        confidence_level : float
            Between 0 and 1.

        Returns
        -------
        Interval
            The tuple ``(low, high)``, with the attributes `method` and `confidence_level`.

        Raises
        ------
        ValueError
            For the default interval, if the replicates lie mostly on one side of the estimate, if
            nothing in the data varies, or if the statistic no longer gives its estimate, as when it
            is random. The other intervals are formulas, and make no such checks.

        Examples
        --------
        >>> import numpy as np, islr_resample as rs
        >>> result = rs.bootstrap([1, 2, 3, 4, 5, 6, 7], np.median, rng=0)
        >>> result.interval("percentile")
        Interval(low=2, high=6, method='percentile', confidence_level=0.95)
        """
        check_confidence_level(confidence_level)
        method = "expanded" if method is None else "bca" if method == "BCa" else method
        check_choice("method", method, INTERVALS)
        stat, count, tail = self._statistic, len(self._replicates), (1 - confidence_level) / 2
        if method == "expanded":
            diagnostics.check_bootstrap(stat, self.scheme, self._replicates)
        limits = [self._limits(method, component, tail) for component in range(len(stat.estimate))]
        # `bootstrap` gave this warning too, but the interval may be asked for much later.
        diagnostics.warn_of_extremes(stat.estimate, self._replicates)
        if method != "normal" and count < (needed := round(FEWEST_IN_TAIL / tail) - 1):
            warn(
                f"{count} resamples are too few for a {100 * confidence_level:g}% interval: under "
                f"{FEWEST_IN_TAIL} lie beyond each limit. Raise n_resamples to at least {needed}."
            )
        interval = Interval(*map(stat.restore, np.transpose(limits)))
        interval.method, interval.confidence_level = method, confidence_level
        return interval

    def _limits(self, method: str, component: int, tail: float) -> np.ndarray:
        """Return the two limits for one component, leaving out the share `tail` on each side."""
        estimate, replicates = self._statistic.estimate[component], self._replicates[:, component]
        if method in intervals.FROM_REPLICATES_ALONE:
            return intervals.FROM_REPLICATES_ALONE[method](estimate, replicates, tail)
        if method == "studentized":
            if self._errors is None:
                raise ValueError(
                    "The studentized interval needs each resample's standard error. Pass bootstrap "
                    "a function for it, such as standard_error=scipy.stats.sem for a mean."
                )
            function, errors = self._errors
            function.check_finite(errors, "resamples")
            error = function.estimate[component]
            return intervals.studentized(estimate, replicates, error, errors[:, component], tail)
        if self.scheme.is_serial:
            if method == "bca":
                raise ValueError('BCa assumes independent rows. With Blocks, use "expanded".')
            n_blocks = min(blocks.n_blocks for blocks in self.scheme.parts)
            return intervals.expanded_for_blocks(estimate, replicates, n_blocks, tail)
        # BCa and the default both need the acceleration a, which comes from the jackknife.
        if method == "bca" or self._jackknife.is_available(most_calls=len(replicates)):
            influence = [values[:, component] for values in self._jackknife.influence]
            a = intervals.acceleration(influence)
        else:
            # The jackknife fails, or would take longer than the bootstrap did. Estimate a as a
            # sixth of the replicates' skewness. Influence values of 0 say only how many units
            # there are, which is enough for the degrees of freedom.
            influence = [np.zeros(len(units)) for units in self.scheme.units_by_stratum()]
            a = intervals.acceleration([replicates - replicates.mean()]) * len(replicates) ** 0.5
        if method == "bca":
            return intervals.bca(estimate, replicates, a, tail)
        return intervals.expanded(estimate, replicates, a, influence, tail)

    def plot(self, ax: Axes | None = None, *, component: Hashable = None) -> Axes:
        """Draw a histogram of the replicates, with the estimate and the default 95% interval.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.
        component : label or int, optional
            Which part of a vector statistic to draw; by default the last.

        Returns
        -------
        matplotlib Axes
        """
        position, name, values = pick(self.estimate, self.bootstrap_distribution, component)
        ax = histogram(values, np.ravel(self.estimate)[position], ax)
        with suppress(ValueError):  # If the interval is refused, the histogram shows why.
            low, high = (np.ravel(limit)[position] for limit in self.interval())
            ax.axvspan(low, high, color="C3", alpha=0.2, zorder=0, label="95% interval")
        ax.set(xlabel=f"Bootstrap replicates of {name}", ylabel="Resamples")
        ax.legend()
        return ax
