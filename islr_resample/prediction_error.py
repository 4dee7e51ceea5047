"""Prediction error by the bootstrap, after Efron and Tibshirani (1997)."""

from dataclasses import dataclass, replace
from itertools import tee

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from .checks import check_count
from .crossval.cross_validate import Job, run_jobs
from .crossval.inputs import Data, Features, check_inputs
from .crossval.measures import LossLike, Outputs, loss_label, squared_error
from .crossval.splits import refuse_dates
from .crossval.splitters import Seed
from .display import Axes, get_axes

ESTIMATES = ("apparent", "naive", "out_of_bag", "point632", "point632_plus")
MAX_RESAMPLES = 1_000_000
# To pair every y with every prediction takes n² steps, so beyond this many, quantiles stand for y.
MAX_DISTINCT_RESPONSES = 2000


@dataclass(frozen=True, repr=False)
class BootstrapError:
    """Five estimates of one estimator's error.

    Attributes
    ----------
    apparent : float
        The training error of the fit to all rows. Optimistic.
    naive : float
        The error of the bootstrap fits on all the original rows, most of which they saw.
    out_of_bag : float
        Each row's mean loss under the fits that did not see it, averaged over rows. Pessimistic.
    no_information : float
        The error if predictors and responses were unrelated, which `point632_plus` needs.

    Examples
    --------
    >>> import islr_resample as rs
    >>> errors = rs.BootstrapError(apparent=0, naive=0.184, out_of_bag=0.5, no_information=0.5)
    >>> round(errors.point632, 3), round(errors.point632_plus, 3)
    (0.316, 0.5)
    """

    apparent: float
    naive: float
    out_of_bag: float
    no_information: float
    loss: str = "loss"

    @property
    def point632(self) -> float:
        """The .632 estimate: a fixed blend of the apparent and out-of-bag errors."""
        return 0.368 * self.apparent + 0.632 * self.out_of_bag

    @property
    def point632_plus(self) -> float:
        """The .632+ estimate, which trusts the apparent error less the more the model overfits."""
        gap = min(self.out_of_bag, self.no_information) - self.apparent
        overfitting = gap / (self.no_information - self.apparent) if gap > 0 else 0
        return self.point632 + gap * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)

    def to_frame(self) -> pd.DataFrame:
        """Return a table with a row for each estimate."""
        errors = [getattr(self, name) for name in ESTIMATES]
        return pd.DataFrame({"error": errors}, index=pd.Index(ESTIMATES, name="estimate"))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the five estimates as bars, and return the axes."""
        ax = get_axes(ax)
        ax.barh(["Apparent", "Naive", "Out of bag", ".632", ".632+"], self.to_frame()["error"])
        ax.set(xlabel=loss_label(self.loss), ylabel="Estimate", ylim=(len(ESTIMATES) - 0.5, -0.5))
        return ax

    def __repr__(self) -> str:
        errors = ", ".join(f"{name}={getattr(self, name):.4g}" for name in ESTIMATES)
        return f"BootstrapError({self.loss}: {errors})"


def bootstrap_error(
    estimator: BaseEstimator,
    X: Features,
    y: ArrayLike,
    *,
    n_resamples: int = 200,
    groups: ArrayLike | None = None,
    loss: LossLike = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> BootstrapError:
    """Estimate prediction error by fitting to bootstrap resamples of independent rows or groups.

    Parameters
    ----------
    estimator, X, y, loss, n_jobs
        As in `cross_validate`.
    n_resamples : int, default 200
        The number of fits. Each draws ``rng.integers(n, size=n)``.
    groups : array-like of shape (n,), optional
        Draw whole groups in place of rows, so that a row is out of bag only if its group is.
    rng : int, Generator or None, optional
        The seed.

    Returns
    -------
    BootstrapError

    Notes
    -----
    The formulas are from Efron and Tibshirani, "Improvements on cross-validation: the .632+
    bootstrap method" (1997). A row that is in every resample has no out-of-bag loss and is left
    out of that mean. For a loss other than squared error and over 2,000 distinct values of y,
    the no-information error uses 2,000 quantiles of y. An estimator that tunes itself, such as
    ``RidgeCV`` or a search, gets inner folds that keep the copies of a row together.

    Examples
    --------
    >>> import islr_resample as rs
    >>> data = rs.datasets.make_quadratic(100)
    >>> errors = rs.bootstrap_error(rs.PolynomialRegression(2), data.X, data.y, rng=0)
    >>> errors.apparent < errors.point632 < errors.out_of_bag
    True
    """
    check_count("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    refuse_dates("bootstrap_error", X, y, groups)
    data = check_inputs([estimator], X, y, groups, None, None, loss, None)
    n, rng = len(data.y), np.random.default_rng(rng)
    rows = np.arange(n)
    (full_fit,) = run_jobs([Job(estimator, rows, rows, "the fit to all rows")], 1, data, n_jobs=1)
    apparent = data.mean_loss(rows, data.y, full_fit.outputs)[0]

    def draw(number: int) -> Job:
        """Train on rows (or groups) drawn with replacement, and test on all the original rows."""
        n_units = n if data.groups is None else data.groups.max() + 1
        drawn = rng.integers(n_units, size=n_units)
        if data.groups is not None:
            drawn = np.repeat(rows, np.bincount(drawn, minlength=n_units)[data.groups])
        place = f"resample {number + 1} of {n_resamples}"
        return Job(estimator, drawn, rows, place, is_first_fit=False)

    naive, loss_when_out, times_out = 0.0, np.zeros(n), np.zeros(n)
    to_run, jobs = tee(map(draw, range(n_resamples)))
    fits = run_jobs(to_run, n_resamples, replace(data, has_copies=True), n_jobs)
    for fit, job in zip(fits, jobs, strict=True):
        mean, losses = data.mean_loss(rows, data.y, fit.outputs)
        is_out = np.bincount(job.train, minlength=n) == 0
        naive += mean / n_resamples
        loss_when_out += is_out * (squared_error(data.y, fit.outputs) if losses is None else losses)
        times_out += is_out
    if not times_out.any():
        raise ValueError("No row was left out of any resample. Raise n_resamples.")
    out_of_bag = float(np.mean(loss_when_out[times_out > 0] / times_out[times_out > 0]))
    no_information = _no_information_error(data, full_fit.outputs)
    return BootstrapError(apparent, naive, out_of_bag, no_information, data.loss_name)


def _no_information_error(data: Data, outputs: Outputs) -> float:
    """Return the mean loss over every pairing of a response with a prediction."""
    y, predictions = data.y, outputs.predictions
    if data.loss is squared_error:
        return float(y.var() + predictions.var() + (y.mean() - predictions.mean()) ** 2)
    values, counts = np.unique(y, return_counts=True)
    if len(values) > MAX_DISTINCT_RESPONSES and y.dtype.kind == "f":
        levels = (np.arange(MAX_DISTINCT_RESPONSES) + 0.5) / MAX_DISTINCT_RESPONSES
        values, counts = np.quantile(y, levels), np.ones(MAX_DISTINCT_RESPONSES, dtype=int)
    means = [data.loss(np.full_like(y, value), outputs, data.classes).mean() for value in values]
    return float(np.average(means, weights=counts))
