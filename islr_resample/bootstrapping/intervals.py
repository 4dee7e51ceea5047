"""Confidence intervals, as formulas on the replicates of one component of a statistic.

`tail` is the share left out on each side: 0.025 for a 95% interval. `influence` holds each unit's
pull on the estimate, as the jackknife measures it, in one array for each stratum.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from ..checks import warn
from ..display import describe, frame
from ..least_squares import centre

NORMAL = NormalDist()
SIDES = np.array([-1, 1])


class Interval(NamedTuple("Limits", [("low", Any), ("high", Any)])):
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

    # The tuple's own methods, such as `_replace`, make an Interval that has neither.
    method: str | None = None
    confidence_level: float | None = None

    def __repr__(self) -> str:
        return describe(self, "low", "high", "method", "confidence_level")

    def to_frame(self) -> Any:
        """Return the limits, with a row for each component of the statistic."""
        return frame(low=self.low, high=self.high)


def expanded(
    estimate: float, replicates: np.ndarray, a: float, influence: list[np.ndarray], tail: float
) -> np.ndarray:
    """The default: BCa, with sqrt(n / (n - 1)) times Student's t in place of the normal's z.

    BCa is too short in small samples, for the two reasons that Student's interval corrects: the
    bootstrap's variance divides by n and not n - 1, and it is itself only an estimate. Hesterberg
    (2015) corrects the percentile interval's levels in the same way.
    """
    # Each of these arrays has an entry for each stratum, and usually there is only one. Then the
    # inflation is sqrt(n / (n - 1)), and that stratum's share of the variance is 1.
    n = np.array([len(values) for values in influence])
    squares = [values**2 for values in _rescale(influence)]
    variances = np.array([each.sum() for each in squares])
    unbiased = variances * n / np.maximum(n - 1, 1)
    inflation, shares = np.sqrt(unbiased.sum() / variances.sum()), unbiased / unbiased.sum()

    # Satterthwaite's degrees of freedom: n - 1 in one normal sample, and fewer with heavy tails,
    # which make a variance less certain. A sample variance has the relative variance
    # 2 / (n - 1) + (excess kurtosis) / n, and a chi-squared has 2 / df: set the two equal, and
    # solve for df. Strata are combined as in Welch's test.
    df_if_normal = 1 / np.sum(shares**2 / np.maximum(n - 1, 1))
    heavy_tails = np.maximum([_excess_kurtosis(each) for each in squares], 0)
    df = 1 / (1 / df_if_normal + np.sum(shares**2 * heavy_tails / (2 * n)))

    # For a median, all n units lie below the truth with the chance 1 / 2ⁿ, and then every replicate
    # does too. If that is more than the tail allows (n < 6, at 95%), no quantile will do: use
    # Student's t. We apply the same rule to any statistic. With one stratum, df_if_normal + 1 is n.
    if 0.5 ** (df_if_normal + 1) > tail:
        t = t_quantile(df_if_normal, tail)
        return estimate + SIDES * inflation * t * standard_deviation(replicates)
    z = inflation * t_quantile(df, tail)
    return quantiles(replicates, bca_levels(estimate, replicates, a, z))


def expanded_for_blocks(
    estimate: float, replicates: np.ndarray, n_blocks: float, tail: float
) -> np.ndarray:
    """Go t standard errors each way. Quantiles will not do: joining blocks biases their centre."""
    df = 1.5 * (n_blocks - 1)  # Blocks that overlap are worth half as much again as disjoint ones.
    # The joins cut some of the dependence, so the variance is too small. At the best block length,
    # its squared bias is half of its own variance, which makes it short by the share 1 / sqrt(df).
    error = standard_deviation(replicates) * np.sqrt(1 + 1 / np.sqrt(df))
    return estimate + SIDES * t_quantile(df, tail) * error


def percentile(estimate: float, replicates: np.ndarray, tail: float) -> np.ndarray:
    """Cut off the share `tail` of the replicates at each end."""
    return quantiles(replicates, [tail, 1 - tail])


def basic(estimate: float, replicates: np.ndarray, tail: float) -> np.ndarray:
    """Reflect the percentile interval about the estimate."""
    return 2 * estimate - percentile(estimate, replicates, tail)[::-1]


def normal(estimate: float, replicates: np.ndarray, tail: float) -> np.ndarray:
    """Go z standard errors each way."""
    return estimate - SIDES * NORMAL.inv_cdf(tail) * standard_deviation(replicates)


FROM_REPLICATES_ALONE = {"percentile": percentile, "basic": basic, "normal": normal}


def bca(estimate: float, replicates: np.ndarray, a: float, tail: float) -> np.ndarray:
    """Cut the replicates at levels that are corrected for bias and skewness (Efron, 1987)."""
    low, high = bca_levels(estimate, replicates, a, -NORMAL.inv_cdf(tail))
    if min(low, 1 - high) < 1 / (len(replicates) + 1) < tail and np.ptp(replicates) > 0:
        warn(
            f"BCa moved a limit out to the most extreme of the {len(replicates)} replicates, so "
            "that limit is unreliable. Raise n_resamples, or use another interval."
        )
    return quantiles(replicates, [low, high])


def bca_levels(estimate: float, replicates: np.ndarray, a: float, z: float) -> list[float]:
    """Return the levels at which BCa cuts the replicates. For a 95% interval, z is 1.96.

    The percentile interval cuts at 0.025 and 0.975. BCa moves those by z0 for bias, and by the
    acceleration a for skewness. If both are 0, the levels stay where they were.
    """
    z0, levels = bias_correction(estimate, replicates), []
    for end in z0 - z, z0 + z:
        if a * end < 1:
            levels.append(NORMAL.cdf(z0 + end / (1 - a * end)))
        else:  # The denominator would change sign, and send the limit to the wrong tail.
            levels.append(float(end > 0))
    return levels


def bias_correction(estimate: float, replicates: np.ndarray) -> float:
    """Return z0, the z-score of the share of replicates below the estimate. Ties count half."""
    count = len(replicates)
    below = np.count_nonzero(replicates < estimate) + np.count_nonzero(replicates == estimate) / 2
    return NORMAL.inv_cdf(min(max(below, 0.5), count - 0.5) / count)  # 0 and 1 have no z-score.


def acceleration(influence: list[np.ndarray]) -> float:
    """Return BCa's a, which measures how skewed the influence values are."""
    if not np.concatenate(influence).any():
        return 0.0
    values = np.concatenate(_rescale(influence))
    squares = values * values
    return float(squares @ values / (6 * squares.sum() ** 1.5))


def studentized(
    estimate: float, replicates: np.ndarray, error: float, errors: np.ndarray, tail: float
) -> np.ndarray:
    """Use the quantiles of the resamples' own t statistics in place of the normal's."""
    if error < 0 or (errors < 0).any():
        raise ValueError("The standard_error function returned a negative number.")
    is_zero = errors <= 1e-10 * error  # Up to rounding.
    with np.errstate(divide="ignore", invalid="ignore"):
        t = (replicates - estimate) / np.where(is_zero, 0, errors)
        t[replicates == estimate] = 0
        limits = estimate - quantiles(t, [1 - tail, tail]) * error
    if not np.isfinite(limits).all():
        raise ValueError(
            f"The studentized interval is unbounded: the standard error is 0 on {is_zero.sum()} of "
            f"{len(t)} resamples, as happens with few distinct values. Use the default interval."
        )
    return limits


def quantiles(values: np.ndarray, levels: list | np.ndarray) -> np.ndarray:
    """Do what ``np.quantile`` does, in a fraction of its time on a few thousand values."""
    ordered, (below, above, weight) = np.sort(values), neighbouring_ranks(len(values), levels)
    return ordered[below] + weight * (ordered[above] - ordered[below])


def neighbouring_ranks(n: int, levels: list | np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the ranks between which NumPy interpolates each level, and the upper one's weight."""
    position = np.multiply(levels, n - 1)
    return np.floor(position).astype(int), np.ceil(position).astype(int), position % 1


def standard_deviation(values: np.ndarray, ddof: int = 1) -> np.ndarray:
    """Return each column's SD. Unlike NumPy's, it is exactly 0 if constant and cannot overflow."""
    centred = centre(values)[0]
    scale = np.abs(centred).max(axis=0)
    centred /= np.where(scale > 0, scale, 1)
    return scale * np.sqrt(np.vecdot(centred.T, centred.T) / (len(values) - ddof))


def t_quantile(df: float, tail: float) -> float:
    """Return the value that Student's t exceeds with the chance `tail`, to about four digits.

    SciPy has this, but takes longer to import than a bootstrap takes to run.
    """
    # Substituting t² = df (exp(w² / df) - 1) makes w nearly normal whatever df is. So one grid of
    # w serves: add up its density from the far end, and find where the total reaches the tail.
    # The density is proportional to w exp(-w² / 2) / sqrt(1 - exp(-w² / df)), and negligible beyond
    # 9. The last running total, log_beyond[-1], is that of the whole density, and normalises it.
    # This is the density of |t|, which folds both tails into one, so we look for 2 * tail.
    edges = np.linspace(9, 0, 451)
    w = (edges[1:] + edges[:-1]) / 2
    log_beyond = np.log(np.cumsum(w * np.exp(-w * w / 2) / np.sqrt(-np.expm1(-w * w / df))))
    found = np.interp(np.log(2 * tail) + log_beyond[-1], log_beyond, edges[1:])
    return np.sqrt(df * np.expm1(found**2 / df))


def _rescale(influence: list[np.ndarray]) -> list[np.ndarray]:
    """Divide by the largest value, so that no power overflows. If all are 0, units count alike."""
    largest = np.abs(np.concatenate(influence)).max()
    return [values / largest if largest else np.ones(len(values)) for values in influence]


def _excess_kurtosis(squares: np.ndarray) -> float:
    """Return ``scipy.stats.kurtosis(values, bias=False)``, given the centred values' squares."""
    n, total = len(squares), squares.sum()
    if n < 4 or total**2 == 0:
        return 0
    excess = n * (squares @ squares) / total**2 - 3
    return ((n + 1) * excess + 6) * (n - 1) / ((n - 2) * (n - 3))
