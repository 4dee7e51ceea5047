"""Held-out predictions of least squares and ridge, without a fit for each split.

A linear fit needs only the Gram matrix: the sum over rows of the product of every two columns. The
Gram matrix of a training set is that of all the rows minus that of the test fold, so one pass over
the data serves every split. Wherever rounding could show, we give NaN, and that split is refitted.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from ...polynomial import NewtonBasis
from ..inputs import take_rows
from ..splits import Splits

# Rows are handled in blocks of this many values, which stay in the processor's cache.
BLOCK_VALUES = 2**15
# The size of one rounding error, in units of the relative error that we accept in a prediction.
# We accept 1e-9, to be safely within the 1e-8 that the docs promise. So any error that is worked
# out from this constant is too large once it reaches 1.
ROUNDING = np.finfo(float).eps / 1e-9


@dataclass(frozen=True)
class Design:
    """The design matrix with y added, laid out so that passes over it are fast and lose no digits.

    It is stored transposed: ``columns[0]`` is all ones, then come the predictors, and y is last.
    """

    columns: np.ndarray
    shift: np.ndarray  # Roughly the mean of each predictor and of y, which was subtracted from it.
    splits: Splits  # They number the rows as they are stored here.
    # Whether the splits test row 0, row 1 and so on to the last, so that each fold is a slice.
    is_sorted: bool
    # Whether each row has been multiplied by the root of its weight. That turns weighted least
    # squares into the ordinary kind.
    is_weighted: bool

    @classmethod
    def build(cls, X: np.ndarray, y: np.ndarray, weights: Any, splits: Splits, degree: int) -> Self:
        """Lay out y and the columns of X, with a basis for their powers up to `degree`."""
        n_rows, p = X.shape
        # If every row is tested once, as in k-fold, store the rows in the order of their folds.
        is_sorted = len(splits.tested) == n_rows and splits.n_repeats == 1 and not splits.trains
        order = None
        if is_sorted and (splits.tested[1:] < splits.tested[:-1]).any():
            order, splits = splits.tested, replace(splits, tested=np.arange(n_rows))
            y, weights = y[order], None if weights is None else weights[order]
        step = 1 + n_rows // 256  # A few hundred rows are enough to find the middle.
        sample = np.concatenate([X[::step].T, y[None, ::step]])
        # This is the mean of those rows, written so that a constant column gives exactly its value.
        shift = sample[:, 0] + (sample - sample[:, :1]).sum(axis=1) / sample.shape[1]
        basis = None if degree == 1 else NewtonBasis(sample[:-1], degree)

        columns = np.empty((degree * p + 2, n_rows))
        columns[0], columns[-1] = 1, y - shift[-1]
        if order is not None and X.flags.f_contiguous:
            # If X is stored by column, as a DataFrame is, copy each into place in fold order.
            by_column = X.T.astype(float, copy=False)
            X, order = by_column.take(order, axis=1, out=columns[1 : p + 1], mode="clip").T, None
        for block in blocks(n_rows, len(columns)):
            rows = X[block] if order is None else take_rows(X, order[block])
            if basis is None:
                np.subtract(rows.T, shift[:-1, None], out=columns[1:-1, block])
            else:
                columns[1:-1, block] = basis(rows.T)
        if weights is not None:
            columns *= np.sqrt(weights)
        return cls(columns, shift, splits, is_sorted, weights is not None)

    def unweight(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Undo the weighting of values from `rows`, whose ones have become the weights' roots."""
        return values / rows[0] if self.is_weighted else values

    def test_columns(self, split: int) -> np.ndarray:
        """Return the part of the design that a split tests."""
        span = self.splits.span(split)
        if self.is_sorted:
            return self.columns[:, span]
        return self.columns.take(self.splits.tested[span], axis=1)

    @cached_property
    def gram(self) -> np.ndarray:
        """The Gram matrix of all the rows."""
        parts = self._fold_grams
        return sum(parts[1:], parts[0]) if parts else gram_of(self.columns)

    def training_gram(self, split: int) -> np.ndarray:
        """Return the Gram matrix of a split's training rows."""
        if split in self.splits.trains:
            return gram_of(self.columns.take(self.splits.trains[split], axis=1))
        if split < len(self._fold_grams):
            return self.gram - self._fold_grams[split]
        return self.gram - gram_of(self.test_columns(split))

    @cached_property
    def _fold_grams(self) -> list[np.ndarray]:
        """The test folds' Gram matrices, if they are few and add up to that of all the rows."""
        n_kept = len(self.splits) if self.is_sorted and len(self.splits) <= 20 else 0
        return [gram_of(self.test_columns(split)) for split in range(n_kept)]


def gram_of(columns: np.ndarray) -> np.ndarray:
    """Return the products of every two rows of `columns`."""
    return columns @ columns.T


def blocks(n_rows: int, width: int) -> list[slice]:
    """Cut the rows into blocks that fit the cache, but are never wider than they are long."""
    step = max(BLOCK_VALUES // width, 2 * width)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


class Models(NamedTuple):
    """Linear models on one design. They differ in their sizes or in their penalties, not both.

    A model of size s uses the first s columns. `cutoff` is the smallest ratio of singular values
    at which the estimator itself can be trusted to fit every column.
    """

    sizes: np.ndarray
    penalties: np.ndarray
    cutoff: float = 0.0


class Solution(NamedTuple):
    """All the models, fitted to one Gram matrix. Each has a column of `coefficients`.

    Model m has the inverse Gram matrix ``basis @ diag(shrinkage[:, m]) @ basis.T``. The basis
    already includes the smallest penalty. So the shrinkage is 1 for that model, below 1 on the
    slopes for a larger penalty, and 0 for a column that the model lacks.

    A model's `risk` is its estimated error over the error that we accept: 1 or more is too much. It
    counts the rounding of the predictors' products and nearness to the `cutoff`, but not the
    rounding of y. So a prediction is accurate relative to the largest values of y, and not always
    to its own size.
    """

    basis: np.ndarray
    shrinkage: np.ndarray
    coefficients: np.ndarray
    risk: np.ndarray


class Solver:
    """Fits all the models to a Gram matrix made from rows of the design whose Gram is `total`."""

    def __init__(self, total: np.ndarray, models: Models) -> None:
        squares = total.diagonal()[:-1]
        is_slope = np.arange(len(squares)) > 0
        # is_used[j, m] is 1 if model m uses column j.
        self.is_used = (np.arange(len(squares))[:, None] < models.sizes).astype(float)
        # We solve with the smallest penalty, and get any larger ones by shrinking that solution.
        self.penalty = (smallest := models.penalties.min()) * is_slope
        self.extra_penalties = models.penalties - smallest
        self.has_path = bool(self.extra_penalties.any())
        # How far rounding may have moved each diagonal entry. A training set's Gram matrix comes
        # from a subtraction, so its rounding is as large as that of the sums over all the rows.
        # The second term is not rounding. It makes the risk reach 1 before the smallest singular
        # value falls to the `cutoff`, where the estimator would drop a column and we would not.
        # It adds cutoff² trace(G) trace(G⁻¹) to the risk of a Gram matrix G, and that product of
        # traces is at least the squared ratio of the largest singular value to the smallest.
        self.noise = ROUNDING * squares + models.cutoff**2 * squares[1:].sum() * is_slope

    def __call__(self, gram: np.ndarray) -> Solution | None:
        """Return the solution, or None if the Gram matrix is singular."""
        # The inverse of a Cholesky factor makes the columns orthonormal, one after another. So
        # a smaller model is a larger one without its last terms.
        basis = inverse_factor(gram[:-1, :-1], self.penalty)
        shrinkage, path_risk = self.is_used, 0.0
        if basis is None:
            return None
        if self.has_path:
            # Rotate the basis until the penalty is diagonal too: each penalty then only shrinks it.
            _, stretch, rotation = np.linalg.svd(basis[1:, 1:])
            basis[:, 1:] = basis[:, 1:] @ rotation.T
            shrinkage = 1 / (1 + np.outer(np.append(0, stretch**2), self.extra_penalties))
            # The rotation mixes rounding from the weakest direction into all the others.
            path_risk = ROUNDING * stretch[0] * np.sqrt(self.extra_penalties)
            path_risk += 10 * np.sqrt(ROUNDING * self.noise.dot(basis * basis).sum())
        # This is (XᵀX)⁻¹Xᵀy for each model. The last row of the Gram matrix holds Xᵀy.
        coefficients = (basis * gram[-1, :-1].dot(basis)).dot(shrinkage)
        # An error in the Gram matrix is magnified by its inverse, whose diagonal this computes.
        risk = self.noise.dot(basis * basis).dot(shrinkage)
        return Solution(basis, shrinkage, coefficients, risk + path_risk if self.has_path else risk)


def inverse_factor(matrix: np.ndarray, diagonal: Any) -> np.ndarray | None:
    """Return the triangle W for which ``W @ W.T`` inverts the matrix plus a diagonal, or None."""
    penalised = matrix.copy()
    penalised.ravel()[:: len(matrix) + 1] += diagonal
    # LAPACK's dpotrf is the Cholesky factorisation, and dtrtri inverts a triangle. The transpose
    # of a symmetric matrix is the same matrix in the layout that LAPACK can use without a copy.
    factor, failed = lapack.dpotrf(penalised.T, overwrite_a=True)
    return None if failed else lapack.dtrtri(factor, overwrite_c=True)[0]


def leave_one_out(design: Design, solution: Solution) -> np.ndarray:
    """Return each model's leave-one-out predictions, y - e / (1 - h), from its one fit."""
    (width, n_rows), n_models = design.columns.shape, len(solution.risk)
    predictions, to_residuals = np.empty((n_models, n_rows)), np.ones((n_models, width))
    to_residuals[:, :-1] = -solution.coefficients.T
    for block in blocks(n_rows, max(width, n_models)):
        rows = design.columns[:, block]
        scores = solution.basis.T @ rows[:-1]
        leverage = solution.shrinkage.T @ np.square(scores, out=scores)
        # Dividing by 1 - h magnifies rounding, without limit as the leverage h nears 1.
        if leverage.max() >= 1 - solution.risk.max():
            leverage[leverage >= 1 - solution.risk[:, None]] = np.nan
        y, residuals = design.unweight(rows[-1], rows), design.unweight(to_residuals @ rows, rows)
        residuals /= np.subtract(1, leverage, out=leverage)
        np.subtract(y + design.shift[-1], residuals, out=predictions[:, block])
    return predictions if design.is_sorted else predictions[:, design.splits.tested]


def fold_by_fold(design: Design, solve: Solver) -> np.ndarray:
    """Return each model's held-out predictions, from one small solve for each split."""
    parts, n_models = [], solve.is_used.shape[1]
    for split in range(len(design.splits)):
        test, solution = design.test_columns(split), solve(design.training_gram(split))
        if solution is None:
            parts.append(np.full((n_models, test.shape[1]), np.nan))
        else:
            parts.append(design.unweight(solution.coefficients.T @ test[:-1], test))
            parts[-1][solution.risk >= 1] = np.nan
    return np.concatenate(parts, axis=1) + design.shift[-1]


def wide_ridge(design: Design, penalties: np.ndarray) -> np.ndarray:
    """Return each penalty's held-out predictions, for more columns than rows.

    With A the inverse of the rows' inner products plus the penalty, the residuals of any set T
    of held-out rows solve ``A[T, T] @ residuals = (A @ y)[T]``.
    """
    splits, tested, y = design.splits, design.splits.tested, design.columns[-1]
    kernel = gram_of(design.columns[1:-1].T)
    # The intercept absorbs any constant, and this one keeps a centred kernel invertible.
    ones = design.columns[0]
    kernel += np.outer(ones, ones * kernel.trace() / (len(y) * (ones @ ones)))
    predictions = np.full((len(penalties), len(splits.tested)), np.nan)
    # Either way, the inverse for penalty m is basis @ diag(shrinkage[:, m]) @ basis.T.
    if len(penalties) == 1:
        basis, shrinkage = inverse_factor(kernel, penalties[0]), np.ones((len(y), 1))
        if basis is None:
            return predictions
    else:
        spectrum, basis = np.linalg.eigh(kernel)
        shrinkage = 1 / (np.maximum(spectrum, 0)[:, None] + penalties)
    diagonal = basis**2 @ shrinkage
    is_safe = ROUNDING * kernel.diagonal().max() * diagonal.sum(axis=0) < 1

    # An unpenalised intercept takes the direction of the ones out of the inverse.
    of_ones, of_y = ((basis * (v @ basis)) @ shrinkage for v in (ones, y))
    total = ones @ of_ones
    of_y -= of_ones * (ones @ of_y) / total
    if splits.is_leave_one_out:
        predictions[:] = (y - (of_y / (diagonal - of_ones**2 / total)).T)[:, tested]
    for split in [] if splits.is_leave_one_out else set(range(len(splits))) - set(splits.trains):
        test = tested[splits.span(split)]
        rows, parts = basis[test], of_ones[test].T
        for m in np.flatnonzero(is_safe):
            block = (rows * shrinkage[:, m]) @ rows.T - parts[m, :, None] * parts[m] / total[m]
            predictions[m, splits.span(split)] = y[test] - lapack.dposv(block, of_y[test, m])[1]
    predictions[~is_safe] = np.nan
    return predictions / ones[tested] + design.shift[-1]
