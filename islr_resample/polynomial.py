"""Polynomial regression in a basis that keeps its digits at any degree, offset or scale."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from .checks import check_count, check_weights, gaps_as_nan
from .least_squares import fit_least_squares, relative_rounding


class NewtonBasis:
    """The products (x - a), (x - a)(x - b), ... of each column, which span its powers.

    Raw powers look more and more alike as the degree grows. Here each new root is the data
    point where the previous product is largest, so each product differs from all before it.
    """

    def __init__(self, columns: np.ndarray, degree: int) -> None:
        """Choose the roots among the values in `columns`, of shape (p, n)."""
        # On a range of length 4, the products neither grow nor shrink with the degree.
        self.scales = (columns.max(axis=1) - columns.min(axis=1))[:, None] / 4
        self.scales[self.scales == 0] = 1
        scaled, product = np.divide(columns, self.scales, order="C"), np.ones(columns.shape)
        # A peak is a position among all the values, where each column begins at its `start`.
        start = np.arange(0, columns.size, columns.shape[1])[:, None]
        peaks = [start + columns.argmin(axis=1, keepdims=True)]
        for _ in range(degree - 1):
            product *= scaled - scaled.take(peaks[-1])
            peaks.append(start + abs(product).argmax(axis=1, keepdims=True))
        self.roots = columns.take(np.array(peaks)[:degree])

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        """Return the products, of shape (degree * p, n): all first degrees, all second, ...

        Where a column has too few distinct values for a degree, that product is exactly zero.
        """
        terms = np.subtract(columns, self.roots, order="C")
        terms *= 1 / self.scales
        for power in range(1, len(terms)):
            terms[power] *= terms[power - 1]
        return terms.reshape(-1, columns.shape[1])

    @np.errstate(all="ignore")  # Raw powers may overflow where the products do not.
    def to_raw_powers(self, slopes: np.ndarray) -> tuple[float, np.ndarray]:
        """Multiply out a sum of the products. Return its constant and the powers' coefficients."""
        roots, scales = self.roots[..., 0], self.scales[:, 0]
        powers = np.zeros((len(roots) + 1, len(scales)))
        for root, slope in zip(roots[::-1], slopes.reshape(roots.shape)[::-1], strict=True):
            powers[0] += slope  # Horner's rule: add the slope, then multiply by (x - root) / scale.
            powers = (np.roll(powers, 1, axis=0) - root * powers) / scales
        return powers[0].sum(), powers[1:].ravel()


class PolynomialRegression(RegressorMixin, BaseEstimator):
    """Least squares on the powers of each column, with an intercept and no interactions.

    It fits the model that raw powers describe, but stays accurate where those lose rank: at
    high degrees, and for columns such as calendar years.

    Parameters
    ----------
    degree : int, default 1
        The highest power. 0 predicts the mean.

    Attributes
    ----------
    coef_ : ndarray of shape (degree * p,)
        The coefficients of the raw powers: every column's first power, then every square, and so
        on. `predict` does not use them, since raw powers lose digits.
    intercept_ : float
        The constant that goes with `coef_`.
    rank_ : int
        The number of independent terms fitted, apart from the intercept.

    Examples
    --------
    >>> import islr_resample as rs
    >>> model = rs.PolynomialRegression(2).fit([[2001], [2002], [2003]], [1, 4, 9])
    >>> model.predict([[2005]]).round(6)
    array([25.])
    >>> model.coef_.round(6), round(model.intercept_)
    (array([-4.e+03,  1.e+00]), 4000000)
    """

    def __init__(self, degree: int = 1) -> None:
        self.degree = degree

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters, as for any scikit-learn estimator."""
        # Scikit-learn finds them by inspection, which is a tenth of a whole validation curve.
        is_subclass = type(self) is not PolynomialRegression
        return super().get_params(deep) if is_subclass else {"degree": self.degree}

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the polynomial to X, of shape (n, p), and y, with any weights for the rows."""
        check_count("degree", self.degree, 0)
        X, y = validate_data(self, gaps_as_nan(X), gaps_as_nan(y), dtype=np.float64, y_numeric=True)
        weights = None if sample_weight is None else check_weights(sample_weight)
        if weights is not None:
            check_consistent_length(y, weights)
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        self._basis = NewtonBasis(X.T, self.degree)
        terms = self._basis(X.T).T
        # A large offset in y is added back last, so that it is rounded only once.
        self._origin = float(y[0])
        self._rounding = np.outer(np.arange(1, self.degree + 1) ** 2, relative_rounding(X)).ravel()
        y = y.astype(np.float64) - self._origin
        self._fit = fit = fit_least_squares(terms, y, self._rounding, weights)
        self._is_unseen = ~terms.any(axis=0)
        self.rank_ = fit.rank
        constant, self.coef_ = self._basis.to_raw_powers(fit.slopes)
        self.intercept_ = float(self._origin + fit.y_mean - fit.x_mean @ fit.slopes + constant)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the fitted polynomial at each row of X."""
        terms, fit = self._terms(X), self._fit
        return self._origin + (fit.y_mean + (terms - fit.x_mean) @ fit.slopes)

    def is_determined(self, X: ArrayLike) -> np.ndarray:
        """Tell for each row of X whether all equally good fits agree on its prediction.

        They disagree for a row unlike any in training, such as a dummy level never seen there.
        """
        check_is_fitted(self)
        if self.rank_ == len(self._fit.slopes):
            return np.ones(np.shape(X)[0], dtype=bool)
        terms, fit = self._terms(X), self._fit
        rows = (terms - fit.x_mean) / fit.lengths
        outside = np.linalg.norm(rows - rows @ fit.span.T @ fit.span, axis=1)
        tolerance = 1e-8 + 10 * self._rounding.sum()
        is_inside = outside <= tolerance * (1 + np.linalg.norm(rows, axis=1))
        return is_inside & ~terms[:, self._is_unseen].any(axis=1)

    def _terms(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._basis(validate_data(self, gaps_as_nan(X), dtype=np.float64, reset=False).T).T
