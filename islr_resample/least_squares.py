"""Least squares that stays accurate whatever the columns' units and offsets. NumPy alone."""

from typing import Any, NamedTuple

import numpy as np

from .checks import check_same_index, gaps_as_nan, is_pandas, refuse_rows

# A direction this much weaker than the strongest, among columns of equal length, is rounding.
RANK_TOLERANCE = 1e-11


class LeastSquaresFit(NamedTuple):
    """A fit about the means: the prediction is ``y_mean + (X - x_mean) @ slopes``.

    The rows of `span` are the directions, among the columns over their `lengths`, that were fitted.
    """

    x_mean: np.ndarray
    y_mean: Any
    slopes: np.ndarray
    lengths: np.ndarray
    span: np.ndarray
    rank: int  # The number of independent columns.


def centre(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the centred columns and their means; a constant column becomes exactly zero."""
    shifted = values - values[0]
    total = shifted.sum(axis=0) if weights is None else weights @ shifted
    mean = total / (len(values) if weights is None else weights.sum())
    shifted -= mean
    return shifted, values[0] + mean


def relative_rounding(X: np.ndarray) -> np.ndarray:
    """Return how coarsely each column is stored, as a share of its SD. An offset makes it large."""
    centred, means = centre(X)
    spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(X))
    return np.finfo(float).eps * abs(means) / np.where(spreads > 0, spreads, np.inf)


def fit_least_squares(
    X: np.ndarray, y: np.ndarray, rounding: np.ndarray, weights: np.ndarray | None = None
) -> LeastSquaresFit:
    """Fit y on the columns of X and an intercept, ignoring directions that are only `rounding`."""
    (X, x_mean), (y, y_mean) = centre(X, weights), centre(y, weights)
    if weights is not None:
        X, y = X * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
    lengths[lengths == 0] = 1
    scores, strengths, directions = np.linalg.svd(X / lengths, full_matrices=False)
    is_real = strengths > RANK_TOLERANCE * strengths.max(initial=0) + abs(directions) @ rounding
    span = directions[is_real]
    slopes = ((y @ scores)[is_real] / strengths[is_real]) @ span / lengths
    return LeastSquaresFit(x_mean, y_mean, slopes, lengths, span, len(span))


def ols_coefficients(X: Any, y: Any) -> Any:
    """Return the least-squares intercept and slopes: a statistic for `bootstrap`.

    Parameters
    ----------
    X : array-like of shape (n,) or (n, p)
        The predictors, without a column of ones.
    y : array-like of shape (n,)
        The response.

    Returns
    -------
    ndarray or Series of shape (p + 1,)
        The intercept first. A Series, labelled by column, when X is a pandas object.

    Raises
    ------
    ValueError
        If a value is not finite, or the coefficients are not unique.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.ols_coefficients([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).round(3)
    array([2.2, 0.6])
    """
    check_same_index({"X": X, "y": y})
    columns, response = (np.asarray(gaps_as_nan(data), dtype=float) for data in (X, y))
    n_rows = len(columns)
    if columns.ndim > 2 or n_rows == 0 or response.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"X has shape {columns.shape} and y {response.shape}: give one y for each row of X."
        )
    columns, response = columns.reshape(n_rows, -1), response.ravel()
    is_finite = np.isfinite(columns) & np.isfinite(response)[:, None]
    refuse_rows(~is_finite, "X or y is NaN or infinite", "Drop or fill them.")
    fit = fit_least_squares(columns, response, relative_rounding(columns))
    if fit.rank < columns.shape[1]:
        raise ValueError(
            f"The slopes are not unique: the {columns.shape[1]} columns of X have rank {fit.rank} "
            "once centred. If this is a resample that has lost a rare category, keep that in with "
            "scheme=Strata(category). Otherwise drop constant or duplicate columns, or add rows."
        )
    coefficients = np.concatenate([[fit.y_mean - fit.x_mean @ fit.slopes], fit.slopes])
    if not is_pandas(X):
        return coefficients
    import pandas as pd

    names = X.columns if X.ndim == 2 else ["slope" if X.name is None else X.name]
    return pd.Series(coefficients, index=["intercept", *names])
