"""Check what the user passed, and hold it in one object, `Data`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .. import checks
from ..polynomial import PolynomialRegression
from . import measures
from .measures import Loss, LossLike, Outputs, Score, Scoring

# An array, a table, a sparse matrix or a list of documents: whatever the estimator accepts.
Features: TypeAlias = Any


@dataclass(frozen=True)
class Data:
    """The checked data, with the loss and the scorers that judge a model on them."""

    X: Features
    y: np.ndarray
    classes: Any  # Sorted. None for a regression.
    is_pairwise: bool  # Whether X is a precomputed kernel or distance matrix.
    loss_name: str
    loss: Loss
    scores: dict[str, Score]
    by: str  # What ranks candidates: the name of a scorer, or "error" for the loss.
    weights: np.ndarray | None
    groups: np.ndarray | None  # Each row's group, as a number from 0.
    times: np.ndarray | None  # Each row's time, as a number from 0.
    times_were_found: bool = False  # True if we found them in the data, and not in `times=`.
    gap: int = 0  # The number of times that inner folds leave between training and test rows.
    has_copies: bool = False  # Whether training sets are bootstrap resamples, which repeat rows.
    positions: np.ndarray | None = None  # In a subset, where its rows stand in the user's data.

    @property
    def has_related_rows(self) -> bool:
        """Whether it would leak to split the rows at random."""
        return self.groups is not None or self.times is not None or self.has_copies

    @cached_property
    def needed_methods(self) -> dict[str, list[str]]:
        """Name each loss or scorer that needs more than ``predict``, with the methods it accepts.

        For example, ``{"loss='brier'": ["predict_proba"]}``. By default it is empty.
        """
        needs = {f"scoring={name!r}": score.methods for name, score in self.scores.items()}
        if self.loss in measures.OF_PROBABILITIES:
            needs[f"loss={self.loss_name!r}"] = ["predict_proba"]
        return {name: accepted for name, accepted in needs.items() if set(accepted) - {"predict"}}

    def take(self, rows: np.ndarray, train: np.ndarray) -> Features:
        """Copy some `rows` of X.

        `train` matters only for a precomputed kernel, which has a column for each row of the data.
        A model may see only the columns of its training rows.
        """
        return self.X[np.ix_(rows, train)] if self.is_pairwise else take_rows(self.X, rows)

    def weights_of(self, rows: np.ndarray) -> np.ndarray | None:
        """Return the rows' weights, if there are any."""
        return None if self.weights is None else self.weights[rows]

    def mean_loss(self, rows: np.ndarray, truth: np.ndarray, outputs: Outputs) -> tuple[float, Any]:
        """Return the mean loss over some rows, and an array of their losses or None.

        Unweighted squared errors are not listed, because a dot product gives their mean at once.
        With many candidates, listing them would take longer than a shortcut takes to predict.
        """
        if self.loss is measures.squared_error and self.weights is None:
            residuals = np.subtract(truth, outputs.predictions, dtype=float)
            if math.isfinite(mean := float(residuals.dot(residuals)) / len(truth)):
                return mean, None
        if self.classes is None and (is_nan := pd.isna(outputs.predictions)).any():
            raise ValueError(
                f"The model has no prediction for {self.name_rows(rows[is_nan])}. Least squares "
                "has none for a row unlike any in training, as with a rare dummy level or more "
                "terms than distinct rows. Merge rare levels, lower the degree, or use Ridge."
            )
        losses = self.loss(truth, outputs, self.classes)
        if not math.isfinite(mean := float(np.average(losses, weights=self.weights_of(rows)))):
            raise ValueError(
                f"The loss is NaN or infinite for {self.name_rows(rows[~np.isfinite(losses)])}. "
                "Check the estimator's predictions there, and the loss function."
            )
        return mean, losses

    def name_rows(self, rows: np.ndarray) -> str:
        """Name rows for a message, by their positions in the user's data."""
        return checks.name_rows(np.unique(rows if self.positions is None else self.positions[rows]))

    def subset(self, rows: np.ndarray, X: Features = None) -> Self:
        """Return a copy that holds only some of the rows, with this X for them if it is given."""
        by_row = {"y": self.y, "weights": self.weights, "groups": self.groups, "times": self.times}
        parts: dict = {name: values[rows] for name, values in by_row.items() if values is not None}
        positions = rows if self.positions is None else self.positions[rows]
        X = self.take(rows, rows) if X is None else X
        return replace(self, X=X, positions=positions, **parts)


def check_inputs(
    estimators: Sequence[BaseEstimator],
    X: Features,
    y: ArrayLike,
    groups: ArrayLike | None,
    times: ArrayLike | None,
    sample_weight: ArrayLike | None,
    loss: LossLike,
    scoring: Scoring,
) -> Data:
    """Check the arguments, refusing anything that would give a silently wrong answer."""
    is_classifier, is_pairwise = check_estimators(estimators)
    by_row = {"y": y, "groups": groups, "times": times, "sample_weight": sample_weight}
    checks.check_same_index({"X": X} | by_row)
    X = _check_features(X, is_pairwise)
    y, classes = _check_target(y, is_classifier)
    weights = None if sample_weight is None else checks.check_weights(sample_weight)
    groups = None if groups is None else checks.label_codes("groups", groups)[1]
    times = None if times is None else time_codes(times)
    for name, values in zip(by_row, (y, groups, times, weights), strict=True):
        if values is not None and len(values) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but {name} has {len(values)}.")
    scores = {} if scoring is None else measures.make_scores(scoring, classes, weights is not None)
    by = next(iter(scores)) if scores and loss is None else "error"
    name, function = measures.make_loss(loss, classes)
    return Data(X, y, classes, is_pairwise, name, function, scores, by, weights, groups, times)


def last_step(model: BaseEstimator) -> BaseEstimator:
    """Return the model that makes the predictions, inside any Pipeline."""
    return last_step(model.steps[-1][1]) if isinstance(model, Pipeline) else model


def check_estimators(estimators: Sequence[BaseEstimator]) -> tuple[bool, bool]:
    """Tell whether the estimators are classifiers, and whether they take a precomputed kernel."""
    if {*map(type, estimators)} <= {Ridge, PolynomialRegression}:
        # We know these two, and asking each of many candidates would outlast their shortcut.
        return False, False
    is_classifier, is_pairwise = set(), False
    for estimator in estimators:
        last = last_step(estimator)
        if isinstance(last, type) and issubclass(last, BaseEstimator):
            raise TypeError(f"Pass an instance, {last.__name__}(), rather than the class.")
        # Look at the class, because a stacking ensemble hides predict until it is fitted.
        if not (hasattr(type(last), "predict") and hasattr(estimator, "__sklearn_tags__")):
            raise TypeError(
                f"Expected a scikit-learn estimator with fit and predict, not {estimator!r:.80}. "
                "Wrap any other model, such as one from statsmodels, in a subclass of "
                "sklearn.base.BaseEstimator. For least squares, use LinearRegression()."
            )
        tags = get_tags(estimator)  # What the estimator declares about itself.
        # A class that lists ClassifierMixin after BaseEstimator is not tagged as a classifier.
        is_classifier.add(tags.estimator_type == "classifier" or isinstance(last, ClassifierMixin))
        is_pairwise |= tags.input_tags.pairwise
    if len(is_classifier) > 1:
        raise ValueError("Classifiers and regressors have different errors. Compare one kind.")
    return is_classifier.pop(), is_pairwise


def _check_features(X: Features, is_pairwise: bool) -> Features:
    """Return X as something with two or more rows that can be taken by position."""
    advice = "A model would read that as a huge number. Turn dates into numbers, and gaps into NaN."
    checks.refuse_rows(checks.missing_dates(X), "X has no date", advice)
    is_list = isinstance(X, list | tuple) and len(X) > 0
    is_ragged = is_list and isinstance(X[0], list | tuple) and len(set(map(len, X))) > 1
    if sparse.issparse(X):
        X = X.tocsr()
    elif is_ragged or (is_list and isinstance(X[0], str | bytes | dict)):
        # Each row is a document, such as a text, for a vectorizer to turn into numbers.
        X = np.fromiter(X, dtype=object, count=len(X))
    elif is_pairwise or not (checks.is_pandas(X) or hasattr(X, "columns")):
        values = np.asarray(checks.gaps_as_nan(X))
        # In rows that mix numbers with text, NumPy would turn the numbers into text too.
        X = np.asarray(X, dtype=object) if is_list and values.dtype.kind in "US" else values
    if len(X.shape) == 0 or X.shape[0] < 2:
        raise ValueError(f"X must have at least 2 rows, not shape {X.shape}.")
    if is_pairwise and X.shape != (X.shape[0],) * 2:
        raise ValueError(f"A precomputed kernel or distance matrix must be square, not {X.shape}.")
    if len(X.shape) > 1:
        return X
    # One column becomes a table, except for documents, which vectorizers expect in one dimension.
    if isinstance(next(iter(X)), str | bytes | dict | list | tuple) and X.dtype.name != "category":
        return X
    return X.to_frame() if checks.is_pandas(X) else X[:, None]


def _check_target(y: ArrayLike, is_classifier: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """Return y as a vector without missing values, and its sorted classes or None."""
    values = np.asarray(checks.gaps_as_nan(y))
    if values.ndim not in (1, 2) or values.size != len(values):
        raise ValueError(f"y must be one column, not of shape {values.shape}. Pass one target.")
    values = values.ravel()
    if is_classifier:
        classes, codes = checks.label_codes("y", y if values.dtype.kind in "US" else values)
        if classes.dtype == object and not isinstance(classes[0], str):
            classes = np.array(classes.tolist())  # Scikit-learn refuses numbers held as objects.
        return classes[codes], classes
    if values.dtype.kind not in "biuf":
        try:
            values = np.where(pd.isna(values), np.nan, values.astype(object)).astype(float)
        except (TypeError, ValueError) as error:
            message = f"A regressor needs numbers in y ({error}). For labels, use a classifier."
            raise ValueError(message) from None
    checks.refuse_rows(~np.isfinite(values), "y is NaN or infinite", "Drop them from X and y.")
    return values.astype(float, copy=False), None


def take_rows(X: Features, rows: np.ndarray) -> Features:
    """Copy rows by position."""
    # NumPy's take is faster than indexing, but first copies all of an array that is not contiguous.
    is_contiguous = isinstance(X, np.ndarray) and X.flags.c_contiguous
    return X.take(rows, axis=0) if is_contiguous or checks.is_pandas(X) else X[rows]


def time_codes(times: Any) -> np.ndarray:
    """Return the rank of each row's time among the distinct times, from 0."""
    if np.ndim(times) != 1:
        raise ValueError("times must hold one date or number for each row, such as table['date'].")
    index = pd.Index(times if hasattr(times, "dtype") else list(times))
    if index.dtype == "category" and not index.ordered:
        index = pd.Index(index.to_numpy())
    if index.inferred_type in ("string", "mixed", "mixed-integer"):
        # Text sorts by its letters, which puts "10" before "9" and April before January.
        try:
            index = pd.to_datetime(index, format="ISO8601", utc=True)
        except ValueError:
            message = "times holds text whose order is unclear. Convert it with pd.to_datetime."
            raise ValueError(message) from None
    checks.refuse_rows(index.isna(), "times, or the time index, has no value", "Drop those rows.")
    return pd.factorize(index, sort=True)[0]


def dates_as_times(dates: checks.Dates) -> np.ndarray:
    """Return each row's time as a number, or ask if the dates may not be the rows' times."""
    if not dates.are_times:
        raise ValueError(
            f"The rows have {dates.source}, but are not in its order. Say which order is time: "
            "pass that column as times=, or times=range(len(y)) for the order of the rows."
        )
    return time_codes(dates.values)
