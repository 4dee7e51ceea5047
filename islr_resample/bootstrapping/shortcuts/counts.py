"""Least squares and the AUC need only how often each row was drawn, and not the rows themselves."""

import numpy as np

from ...least_squares import centre, ols_coefficients
from ...metrics import area_under_roc, metric_name
from ..data import batch_size, split_range
from ..schemes import FastGenerator, Scheme
from ..statistic import Shortcut, Statistic, unwrap
from .totals import batch_sizes, unit_totals

# A resample that keeps less than this share of some direction loses too many digits: refit it.
WEAKEST_DIRECTION = 1e-6
# The most numbers to hold in the table of every row's products (128 MB).
LARGEST_TABLE = 2**24


def least_squares(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for `ols_coefficients`.

    It works in an orthonormal basis of the columns, where each resample's Gram matrix is near the
    identity however ill-conditioned X is, and finds how far the fit moves from the estimate.
    """
    if statistic.function is not ols_coefficients:
        return None
    samples = statistic.data.samples
    X, y = (np.array(s.values.tolist() if s.is_list else s.values, float) for s in samples)
    (X, x_mean), (y, _) = centre(X.reshape(len(X), -1)), centre(y.ravel())
    basis, triangle = np.linalg.qr(np.column_stack([np.ones(len(X)), X]))
    (n, p), residuals = basis.shape, y - basis @ (y @ basis)
    if np.abs(residuals).max() <= 1e-14 * np.abs(y).max():
        residuals[:] = 0  # An exact fit, which no resample can move.
    to_coefficients = np.linalg.inv(triangle).T
    to_coefficients[:, 0] -= to_coefficients[:, 1:] @ x_mean

    def fit(counts: np.ndarray, moments: list | np.ndarray) -> np.ndarray:
        grams, scores = np.split(np.asarray(moments)[:, :p], [p], axis=2)
        try:
            np.linalg.cholesky(grams - WEAKEST_DIRECTION * np.eye(p))
        except np.linalg.LinAlgError:
            return statistic.on_batch([np.repeat(np.arange(n), row) for row in counts.astype(int)])
        return statistic.estimate + np.linalg.solve(grams, scores)[:, :, 0] @ to_coefficients

    def replicates(count: int, rng: FastGenerator) -> np.ndarray:
        # A matrix product is fast only on several resamples at once, if memory allows them.
        sizes = batch_sizes(count, max(batch_size(max(n, p * p)), min(16, 2**22 // n)))
        drawn = (_draw_counts(scheme, None, n, size, rng) for size in sizes)
        columns = np.ascontiguousarray(np.vstack([basis.T, residuals]))
        first, second = np.triu_indices(p + 1)
        if n * len(first) > LARGEST_TABLE:
            return np.vstack([fit(c, [columns * w @ columns.T for w in c]) for c in drawn])
        # Multiply each pair of columns once. Every resample's sums are then one matrix product.
        products = np.vstack([columns[i] * columns[i:] for i in range(p + 1)])
        places = np.empty((p + 1, p + 1), int)
        places[first, second] = places[second, first] = range(len(first))
        return np.vstack([fit(counts, (counts @ products.T)[:, places]) for counts in drawn])

    def jackknife() -> np.ndarray:
        return (basis * (-residuals / slack)[:, None]) @ to_coefficients

    slack = 1 - np.einsum("ij,ij->i", basis, basis)  # One minus the leverage.
    has_formula = scheme.units is None and slack.min() >= WEAKEST_DIRECTION
    return Shortcut("least squares", replicates, jackknife if has_formula else None)


def auc(statistic: Statistic, scheme: Scheme) -> Shortcut | None:
    """The shortcut for ``roc_auc_score`` of two classes."""
    (function, options), samples = unwrap(statistic.function), statistic.data.samples
    # `average` and `multi_class` do nothing for two classes.
    if metric_name(function) != "roc_auc_score" or options.keys() - {"average", "multi_class"}:
        return None
    if len(samples) != 2 or not samples[0].is_vector or (scores := samples[1].numbers()) is None:
        return None
    is_positive = np.unique(np.asarray(samples[0].values), return_inverse=True)[1] == 1
    # Only the order matters, and neighbouring scores that belong to one class count as one level.
    ranks = np.unique(scores, return_inverse=True)[1]
    shares = np.bincount(ranks, is_positive) / np.bincount(ranks)
    levels = np.r_[0, np.cumsum((np.diff(shares) != 0) | (shares[1:] % 1 > 0))][ranks]
    n_levels = int(levels.max()) + 1
    cells = levels + n_levels * is_positive

    def replicates(count: int, rng: FastGenerator) -> np.ndarray:
        sizes = batch_sizes(count, batch_size(scheme.n))
        drawn = (_draw_counts(scheme, cells, 2 * n_levels, each, rng) for each in sizes)
        return np.concatenate([area_under_roc(*np.hsplit(each, 2)) for each in drawn])[:, None]

    def jackknife() -> np.ndarray:
        # A unit takes its pairs with it. Those with both rows inside it must count only once.
        wins = _wins(levels, is_positive, 0 * levels)
        unit = scheme.units.codes if scheme.units else np.arange(scheme.n)
        inside = _wins(levels, is_positive, unit.astype(np.int64) * n_levels) / 2
        table = unit_totals(scheme, np.array([wins - inside, is_positive, ~is_positive]))
        whole = np.array([wins.sum() / 2, is_positive.sum(), (~is_positive).sum()])
        pairs, positives, negatives = whole[:, None] - table
        with np.errstate(divide="ignore", invalid="ignore"):
            return (pairs / (positives * negatives) - whole[0] / whole[1] / whole[2])[:, None]

    return Shortcut("auc", replicates, jackknife)


def _wins(levels: np.ndarray, is_positive: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Count each row's rightly ordered pairs with the other class, among rows of its own offset."""
    wins = np.empty(len(levels))
    for is_ours, ranks in (is_positive, levels), (~is_positive, levels.max() - levels):
        keys = offsets + ranks
        theirs, ours = np.sort(keys[~is_ours]), keys[is_ours]
        beaten = (theirs.searchsorted(ours, "left") + theirs.searchsorted(ours, "right")) / 2
        wins[is_ours] = beaten - theirs.searchsorted(offsets[is_ours])
    return wins


def _draw_counts(
    scheme: Scheme, cells: np.ndarray | None, n_cells: int, count: int, rng: FastGenerator
) -> np.ndarray:
    """Return how often each resample draws each row or, given each row's cell, each cell."""
    counts = np.empty((count, n_cells))
    for some in split_range(count, batch_size(scheme.n)):
        batch = scheme.draw(len(some), rng)
        if isinstance(batch, np.ndarray) and scheme.n < 1000:
            # With few rows, a call for each resample would take most of the time. Give each its
            # own range of numbers, so that one call counts them all.
            drawn = batch if cells is None else cells.take(batch)
            drawn += n_cells * np.arange(len(some))[:, None]
            found = np.bincount(drawn.ravel(), minlength=len(some) * n_cells)
            counts[some.start : some.stop] = found.reshape(-1, n_cells)
        else:
            for i, rows in zip(some, batch, strict=True):
                counts[i] = np.bincount(rows if cells is None else cells.take(rows), None, n_cells)
    return counts
