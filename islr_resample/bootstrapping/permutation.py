"""The permutation test: shuffle the data, and see how often chance does as well as they did."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..checks import check_choice
from ..display import Axes, describe, frame, histogram, pick
from . import inputs
from .arrangements import arrange
from .data import Table
from .schemes import FastGenerator, Scheme
from .shortcuts import null_by_subsets
from .statistic import Function, Statistic, Value, mean_difference


def permutation_test(
    data: tuple[Table, ...],
    statistic: Function,
    *,
    permutation_type: str | None = None,
    scheme: Scheme | None = None,
    alternative: str | None = None,
    n_resamples: int = 9999,
    method: str = "auto",
    rng: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
) -> "PermutationResult":
    """Test whether chance alone could give a statistic as extreme as that of the data.

    Parameters
    ----------
    data : tuple of arrays, lists, Series or DataFrames
        Either ``(labels, y)``, whose labels are shuffled, or samples and a `permutation_type`.
    statistic : callable
        Takes one argument for each member of `data`, such as `mean_difference`. It returns a
        number, or an array or Series whose components are tested one by one.
    permutation_type : {"independent", "samples", "pairings"}, optional
        What to shuffle, by SciPy's names. Required unless the first member is plainly labels.

        - ``"independent"``, for separate groups ``(a, b)``: pool the values and deal them again.
        - ``"samples"``, for pairs ``(before, after)``: swap the values within each pair. For one
          sample ``(x,)``, flip signs, which tests whether it is symmetric about 0.
        - ``"pairings"``, for an association ``(x, y)``: shuffle the first member, and leave the
          rest, and any pandas index, in place.
    scheme : Rows, Strata or Clusters, optional
        For labels or ``"pairings"``: shuffle as the labels were assigned. `Strata` shuffles within
        each stratum. `Clusters` moves labels between whole clusters, within its strata if any.
    alternative : {"two-sided", "less", "greater"}, optional
        Which values count as extreme. The default, two-sided, is twice the smaller tail. Required
        for three or more groups, whose usual statistics, such as F, need ``"greater"``.
    n_resamples : int
        The number of shuffles, at most 10 million. If there are no more distinct arrangements
        than this, each is used once and the test is exact.
    method : {"auto", "plain"}
        ``"plain"`` calls the statistic on one shuffle at a time. ``"auto"`` draws from the same
        distribution, faster.
    rng : int or numpy.random.Generator, optional
        A seed, to make the result repeatable.
    n_jobs : int, optional
        Workers for a slow statistic, as in joblib. It never changes the shuffles.

    Returns
    -------
    PermutationResult
        With `estimate`, `pvalue` and `null_distribution`.

    Examples
    --------
    >>> import numpy as np, islr_resample as rs
    >>> labels, y = [0, 0, 0, 1, 1, 1], [4, 0, 1, 3, 5, 0]
    >>> result = rs.permutation_test((labels, y), rs.mean_difference)
    >>> result.pvalue, len(result.null_distribution)
    (0.8, 20)

    Five people all improve, which happens in 1 of the 32 ways to swap within pairs:

    >>> before, after = np.array([[12, 15, 11, 18, 14], [14, 16, 15, 21, 19]])
    >>> gain = lambda before, after: np.mean(after - before)
    >>> rs.permutation_test((before, after), gain, permutation_type="samples").pvalue
    0.0625
    """
    check_choice("method", method, ("auto", "plain"))
    shuffled, arrangements = arrange(data, statistic, permutation_type, scheme)
    if alternative is None and arrangements.n_groups > 2:
        raise ValueError(
            f"With {arrangements.n_groups} groups, say which values are extreme. Pass "
            'alternative="greater" if the statistic grows with any difference, as F does, or '
            '"two-sided" if its sign shows a direction, as that of a trend does.'
        )
    alternative = "two-sided" if alternative is None else alternative
    check_choice("alternative", alternative, ("two-sided", "less", "greater"))
    stat = Statistic(statistic, shuffled)
    stat.check_count(n_resamples)
    is_exact, count = arrangements.count <= n_resamples, min(arrangements.count, n_resamples)

    is_plain, rng = method == "plain", np.random.default_rng(rng)
    rng = rng if is_plain else FastGenerator(rng)
    null = None if is_plain else null_by_subsets(stat, arrangements.scheme, is_exact, count, rng)
    if null is not None:
        stat.method = "subsets"
    else:
        inputs.prepare_loop([stat], n_jobs, method)
        draw = arrangements.next_in_turn if is_exact else partial(arrangements.at_random, rng)
        null = stat.on_resamples(draw, count)

    stat.check_finite(np.where(np.isinf(null), 0, null), "shuffles")  # Infinity can be ranked.
    took_for_labels = permutation_type is None and statistic is not mean_difference
    if took_for_labels and np.allclose(null, stat.estimate, rtol=1e-11, atol=0):
        raise ValueError(
            "No shuffle of data[0] changes the statistic. If the data are two samples, and not "
            '(labels, y), pass permutation_type="independent", or "samples" for pairs. If they are '
            'labels, and ties hold the statistic still, pass "pairings" to get p = 1.'
        )
    pvalue = _p_value(stat.estimate, null, alternative, is_exact)
    estimate, pvalue, null = map(stat.restore, (stat.estimate, pvalue, null))
    contrast = stat.describe_contrast()
    return PermutationResult(estimate, pvalue, null, alternative, is_exact, stat.method, contrast)


def _p_value(
    estimate: np.ndarray, null: np.ndarray, alternative: str, is_exact: bool
) -> np.ndarray:
    """Return the share of the null distribution that is at least as extreme as the estimate."""
    if not is_exact:
        null = np.vstack([null, estimate])  # The data are one arrangement too, so p is never 0.
    # Ties count as extreme, even where adding in another order has changed their last digits.
    distances = np.sort(np.nan_to_num(np.abs(null[:1000] - estimate), posinf=0), axis=0)
    rounding = 100 * np.spacing(np.abs(estimate)) + 1e-9 * distances[len(distances) * 3 // 4]
    less = np.mean(null <= estimate + rounding, axis=0).clip(1 / len(null))
    greater = np.mean(null >= estimate - rounding, axis=0).clip(1 / len(null))
    two_sided = np.minimum(2 * np.minimum(less, greater), 1)
    return {"less": less, "greater": greater, "two-sided": two_sided}[alternative]


@dataclass(frozen=True, eq=False, repr=False)
class PermutationResult:
    """A statistic, beside the values that it takes when the labels mean nothing.

    Attributes
    ----------
    estimate, pvalue : float, ndarray or Series
        The statistic of the data, and its p-value.
    null_distribution : ndarray or DataFrame
        The statistic of the shuffled data, with one shuffle in each row.
    alternative : str
    is_exact : bool
        Whether every distinct arrangement was used.
    method : str
        How it was computed: ``"plain"``, ``"batched"``, ``"vectorized"`` or ``"subsets"``.
    contrast : str or None
        For `mean_difference`, which group was subtracted from which, and their sizes.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.permutation_test(([0, 0, 1, 1], [1, 2, 3, 4]), rs.mean_difference).to_frame().round(2)
               estimate  pvalue
    statistic       2.0    0.33
    """

    estimate: Value
    pvalue: Value
    null_distribution: Value
    alternative: str
    is_exact: bool
    method: str
    contrast: str | None

    def __repr__(self) -> str:
        more = {"n_resamples": len(self.null_distribution), "is_exact": self.is_exact}
        return describe(self, "estimate", "pvalue", "alternative", **more, contrast=self.contrast)

    def to_frame(self) -> Table:
        """Return the estimate and the p-value, with a row for each component."""
        return frame(estimate=self.estimate, pvalue=self.pvalue)

    def plot(self, ax: Axes | None = None, *, component: Hashable = None) -> Axes:
        """Draw a histogram of the null distribution, with the estimate.

        The parameters are those of `BootstrapResult.plot`.
        """
        position, name, values = pick(self.estimate, self.null_distribution, component)
        ax = histogram(values, np.ravel(self.estimate)[position], ax)
        ax.set(xlabel=f"Value of {name} after shuffling", ylabel="Shuffles")
        ax.legend(title=f"p = {np.ravel(self.pvalue)[position]:.2g}")
        return ax
