"""Many statistics are a formula on a few totals, and totals can be drawn without any resample.

A mean, for one, is the total of x over the number of rows. Here a `table` holds what is to be
added up. It has one variable in each row, and one column for each row of the data.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ...metrics import CONFUSION, Formula, as_totals, metric_name
from ...parallel import with_progress
from ..data import batch_size, split_range
from ..schemes import Blocks, FastGenerator, Scheme
from ..statistic import Shortcut, Statistic, mean_difference, two_groups, unwrap

# From this many resamples on, a table of all pairs saves more than it costs to build.
RESAMPLES_FOR_PAIRS = 500
# A cell of a multinomial draw costs about as much as looking up this many values.
LOOKUPS_PER_CELL = 100


def mean(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for ``np.mean``."""
    sample, *others = statistic.data.samples
    if statistic.function is not np.mean or others or (x := sample.numbers()) is None:
        return None
    # Measure from one of the values. Then a large offset costs no digits, and whole numbers stay
    # exact. Choose the one nearest 0, because subtracting an outlier would round all the others.
    origin = x[np.abs(x).argmin()]
    return from_totals("mean", scheme, (x - origin)[None], lambda n, sums: sums[0] / n, origin)


def difference(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for `mean_difference`."""
    samples = statistic.data.samples
    if statistic.function is not mean_difference or (y := samples[1].numbers()) is None:
        return None
    group, y = two_groups(samples[0].values)[1], y - y[np.abs(y).argmin()]
    table = np.array([y * group, y * (1 - group), group, 1 - group])
    return from_totals("mean difference", scheme, table, lambda n, t: t[0] / t[2] - t[1] / t[3])


def metric(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for those of scikit-learn's metrics that are a formula on totals."""
    (function, options), samples = unwrap(statistic.function), statistic.data.samples
    if not (name := metric_name(function)) or [s.is_vector for s in samples] != [True, True]:
        return None
    y, predicted = (np.asarray(sample.values) for sample in samples)
    if not (found := as_totals(name, y, predicted, options, undefined=0)):
        return None
    table, formula = found
    if name == "r2_score":
        # R² has a rule of its own for a resample of equal values, which few or tied values may
        # give. And its jackknife loses its digits if one outlier dominates.
        is_varied = len(y) >= 20 and np.unique(y, return_counts=True)[1].max() < len(y) / 4
        if not is_varied or table[1].max() > 0.9999 * table[1].sum():
            return None
    # Try the formula on the data, in case this version of scikit-learn has another definition.
    value = np.ravel(formula(np.array(scheme.n), table.sum(axis=1, keepdims=True)))
    estimate = statistic.estimate
    if value.shape != estimate.shape or not np.allclose(value, estimate, rtol=1e-9, atol=0):
        return None
    return from_totals("confusion table" if name in CONFUSION else "loss", scheme, table, formula)


def from_totals(
    name: str, scheme: Scheme, table: np.ndarray, formula: Formula, origin: float = 0.0
) -> Shortcut:
    """Return the shortcut for the statistic ``origin + formula(n, totals)``."""
    # Resamples of clusters or blocks can differ in length, so we add up a variable of ones too.
    table = np.vstack([table, np.ones(scheme.n)])

    @np.errstate(divide="ignore", invalid="ignore")  # The caller names what is not finite.
    def apply_formula(totals: np.ndarray) -> np.ndarray:
        return np.atleast_2d(formula(totals[-1], totals[:-1])).T

    def replicates(count: int, rng: FastGenerator) -> np.ndarray:
        sizes = batch_sizes(count, max(1, 2**22 // len(table)))  # At most 32 MB of totals at once.
        drawn = (_draw_totals(table, scheme, each, rng) for each in sizes)
        return origin + np.vstack([apply_formula(totals) for totals in drawn])

    def jackknife() -> np.ndarray:
        whole = table.sum(axis=1, keepdims=True)
        return apply_formula(whole - unit_totals(scheme, table)) - apply_formula(whole)

    return Shortcut(name, replicates, jackknife)


def unit_totals(scheme: Scheme, table: np.ndarray) -> np.ndarray:
    """Add up each variable within each unit."""
    return scheme.units.totals(table) if scheme.units else table


def batch_sizes(total: int, size: int) -> Iterator[int]:
    """Yield the sizes of the batches that make up `total`, with a progress bar if they are slow."""
    pieces = split_range(total, size)
    return with_progress(map(len, pieces), total=len(pieces), unit="batch")


def _draw_totals(table: np.ndarray, scheme: Scheme, count: int, rng: FastGenerator) -> Any:
    """Return each variable's total in each of `count` resamples."""
    if not isinstance(scheme, Blocks):
        table = unit_totals(scheme, table)
        strata = (table[:, u] for u in scheme.units_by_stratum()) if scheme.strata else [table]
        return sum(_total_of_draws(stratum, stratum.shape[1], count, rng) for stratum in strata)
    table = scheme.clusters.totals(table) if scheme.clusters else table  # A column for each time.
    if scheme.kind == "stationary":
        batches = (scheme.draw_times(k, rng) for k in batch_sizes(count, batch_size(table.size)))
        return np.hstack([table.take(times, axis=1).sum(axis=2) for times in batches])
    # A resample is some whole blocks and the start of one more. A block's total is the difference
    # between two running totals.
    running = np.pad(table[:, scheme.wrapped_times], [(0, 0), (1, 0)]).cumsum(axis=1)
    length, n_starts = scheme.length, running.shape[1] - scheme.length
    n_whole, rest = divmod(scheme.n_times, length)
    whole, part = (running[:, k : k + n_starts] - running[:, :n_starts] for k in (length, rest))
    return _total_of_draws(whole, n_whole, count, rng) + _total_of_draws(part, 1, count, rng)


def _total_of_draws(values: np.ndarray, n_draws: int, count: int, rng: FastGenerator) -> np.ndarray:
    """Return `count` totals, each of `n_draws` columns of `values` drawn with replacement."""
    varies = (values != values[:, :1]).any(axis=1)  # A constant variable needs no drawing.
    totals = np.repeat(n_draws * values[:, :1], count, axis=1)
    if varies.any():
        totals[varies] = _draw_and_add(values[varies], n_draws, count, rng)
    return totals


def _draw_and_add(values: np.ndarray, n_draws: int, count: int, rng: FastGenerator) -> np.ndarray:
    """Do the drawing for `_total_of_draws`, in the quicker of two ways."""
    # If at most this many columns are distinct, as with 0s and 1s, then one multinomial draw can
    # say how often each comes up. Sorting all the columns to find that out is slow, so look at the
    # first 1,000 values first. If over half of them are distinct, take the data to be continuous.
    (n_variables, n), most_kinds = values.shape, n_draws * len(values) // LOOKUPS_PER_CELL
    if most_kinds > 1 and len(np.unique(values[0, :1000])) <= min(most_kinds, 500):
        ordered = values[:, np.lexsort(values)]
        firsts = np.flatnonzero(np.r_[True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)])
        if len(firsts) <= most_kinds:
            shares, kinds = np.diff([*firsts, n]) / n, ordered[:, firsts]
            sizes = batch_sizes(count, batch_size(len(firsts)))
            return np.hstack([kinds @ rng.multinomial(n_draws, shares, k).T for k in sizes])
    # Otherwise look the columns up, from one chunk at a time, small enough to stay in the cache.
    # A binomial draw decides how many of each total's remaining draws fall in this chunk. With
    # chunks of 256, we can list the sums of all 256² pairs, so that one look-up does for two draws.
    # That list pays only if it is drawn from often, and fits the cache for up to 4 variables.
    by_pairs = count >= RESAMPLES_FOR_PAIRS and n_draws >= n and n_variables <= 4
    size = 2**8 if by_pairs else 2**13
    totals, remaining = np.zeros((n_variables, count)), np.full(count, n_draws)
    for start in with_progress(range(0, n, size), total=math.ceil(n / size), unit="chunk"):
        chunk = np.ascontiguousarray(values[:, start : start + size])
        n_here = rng.binomial(remaining, size / (n - start)) if size < n - start else remaining
        remaining = remaining - n_here
        table = (chunk[:, None] + chunk[..., None]).reshape(n_variables, -1) if by_pairs else chunk
        totals += _look_up(table, n_here >> 1 if by_pairs else n_here, rng)
        if by_pairs and (is_odd := n_here & 1).any():  # An odd number leaves one single draw.
            totals += is_odd * chunk.take(rng.integers(chunk.shape[1], (count,)), axis=1)
    return totals


def _look_up(table: np.ndarray, n_draws: np.ndarray, rng: FastGenerator) -> np.ndarray:
    """Return, for each entry of `n_draws`, the totals of that many random columns of `table`."""
    # The draws for all the totals lie end to end: total i has those from edges[i] to edges[i + 1].
    edges, totals = np.concatenate([[0], n_draws.cumsum()]), np.empty((len(table), len(n_draws)))
    typical = int(edges[-1]) // len(n_draws)
    # If every total has equally many draws, a matrix product with ones adds them up faster.
    ones = np.ones(typical) if n_draws.max() == typical else None
    for batch in split_range(len(n_draws), batch_size(typical)):
        cuts = edges[batch.start : batch.stop + 1] - edges[batch.start]
        # One spare draw gives the last cut something to point at.
        drawn = rng.integers(table.shape[1], (int(cuts[-1]) + 1,))
        for variable, total in zip(table, totals[:, batch.start : batch.stop], strict=True):
            if ones is None:
                total[:] = np.add.reduceat(variable.take(drawn), cuts)[:-1]
            else:  # This needs no spare draw. All the draws are alike, so leave out the first.
                total[:] = variable.take(drawn[1:]).reshape(len(batch), typical) @ ones
    return totals * (n_draws > 0)  # reduceat does not give 0 for an empty range.


def null_by_subsets(
    statistic: Statistic, scheme: Scheme, is_exact: bool, count: int, rng: FastGenerator
) -> np.ndarray | None:
    """Return a permutation test's null distribution, or None for any other statistic.

    A shuffle of two labels only picks the subset of units that get the second one.
    """
    samples = statistic.data.samples
    if statistic.function is not mean_difference or (y := samples[1].numbers()) is None:
        return None
    table = unit_totals(scheme, np.array([y - y[np.abs(y).argmin()], np.ones(len(y))])).T
    is_second = unit_totals(scheme, two_groups(samples[0].values)[1][None])[0] > 0
    second = np.zeros((1, 2))  # The total of y and the number of rows under the second label.
    for units in scheme.units_by_stratum():
        here, size = table[units], int(is_second[units].sum())
        fewer = min(size, len(units) - size)
        if is_exact or (fewer < 8 and math.comb(len(units), fewer) < count / 10):
            totals = here[np.array(list(combinations(range(len(units)), fewer)), int)].sum(axis=1)
            if not is_exact:  # There are so few subsets that it is quicker to draw from a list.
                totals = totals.take(rng.integers(len(totals), (count,)), axis=0)
        else:
            sizes = batch_sizes(count, batch_size(len(units)))
            totals = np.vstack([_random_subsets(len(units), fewer, k, rng) @ here for k in sizes])
        totals = totals if fewer == size else here.sum(axis=0) - totals
        second = (second[:, None] + totals).reshape(-1, 2) if is_exact else second + totals
    first = table.sum(axis=0) - second
    return (second[:, 0] / second[:, 1] - first[:, 0] / first[:, 1])[:, None]


def _random_subsets(n: int, size: int, count: int, rng: FastGenerator) -> np.ndarray:
    """Mark the `size` smallest of n random keys, `count` times. A tie at the cut is drawn again."""
    keys = rng.words(count * n, 32).reshape(count, n)
    marks = keys < np.partition(keys, size, axis=1)[:, size, None]
    if np.count_nonzero(marks) != count * size:
        return _random_subsets(n, size, count, rng)
    return marks.astype(float)
