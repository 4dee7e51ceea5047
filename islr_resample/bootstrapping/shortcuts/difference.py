"""Shortcuts for `mean_difference`, which needs only each group's total and number of rows."""

import math
from itertools import combinations

import numpy as np

from ..schemes import FastGenerator, Scheme
from ..statistic import Shortcut, Statistic, batch_size, mean_difference, two_groups
from .totals import batch_counts, from_totals, unit_totals


def difference(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for the bootstrap and the jackknife."""
    samples = statistic.data.samples
    if statistic.function is not mean_difference or (y := samples[1].numbers()) is None:
        return None
    group, y = two_groups(samples[0].values)[1], y - y[np.abs(y).argmin()]
    table = np.array([y * group, y * (1 - group), group, 1 - group])
    return from_totals("mean difference", scheme, table, lambda n, t: t[0] / t[2] - t[1] / t[3])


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
            counts = batch_counts(count, batch_size(len(units)))
            totals = np.vstack([_random_subsets(len(units), fewer, k, rng) @ here for k in counts])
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
