"""Real data sets (``load_*``) and simulations that know their true error (``make_*``).

The real ones ship with the package. Their credits are in ``data/CREDITS.md``.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from ..checks import check_count

# True errors are averages over this many evenly spread points of the population.
N_POPULATION_POINTS = 2**14


def load_auto() -> pd.DataFrame:
    """Load Auto MPG: fuel use of 392 cars of 1970-1982.

    From the UCI Machine Learning Repository (Quinlan, 1993), CC BY 4.0, without the six cars whose
    horsepower is missing.

    Returns
    -------
    DataFrame
        ``mpg``, ``cylinders``, ``displacement``, ``horsepower``, ``weight``, ``acceleration``,
        ``year``, ``origin`` and ``name``.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_auto().shape
    (392, 9)
    """
    return _read("auto")


def load_penguins() -> pd.DataFrame:
    """Load the Palmer penguins: 344 birds of three species, with a few values missing.

    From Horst, Hill and Gorman (2020) and Palmer Station LTER, CC0.

    Returns
    -------
    DataFrame
        ``species``, ``island``, ``bill_length_mm``, ``bill_depth_mm``, ``flipper_length_mm``,
        ``body_mass_g``, ``sex`` and ``year``.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_penguins().shape
    (344, 8)
    """
    return _read("penguins")


def load_grunfeld() -> pd.DataFrame:
    """Load Grunfeld's investment data: 11 US firms, each over the 20 years 1935-1954.

    From Grunfeld (1958), as restored by Kleiber and Zeileis. Public domain.

    Returns
    -------
    DataFrame
        ``invest``, ``value``, ``capital``, ``firm`` and ``year``, sorted by firm and then year.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_grunfeld().shape
    (220, 5)
    """
    return _read("grunfeld")


def load_co2() -> pd.DataFrame:
    """Load weekly carbon dioxide at Mauna Loa, 1958-2001, without the weeks not measured.

    From Keeling and Whorf (2004). Public domain.

    Returns
    -------
    DataFrame
        ``date``, and ``co2`` in parts per million.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_co2().shape
    (2225, 2)
    """
    return _read("co2", parse_dates=["date"])


def load_nile() -> pd.DataFrame:
    """Load the Nile's annual flow at Aswan, 1871-1970.

    As analysed by Cobb (1978). Public domain.

    Returns
    -------
    DataFrame
        ``year``, and ``volume`` in units of 10⁸ m³.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_nile().shape
    (100, 2)
    """
    return _read("nile")


def load_insurance() -> pd.DataFrame:
    """Load an experiment on selling weather insurance to 1,410 rice farmers in 166 villages.

    From Cai, de Janvry and Sadoulet (2015), by way of the causaldata package, MIT licence. One
    treatment was assigned to whole villages, and the other to households within a village.

    Returns
    -------
    DataFrame
        One row per household: ``village``, numbered from 1; ``default``, 1 in a village where
        buying was the default option; ``intensive``, 1 for a household assigned to an intensive
        information session; and ``bought``, 1 if it bought the insurance.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.load_insurance().shape
    (1410, 4)
    """
    return _read("insurance")


def _read(name: str, **options: Any) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv", **options)


@dataclass(frozen=True, eq=False)
class Simulation:
    """A sample, together with the population that it came from. It unpacks as ``X, y``.

    Attributes
    ----------
    X : ndarray of shape (n, p)
    y : ndarray of shape (n,)
    true_mean : callable
        ``true_mean(X)`` is the mean of y at each row: for classes, the probability of class 1.

    Examples
    --------
    >>> import islr_resample as rs
    >>> data = rs.datasets.make_quadratic(1000)
    >>> model = rs.PolynomialRegression(2).fit(data.X, data.y)
    >>> data.irreducible_error, round(data.true_error(model), 1)
    (2.25, 2.3)
    """

    X: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    true_mean: Callable[[np.ndarray], np.ndarray] = field(repr=False)
    _noise_variance: float | None = field(repr=False)
    _population: Callable[[], tuple[np.ndarray, np.ndarray]] = field(repr=False)

    def true_error(self, model: Any) -> float:
        """Return a fitted model's mean squared error, or error rate, on the whole population."""
        points, weights = self._population()
        mean, predictions = self.true_mean(points), np.ravel(model.predict(points))
        if self._noise_variance is None:
            return float(weights @ np.where(predictions == 1, 1 - mean, mean))
        return float(weights @ (predictions - mean) ** 2 + self._noise_variance)

    @property
    def irreducible_error(self) -> float:
        """The error of the best possible model: the noise variance, or the Bayes error rate."""
        if self._noise_variance is not None:
            return self._noise_variance
        points, weights = self._population()
        probability = self.true_mean(points)
        return float(weights @ np.minimum(probability, 1 - probability))

    def __iter__(self) -> Any:
        return iter((self.X, self.y))

    def __repr__(self) -> str:
        return f"Simulation(n={self.X.shape[0]}, p={self.X.shape[1]})"


def make_quadratic(n: int = 200, *, noise: float = 1.5, rng: Any = 0) -> Simulation:
    """Simulate the course's quadratic: x ~ U(-3, 3) and y = 2 + x - 0.5x² + noise.

    Parameters
    ----------
    n : int, default 200
        The number of rows.
    noise : float, default 1.5
        The SD of the normal noise.
    rng : int, Generator or None, default 0
        The seed.

    Returns
    -------
    Simulation
        Its true errors are exact for polynomials, by Gaussian quadrature.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.make_quadratic(50)
    Simulation(n=50, p=1)
    """
    rng = _generator(n, rng)

    def true_mean(X: np.ndarray) -> np.ndarray:
        x = np.ravel(X)
        return 2 + x - 0.5 * x**2

    X = rng.uniform(-3, 3, (n, 1))
    return Simulation(X, true_mean(X) + rng.normal(0, noise, n), true_mean, noise**2, _uniform)


def make_linear(n: int = 100, p: int = 5, *, signal: float = 1.0, rng: Any = 0) -> Simulation:
    """Simulate y = signal · (x₁ + ... + xₚ)/√p + noise, with standard normal x and noise.

    Parameters
    ----------
    n, p : int, default 100 and 5
        The numbers of rows and columns.
    signal : float, default 1.0
        The SD of the part of y that X explains. 0 makes X useless.
    rng : int, Generator or None, default 0
        The seed.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.make_linear(100, 20).irreducible_error
    1.0
    """
    rng = _generator(n, rng)

    def true_mean(X: np.ndarray) -> np.ndarray:
        return signal * np.sum(X, axis=1) / np.sqrt(p)

    X = rng.standard_normal((n, p))
    return Simulation(X, true_mean(X) + rng.standard_normal(n), true_mean, 1.0, lambda: _normal(p))


def make_logistic(n: int = 100, p: int = 5, *, signal: float = 2.0, rng: Any = 0) -> Simulation:
    """Simulate classes 0 and 1 with log-odds signal · (x₁ + ... + xₚ)/√p and standard normal x.

    Parameters
    ----------
    n, p : int, default 100 and 5
        The numbers of rows and columns.
    signal : float, default 2.0
        The SD of the log-odds. 0 makes the labels coin tosses.
    rng : int, Generator or None, default 0
        The seed.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.make_logistic(signal=0).irreducible_error
    0.5
    """
    rng = _generator(n, rng)

    def true_mean(X: np.ndarray) -> np.ndarray:
        return expit(signal * np.sum(X, axis=1) / np.sqrt(p))

    X = rng.standard_normal((n, p))
    y = (rng.random(n) < true_mean(X)).astype(int)
    return Simulation(X, y, true_mean, None, lambda: _normal(p))


def make_two_classes(
    n: int = 200, *, noise: float = 0.5, positive_share: float = 0.5, rng: Any = 0
) -> Simulation:
    """Simulate class 1 where x₁ + x₂ + noise passes a threshold, with standard normal x.

    Parameters
    ----------
    n : int, default 200
        The number of rows.
    noise : float, default 0.5
        The SD of the normal noise, above 0.
    positive_share : float, default 0.5
        The share of class 1 in the population, which sets the threshold: 0 for a half.
    rng : int, Generator or None, default 0
        The seed.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> import islr_resample as rs
    >>> round(rs.datasets.make_two_classes().irreducible_error, 3)
    0.108
    """
    rng = _generator(n, rng)
    if not (0 < positive_share < 1 and noise > 0):
        raise ValueError("positive_share must lie between 0 and 1, and noise must be above 0.")
    threshold = np.sqrt(2 + noise**2) * ndtri(1 - positive_share)

    def true_mean(X: np.ndarray) -> np.ndarray:
        return ndtr((np.sum(X, axis=1) - threshold) / noise)

    X = rng.standard_normal((n, 2))
    y = (X.sum(axis=1) + rng.normal(0, noise, n) > threshold).astype(int)
    return Simulation(X, y, true_mean, None, lambda: _normal(2))


def make_returns(n: int = 100, *, rng: Any = 0) -> pd.DataFrame:
    """Simulate the returns of two assets, with variances 1 and 1.25 and covariance 0.5.

    Parameters
    ----------
    n : int, default 100
        The number of rows.
    rng : int, Generator or None, default 0
        The seed.

    Returns
    -------
    DataFrame
        Columns ``X`` and ``Y``. ``attrs["alpha"]`` is the share to put in X for the least
        variance in the population.

    Examples
    --------
    >>> import islr_resample as rs
    >>> rs.datasets.make_returns().attrs["alpha"]
    0.6
    """
    var_x, var_y, cov = 1.0, 1.25, 0.5
    covariance = [[var_x, cov], [cov, var_y]]
    draws = _generator(n, rng).multivariate_normal([0, 0], covariance, n, method="cholesky")
    returns = pd.DataFrame(draws, columns=["X", "Y"])
    returns.attrs["alpha"] = (var_y - cov) / (var_x + var_y - 2 * cov)
    return returns


def _generator(n: int, rng: Any) -> np.random.Generator:
    check_count("n", n, 1)
    return np.random.default_rng(rng)


@cache
def _uniform() -> tuple[np.ndarray, np.ndarray]:
    """Return points and weights for averaging over U(-3, 3), fine enough for a tree's steps."""
    nodes, weights = np.polynomial.legendre.leggauss(16)
    centres = np.linspace(-3, 3, 65)[1::2]
    return (centres[:, None] + nodes * 3 / 32).reshape(-1, 1), np.tile(weights / 64, 32)


@cache
def _normal(p: int) -> tuple[np.ndarray, np.ndarray]:
    """Return points and weights for averaging over a standard normal: a Sobol sequence."""
    from scipy.stats import qmc

    points = ndtri(qmc.Sobol(p, rng=0).random(N_POPULATION_POINTS) + 2.0**-31)
    return points, np.full(N_POPULATION_POINTS, 1 / N_POPULATION_POINTS)
