"""Shortcuts for polynomials, least squares and ridge: which fits qualify, and how each is solved.

The algebra is in gram.py. The care here goes into matching the estimator to 1e-8. Where the
estimator itself would lose digits or drop a column, we leave the fit to it.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, Ridge

from ...polynomial import PolynomialRegression
from ..estimators import MSE, Fit, inner_splits, ridge_cv_scoring
from ..inputs import Data
from ..measures import Outputs, fold_means
from ..splits import Splits
from . import gram
from .gram import Design, Models

Family = Sequence[BaseEstimator]
MODELS = (PolynomialRegression, LinearRegression, Ridge)

# Scikit-learn predicts with uncentred columns: beyond this many SDs from 0, its rounding shows.
LARGEST_OFFSET = 1e6
# Its SVD solvers lose digits on singular values this much smaller than the largest.
SVD_CUTOFF = 2e-7


def family_of(model: BaseEstimator) -> Hashable:
    """Return what models must have in common to be solved together; None if we cannot solve one.

    Polynomials of any degrees need nothing in common. Ridge fits of any penalties need the same
    solver, and fits of ``LinearRegression`` the same tolerance.
    """
    if type(model) is PolynomialRegression:
        is_whole = type(model.degree) is int or isinstance(model.degree, np.integer)
        return () if is_whole and model.degree >= 0 else None
    if model.fit_intercept is not True or model.positive is not False:
        return None
    if type(model) is Ridge:
        is_exact = model.solver in ("auto", "cholesky", "svd")
        return model.solver if is_exact and _is_nonnegative(model.alpha) else None
    # The tolerance is what the family has in common. It may be 0: only None means "no shortcut".
    return tol if _is_nonnegative(tol := getattr(model, "tol", 0.0)) else None


def _is_nonnegative(value: object) -> bool:
    # Testing for float first spares the slow abstract check, on a path of many penalties.
    return isinstance(value, (float, Real)) and 0 <= float(value) < math.inf


def solve(family: Family, X: np.ndarray, data: Data, splits: Splits) -> Iterator[Fit]:
    """Solve every split from one design matrix."""
    if (predictions := _predict(family, X, data.y, data.weights, splits)) is None:
        return
    method = "leverage" if splits.is_leave_one_out else "gram"
    method = "kernel" if type(family[0]) is Ridge and X.shape[1] >= len(X) else method
    has_nan = math.isnan(predictions.min())
    for row in predictions:
        yield Fit(Outputs(row), method, np.flatnonzero(np.isnan(row)) if has_nan else ())


def ridge_cv_family(model: BaseEstimator) -> Hashable:
    """Each RidgeCV that chooses by squared error or R² is a family of its own."""
    is_usual = model.fit_intercept is True and all(map(_is_nonnegative, np.ravel(model.alphas)))
    return id(model) if is_usual and ridge_cv_scoring(model) in (MSE, "r2") else None


def ridge_cv(family: Family, X: np.ndarray, data: Data, splits: Splits) -> Iterator[Fit]:
    """Choose a RidgeCV's penalty on inner folds, where it would run a slow grid search."""
    if len(splits) > 1 or not data.has_related_rows or data.weights is not None:
        return
    model, train = family[0], splits.pair(0)[0]
    ridges = [Ridge(alpha) for alpha in np.ravel(model.alphas)]
    inner, y = inner_splits(model.cv, data, train), data.y[train]
    if (predictions := _predict(ridges, X[train], y, None, inner)) is None:
        return
    truth = y[inner.tested]
    errors = fold_means((truth - predictions) ** 2, None, inner.bounds)
    if ridge_cv_scoring(model) == "r2":  # One minus R² is the error over the fold's variance.
        errors /= [np.var(part) or np.nan for part in np.split(truth, inner.bounds[1:-1])]
    if np.isfinite(errors).all():
        yield from solve([ridges[errors.mean(axis=1).argmin()]] * len(family), X, data, splits)


# NaN or infinity in X must raise no warning here. We return None, and the estimator reports it.
@np.errstate(all="ignore")
def _predict(family: Family, X: np.ndarray, y: np.ndarray, weights: Any, splits: Splits) -> Any:
    """Return a row of held-out predictions for each of the family, or None if we cannot."""
    first, (n_rows, p) = family[0], X.shape
    if weights is not None and not weights.all():
        return None
    if type(first) is PolynomialRegression:
        return _polynomials(np.array([model.degree for model in family]), X, y, weights, splits)
    is_ridge = type(first) is Ridge
    penalties = np.array([model.alpha if is_ridge else 0 for model in family], dtype=float)
    if X.dtype != np.float64 or (p >= n_rows and penalties.min() == 0):
        return None
    design = Design.build(X, y, weights, splits, degree=1)
    # Give up on a column that lies very far from 0 for its spread: see LARGEST_OFFSET. `squares`
    # has a sum of squares for the ones, each predictor and y. A constant column has no spread, and
    # its rounding matters only beside the other predictors, so it is judged by the widest of those.
    squares = design.gram.diagonal() if p < n_rows else np.square(design.columns).sum(axis=1)
    variances = np.where(squares > 0, squares, squares[1:-1].max())[1:] / squares[0]
    if not math.isfinite(squares.sum()) or (design.shift**2 > LARGEST_OFFSET**2 * variances).any():
        return None
    if p >= n_rows:
        return gram.wide_ridge(design, penalties)
    if is_ridge:
        cutoff = SVD_CUTOFF if first.solver == "svd" else 0
    else:
        # LinearRegression drops singular values below `tol` times the largest, and we would not.
        # So stay clear of that by a factor of 2. Before scikit-learn 1.7 it has no `tol`.
        cutoff = max(2 * getattr(first, "tol", 0.0), SVD_CUTOFF)
    # A "path" is a list of penalties that are solved together. With many columns it costs as much
    # as about ten separate solves, so each of a few penalties is then a path of its own. The loop
    # below runs once, or once for each penalty. Least squares is the single penalty 0.
    is_path = p <= 30 or len(family) >= 10 or splits.is_leave_one_out
    parts = []
    for path in penalties[None] if is_path else penalties[:, None]:
        models = Models(np.full(len(path), p + 1), path, cutoff)
        found = _solve(design, models)
        parts.append(_solve_collinear(design, models, is_ridge) if found is None else found)
    return parts[0] if is_path else np.concatenate(parts)


def _polynomials(degrees: Any, X: np.ndarray, y: np.ndarray, weights: Any, splits: Splits) -> Any:
    """Treat each degree as the first columns of the highest degree's design matrix."""
    (n_rows, p), highest = X.shape, int(degrees.max())
    if highest * p > 4 * n_rows:
        return None
    design = Design.build(X, y, weights, splits, degree=max(highest, 1))
    if not math.isfinite(design.gram.trace()):
        return None
    is_kept = design.gram.diagonal() > 0  # The square of a dummy, for one, adds nothing.
    is_kept[-1] = True
    design = design if is_kept.all() else replace(design, columns=design.columns[is_kept])
    # PolynomialRegression drops a term that is no larger than the rounding in X, and we would not.
    # So we set a cutoff 30 times that size, and leave any fit that comes near it to the estimator.
    # The rounding grows with a column's distance from 0 over its SD. We bound that from a sample
    # of about 256 values, whose SD is at least their range over 23.
    ranges = np.ptp(X[:: 1 + n_rows // 256], axis=0)
    offset = 23 * abs(design.shift[:-1] / ranges).max(initial=0, where=ranges > 0)
    cutoff = 30 * highest**2 * math.ulp(1) * offset
    models = Models(is_kept.cumsum()[degrees * p], np.zeros(len(degrees)), cutoff)
    if (predictions := _solve(design, models)) is not None:
        return predictions
    # The columns are nearly collinear. Scale them to equal lengths, and try the slower way.
    design.columns[1:-1] /= np.sqrt(design.gram.diagonal()[1:-1, None])
    each = (Models(size, np.zeros(1), cutoff) for size in models.sizes[:, None])
    return np.concatenate([_solve_collinear(design, model, is_ridge=False) for model in each])


def _solve(design: Design, models: Models, risk_limit: float = 0.25) -> np.ndarray | None:
    """Return held-out predictions, or None if the columns are too collinear for a Gram matrix.

    A split is refitted if its risk of rounding reaches 1, and a training set has a higher risk than
    all the rows together. So by default we give up at a quarter of that, since `_solve_collinear`
    is then quicker than refitting many splits.
    """
    solver = gram.Solver(design.gram, models)
    solution = solver(design.gram)
    if solution is None or not solution.risk.max() < risk_limit:
        return None
    if design.splits.is_leave_one_out:
        return gram.leave_one_out(design, solution)
    return gram.fold_by_fold(design, solver)


def _solve_collinear(design: Design, models: Models, is_ridge: bool) -> np.ndarray:
    """Try again on the principal components, which also disposes of duplicate columns.

    Rotating the predictors changes neither least squares nor ridge. QR finds the rotation, because
    a Gram matrix would square the condition number. The models must all be of one size.
    """
    ones, X, y = design.columns[0], design.columns[1 : models.sizes[0]], design.columns[-1]
    triangle: Any = np.empty((0, len(X) + 1))
    for block in gram.blocks(len(y), len(X) + 1):
        triangle = np.linalg.qr(np.vstack([triangle, np.c_[ones[block], X.T[block]]]), mode="r")
    centred, lengths = triangle[1:, 1:], np.linalg.norm(triangle[:, 1:], axis=0)
    # Rank is judged at equal lengths, so that a column in small units does not pass for rounding.
    spreads = np.linalg.svdvals(centred / np.where(lengths > 0, lengths, 1))
    # This is well below the n * eps at which an older LinearRegression stops fitting a direction.
    spreads = spreads[spreads > min(len(y) * math.ulp(1) / 20, 1e-12) * spreads.max(initial=0)]
    kept, dropped = np.split(np.linalg.svd(centred).Vh, [len(spreads)])

    # Ridge solves the normal equations. Their rounding shows at a milder collinearity than that
    # of the other solvers, and swallows a tiny penalty on columns that repeat each other.
    is_rough = is_ridge and spreads.max(initial=0) > 1e3 * spreads.min(initial=1)
    is_swallowed = 1e12 * models.penalties <= (dropped**2 @ lengths**2).max(initial=-1)
    cutoff = math.sqrt(gram.ROUNDING) if is_rough else max(models.cutoff, SVD_CUTOFF)
    rotated = Models(np.full_like(models.sizes, len(kept) + 1), models.penalties, cutoff)
    found = _solve(replace(design, columns=np.vstack([ones, kept @ X, y])), rotated, risk_limit=1)
    if found is None:
        return np.full((len(models.sizes), len(design.splits.tested)), np.nan)
    found[is_swallowed & is_ridge] = np.nan
    return found
