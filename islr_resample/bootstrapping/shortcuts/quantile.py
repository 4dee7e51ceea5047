"""A quantile depends on two order statistics of the resample, and those can be drawn directly."""

from itertools import accumulate

import numpy as np

from ..intervals import neighbouring_ranks, quantiles
from ..schemes import Scheme
from ..statistic import Function, Shortcut, Statistic, unwrap


def _levels(function: Function) -> np.ndarray | None:
    """Return the levels if `function` is NumPy's median, or its quantile with only `q` fixed."""
    if function is np.median:
        return np.array([0.5])
    inner, options = unwrap(function)
    is_linear = options.get("method", "linear") == "linear" and options.keys() <= {"q", "method"}
    if not (inner is np.quantile or inner is np.percentile) or not is_linear or "q" not in options:
        return None
    return np.asarray(options["q"], float).ravel() / (1 if inner is np.quantile else 100)


def quantile(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for the median and other quantiles of independent rows."""
    levels, (sample, *others) = _levels(statistic.function), statistic.data.samples
    if levels is None or others or scheme.units or scheme.strata or (x := sample.numbers()) is None:
        return None
    ordered, n = np.sort(x), len(x)

    def replicates(count: int, rng: np.random.Generator) -> np.ndarray:
        # A resample is ordered[floor(n * U)] for n uniforms U, so its k-th smallest value comes
        # from the k-th smallest U. The n + 1 gaps between sorted uniforms are exponentials divided
        # by their total, and a run of exponentials adds up to a gamma.
        below, above, weight = neighbouring_ranks(n, levels)
        ranks = np.array(sorted({*below, *above}))
        runs = [rng.standard_gamma(run, count) for run in np.diff([-1, *ranks, n])]
        ends = np.array(list(accumulate(runs)))
        drawn = ordered.take((n * (ends[:-1] / ends[-1])).astype(np.intp), mode="clip")
        low, high = drawn[ranks.searchsorted(below)].T, drawn[ranks.searchsorted(above)].T
        return low + weight * (high - low)

    def jackknife() -> np.ndarray:
        *ranks, weight = neighbouring_ranks(n - 1, levels)
        # Without a value at or under rank k, the next one up takes that rank.
        low, high = (np.where(x[:, None] <= ordered[k], ordered[k + 1], ordered[k]) for k in ranks)
        return low + weight * (high - low) - quantiles(ordered, levels)

    return Shortcut("quantile", replicates, jackknife)
