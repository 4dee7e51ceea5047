"""The permutation test: shuffle the data, and see how often chance does as well as they did.

The test and its result come first. Then come the *arrangements*: the ways in which the data can be
shuffled, which are drawn at random or, if there are few, listed in turn.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations, islice, product
from operator import length_hint

import numpy as np

from ..checks import check_choice
from ..display import Axes, describe, frame, histogram, pick
from . import inputs
from .data import Batch, Data, Sample, Table, value_codes
from .inputs import check_data
from .schemes import FastGenerator, Rows, Scheme, Strata
from .shortcuts import null_by_subsets
from .statistic import Function, Statistic, Value, mean_difference

ASK_FOR_TYPE = (
    'Say what to shuffle: permutation_type="independent" for separate groups (a, b), "samples" '
    'for pairs (before, after) or for one sample, or "pairings" for an association (x, y) or for '
    "numbers that are labels."
)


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

    rng, null = np.random.default_rng(rng), None
    if method == "auto":
        rng = FastGenerator(rng)
        null = null_by_subsets(stat, arrangements.scheme, is_exact, count, rng)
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


def arrange(
    data: Table, statistic: Function, permutation_type: str | None, scheme: Scheme | None
) -> tuple[Data, "Arrangements"]:
    """Check the call, and return the data with their arrangements under the null hypothesis."""
    if not isinstance(data, tuple):
        raise TypeError("data must be a tuple, such as (labels, y), (a, b) or (x,).")
    if permutation_type is not None:
        check_choice("permutation_type", permutation_type, ("independent", "samples", "pairings"))
    elif len(data) < 2 or len(set(map(length_hint, data))) > 1:
        raise ValueError(f"The data are not (labels, y) of one length. {ASK_FOR_TYPE}")
    is_pooled = permutation_type in ("independent", "samples")
    if is_pooled and (statistic is mean_difference or not isinstance(scheme, Rows | None)):
        raise ValueError(
            "mean_difference, Strata and Clusters need the data as (labels, y), with no "
            "permutation_type. For two samples, pass a statistic of both, with no scheme."
        )
    checked, scheme = check_data(data, statistic, permutation_type != "independent", scheme)
    samples = checked.samples
    if is_pooled:
        return _pool(samples, are_pairs=permutation_type == "samples")

    labels = np.zeros(checked.n, np.int64)  # Rows of the first member that are equal get one code.
    for column in samples[0].columns():
        labels = value_codes(labels.astype(np.int64) * checked.n + value_codes(column.values))
    sizes = np.bincount(labels)
    is_labels = statistic is mean_difference or _is_plainly_labels(samples, sizes)
    if permutation_type is None and not is_labels:
        raise ValueError(f"data[0] could be labels or measurements. {ASK_FOR_TYPE}")
    # mean_difference has a clearer message of its own for more than two groups.
    has_groups = statistic is not mean_difference and (is_labels or sizes.min() > 1)
    n_groups = len(sizes) if has_groups else 2
    return Shuffled(samples, checked.sizes), Arrangements(labels, scheme, n_groups)


def _is_plainly_labels(samples: list[Sample], sizes: np.ndarray) -> bool:
    """Labels are text, or two values, or whole numbers that repeat beside a y that is not whole."""
    if not samples[0].is_vector:
        return False
    if len(sizes) <= 2 or samples[0].values.dtype.kind not in "iuf":
        return True
    are_whole = [x is not None and not (x % 1).any() for x in (s.numbers() for s in samples[:2])]
    return sizes.min() > 1 and are_whole == [True, False]


def _pool(samples: list[Sample], are_pairs: bool) -> tuple[Data, "Arrangements"]:
    """Join the samples end to end, and label each row with the sample that it came from."""
    parts, sizes = [sample.values for sample in samples], [sample.n for sample in samples]
    if len(parts) == 1 and not are_pairs:
        raise ValueError(f'"independent" needs two or more samples. {ASK_FOR_TYPE}')
    if len(parts) == 1:  # Swapping a value with its negative flips its sign.
        parts, sizes = [parts[0], -1 * parts[0]], 2 * sizes
    if all(sample.is_pandas for sample in samples):
        import pandas as pd

        pooled = Sample(pd.concat(parts))
    else:
        pooled = Sample(np.concatenate(parts))
        pooled.is_list = all(sample.is_list for sample in samples)
    pair_of_row = np.arange(pooled.n) % sizes[0]
    scheme = (Strata(pair_of_row) if are_pairs else Rows()).fit([pooled])
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return Pooled(pooled, sizes[: len(samples)]), Deals(labels, scheme, len(sizes))


class Shuffled(Data):
    """Data in which the row numbers move the first sample, and the others stay in place."""

    index = "fixed"

    def rows_by_sample(self, batch: Batch) -> list[tuple[Sample, Batch]]:
        first, *rest = self.samples
        in_place = np.tile(np.arange(self.n), (len(batch), 1))
        return [(first, batch), *((sample, in_place) for sample in rest)]


class Pooled(Data):
    """One pool of rows. The first row numbers make the first sample, the next the second."""

    index = "fresh"

    def __init__(self, pool: Sample, sizes: list[int]) -> None:
        super().__init__([pool], [pool.n])
        self.ends = np.cumsum(sizes)

    def rows_by_sample(self, batch: Batch) -> list[tuple[Sample, Batch]]:
        return [(self.samples[0], rows) for rows in np.hsplit(np.asarray(batch), self.ends)[:-1]]


class Arrangements:
    """The ways to shuffle labels among a scheme's units, of which `count` are distinct.

    An arrangement gives, for each row, the number of a row whose label it takes.
    """

    def __init__(self, labels: np.ndarray, scheme: Scheme, n_groups: int) -> None:
        if scheme.is_serial:
            raise ValueError(
                "A time series cannot be shuffled, even in Blocks. Bootstrap an interval instead, "
                "or use Clusters if the labels were assigned to whole periods at random."
            )
        if scheme.units and not scheme.units.agree_on(labels):
            raise ValueError(
                "Clusters moves labels between whole clusters, but data[0] varies within some. "
                "To shuffle within each, pass Strata instead."
            )
        # Equal labels are interchangeable, so the first row that has one stands for them all.
        sources = np.unique(labels, return_index=True)[1][labels]
        self.sources = sources[scheme.units.firsts] if scheme.units else sources
        self.scheme, self.n_groups, self._remaining = scheme, n_groups, self._all()

        # A stratum of n units has n! orders, less those that only exchange equal labels.
        stratum = scheme.strata.codes if scheme.strata else np.zeros(scheme.n_units, int)
        ties = np.unique(stratum.astype(np.int64) * scheme.n + self.sources, return_counts=True)[1]
        log_factorial = np.log(np.arange(scheme.n_units + 1).clip(1)).cumsum()
        log_count = log_factorial[np.bincount(stratum)].sum() - log_factorial[ties].sum()
        self.count = round(np.exp(min(log_count, 40)))
        if self.count == 1:
            raise ValueError(
                "No shuffle can change data[0], which is the same throughout each stratum. Strata "
                "are the blocks that labels were assigned within, never the labels themselves: "
                "for an A/B test of users, pass Clusters(user) without strata."
            )

    def at_random(self, rng: np.random.Generator, shuffles: range) -> np.ndarray:
        """Return a random arrangement for each of the `shuffles`."""
        drawn = self.sources[self.scheme.shuffle(len(shuffles), rng)]
        return drawn[:, self.scheme.units.codes] if self.scheme.units else drawn

    def next_in_turn(self, shuffles: range) -> np.ndarray:
        """Return as many of the distinct arrangements, going on from the last call."""
        drawn = np.array(list(islice(self._remaining, len(shuffles))))
        return drawn[:, self._place_of_row]

    def _all(self) -> Iterator[list[int]]:
        """Yield every combination of the strata's arrangements, with the strata end to end."""
        strata = sorted(self.scheme.units_by_stratum(), key=len, reverse=True)
        places = np.argsort(np.concatenate(strata))
        self._place_of_row = places[self.scheme.units.codes] if self.scheme.units else places
        # The largest stratum may have too many arrangements to hold, so only the others are listed.
        largest, *others = (_orders(self.sources[s].tolist(), range(len(s))) for s in strata)
        listed = [list(orders) for orders in others]
        yield from (list(chain(head, *tail)) for head in largest for tail in product(*listed))


class Deals(Arrangements):
    """Arrangements of `Pooled` rows, which list the rows dealt to each sample in turn."""

    def at_random(self, rng: np.random.Generator, shuffles: range) -> np.ndarray:
        return self.scheme.shuffle(len(shuffles), rng)

    def next_in_turn(self, shuffles: range) -> np.ndarray:
        # Sort the rows by their new sample and, within it, by their pair, so that pairs line up.
        pair = self.scheme.strata.codes if self.scheme.strata else 0
        return np.argsort(super().next_in_turn(shuffles) + pair, axis=1, kind="stable")


def _orders(values: list[int], places: Sequence[int]) -> Iterator[list[int]]:
    """Yield each distinct way to rearrange the `values` that stand in these `places`."""
    first, filled = values[places[0]], values.copy()
    rest = [values[place] for place in places if values[place] != first]
    for place in places:
        filled[place] = first
    # Choose where the other values go, then arrange those among themselves in the same way.
    is_mixed = len(set(rest)) > 1
    for chosen in combinations(places, len(rest)):
        placed = filled.copy()
        for place, value in zip(chosen, rest, strict=True):
            placed[place] = value
        yield from _orders(placed, chosen) if is_mixed else [placed]
