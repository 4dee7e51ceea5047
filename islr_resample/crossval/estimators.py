"""Fit a copy of the user's estimator, and read its outputs, inside Pipelines and wrappers too.

The loop calls `fit_context`, `fit_copy` and `predict_outputs`, which come first. The rest sees to
it that a fit is the one the user meant: it gets its weights, any folds that it makes for itself do
not leak, and there is a warning if it dropped a column. For most estimators, on independent rows
without weights, those functions return at once.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import config_context
from sklearn import model_selection as sk
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..least_squares import fit_least_squares, relative_rounding
from ..polynomial import PolynomialRegression
from .inputs import Data, Features, last_step
from .measures import OF_PROBABILITIES, Outputs
from .splits import Splits, make_inner_splits

MSE = "neg_mean_squared_error"
# These hand every row, in order, to the estimators inside them, so our folds still apply there.
PASS_ALL_ROWS = {
    *("Pipeline", "FeatureUnion", "ColumnTransformer", "TransformedTargetRegressor", "RFE"),
    *("SelectFromModel", "VotingClassifier", "VotingRegressor", "OneVsRestClassifier"),
    "FixedThresholdClassifier",
}
# These kinds of cv are replaced where there are groups or times. A float is a share to hold out.
IGNORE_GROUPS_AND_TIMES = (
    *(sk.KFold, sk.StratifiedKFold, sk.RepeatedKFold, sk.RepeatedStratifiedKFold),
    *(sk.ShuffleSplit, sk.StratifiedShuffleSplit, float),
)
# These need a held-out prediction for every row, which forward splits cannot give.
PREDICT_EVERY_ROW = {"StackingClassifier", "StackingRegressor", "CalibratedClassifierCV"}


@contextmanager
def fit_context(place: str, config: dict[str, Any], check_parameters: bool = True) -> Iterator:
    """Surround a fit, so that any error says where it happened, as in "In fold 3 of 10: ...".

    `config` is the user's ``sklearn.get_config()``, which a worker process would otherwise lack.
    """
    skip = config["skip_parameter_validation"] or not check_parameters
    # Metadata routing is scikit-learn's way to hand weights on. `route_weights` does that here.
    overrides = {"skip_parameter_validation": skip, "enable_metadata_routing": False}
    try:
        with config_context(**config | overrides):
            yield
    except Exception as error:
        # Change the message and not the type, which the caller may want to catch.
        if error.args == (str(error),):  # It holds a message and nothing else.
            error.args = (f"In {place}: {error}",)
        else:
            error.add_note(f"In {place}.")
        raise


class Fit(NamedTuple):
    """What we keep of a fitted model. The model itself is thrown away."""

    outputs: Outputs  # Its predictions for the test rows, with probabilities if those are needed.
    method: str = "plain"  # Or the name of the shortcut that found them.
    # From a shortcut: the positions of any outputs that rounding or a tie could have changed.
    unsure: Any = ()
    scores: dict[str, float] = {}  # From scorers that need the model, and not just its outputs.
    warning: str = ""  # To be shown later, since a warning in another process would be lost.


def fit_copy(estimator: BaseEstimator, X: Features, y: Any, data: Data, train: np.ndarray) -> Any:
    """Return a copy of the estimator, fitted to X and y, which are the rows `train` of the data."""
    model = clone_with_folds(estimator, data, train)
    model.fit(X, y, **route_weights(model, data.weights_of(train)))
    return model


def predict_outputs(model: Any, copy_X: Callable, data: Data) -> Outputs:
    """Predict the rows that `copy_X` gives, with any other outputs that a loss or scorer needs."""
    predictions, needs = np.asarray(model.predict(copy_X())), data.needed_methods
    predictions, probabilities, decisions = predictions.reshape(len(predictions)), None, None
    for measure, methods in needs.items():
        if not any(hasattr(model, method) for method in methods):
            raise ValueError(
                f"{measure} needs a classifier with {' or '.join(methods)}. Choose another "
                "measure, or wrap the classifier in CalibratedClassifierCV."
            )
    if "decision_function" in chain(*needs.values()) and hasattr(model, "decision_function"):
        decisions = np.reshape(model.decision_function(copy_X()), len(predictions))
    if needs and hasattr(model, "predict_proba"):
        # A class that the training rows lack gets probability 0.
        probabilities = np.zeros((len(predictions), len(data.classes)))
        probabilities[:, data.classes.searchsorted(model.classes_)] = model.predict_proba(copy_X())
    if isinstance(last := _unwrap(model)[0], PolynomialRegression):
        # Where equally good fits disagree, there is no prediction. `Data.mean_loss` will say so.
        predictions = np.where(last.is_determined(_unwrap(model, copy_X())[1]), predictions, np.nan)
    return Outputs(predictions, probabilities, decisions)


class WeightedPipeline(Pipeline):
    """A Pipeline that takes plain `sample_weight`, the only keyword that a search scores by."""

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """Fit the steps, with the weights on the last."""
        return super().fit(X, y, **{_weight_keyword(Pipeline(self.steps)): sample_weight})


def route_weights(model: BaseEstimator, weights: np.ndarray | None) -> dict[str, np.ndarray]:
    """Prepare a new copy of an estimator for weights, and return them as a keyword for its fit."""
    if weights is None:
        return {}
    search = last_step(model)
    if type(getattr(search, "estimator", None)) is Pipeline and type(search) is not FrozenEstimator:
        search.estimator = WeightedPipeline(**search.estimator.get_params(deep=False))
    return {_weight_keyword(model): weights}


def _weight_keyword(model: BaseEstimator) -> str:
    """Return the keyword by which `fit` takes weights, or refuse if they would be ignored."""
    if isinstance(model, Pipeline):
        keyword = f"{model.steps[-1][0]}__{_weight_keyword(model.steps[-1][1])}"
        return "sample_weight" if isinstance(model, WeightedPipeline) else keyword
    if hasattr(model, "regressor"):  # A TransformedTargetRegressor.
        return "sample_weight" if model.regressor is None else _weight_keyword(model.regressor)
    takes_them = has_fit_parameter(model, "sample_weight")
    if members := getattr(model, "named_estimators", {}).values():  # A vote or a stack.
        takes_them = all(m == "drop" or _weight_keyword(m) == "sample_weight" for m in members)
    if hasattr(model, "cv") and getattr(model, "estimator", None) is not None:
        # A search weights its own scores only from scikit-learn 1.7, which added this method.
        takes_them = takes_them or getattr(model, "_check_scorers_accept_sample_weight", bool)()
        if not takes_them or _weight_keyword(model.estimator) != "sample_weight":
            raise ValueError(
                f"This {type(model).__name__} would ignore sample_weight in its own folds. "
                "To tune with weights, use nested_cv or validation_curve."
            )
    if not takes_them:
        raise ValueError(
            f"{type(model).__name__}.fit does not take sample_weight. Choose an estimator "
            "that does, or leave the weights out."
        )
    return "sample_weight"


def rank_warning(model: BaseEstimator, copy_X: Callable) -> str:
    """Return a warning if a fitted ``LinearRegression`` dropped columns because of rounding."""
    last, _ = _unwrap(model)
    if type(last) is not LinearRegression or getattr(last, "rank_", np.inf) >= last.n_features_in_:
        return ""
    # To drop columns that truly repeat others is harmless, so find the true rank.
    columns = np.asarray(_unwrap(model, copy_X())[1], dtype=float)
    rank = fit_least_squares(columns, np.zeros(len(columns)), relative_rounding(columns)).rank
    message = (
        f"LinearRegression lost rank: it kept {last.rank_} of {rank} independent columns, because "
        "their scales differ too much or they are nearly collinear. This is the error of that "
        "smaller model. Use rs.PolynomialRegression, or standardise first."
    )
    return message if last.rank_ < rank else ""


def _unwrap(model: BaseEstimator, X: Any = None) -> tuple[BaseEstimator, Any]:
    """Return the fitted model that makes the predictions, and X as that model sees it."""
    for name in "regressor_", "best_estimator_":
        if name in vars(model):
            return _unwrap(getattr(model, name), X)
    if not isinstance(model, Pipeline):
        return model, X
    for _, step in model.steps[:-1]:
        X = X if X is None or step in (None, "passthrough") else step.transform(X)
    return _unwrap(model.steps[-1][1], X)


def clone_with_folds(estimator: BaseEstimator, data: Data, train: np.ndarray) -> Any:
    """Return an unfitted copy. If rows are related, each part that has a `cv` gets safe folds.

    Left alone, a search or a RidgeCV splits its rows at random. That would cut groups, train on the
    future, or test a resampled row on its own copy. So we write our own folds into its `cv`.
    """
    model = clone(estimator)
    # With independent rows, which is the usual case, any folds will do and this loop is empty.
    for part, gets_all_rows in list(_walk(model)) if data.has_related_rows else []:
        kind, splits_at_random = type(part).__name__, _splits_at_random(part, data)
        if data.times is not None and kind in PREDICT_EVERY_ROW:
            continue
        # A cv that is text, such as "prefit", asks for no folds.
        takes_folds = not splits_at_random and not isinstance(getattr(part, "cv", ""), str)
        if (takes_folds and not gets_all_rows) or (splits_at_random and data.has_copies):
            cause = "groups" if data.times is None else "times"
            raise ValueError(
                f"The {kind} in this estimator splits the rows itself, where it cannot be told of "
                f"{'copies of a row' if data.has_copies else cause}. Give that part fixed "
                "settings, or tune it with nested_cv."
            )
        if not takes_folds:
            continue
        if isinstance(part, RidgeCV):
            part.scoring = ridge_cv_scoring(part)
        # Split the distinct rows, so that any copies of a row go where it goes.
        distinct = train[np.sort(np.unique(train, return_index=True)[1])]
        splits = inner_splits(part.cv, data, distinct)
        part.cv = [
            tuple(np.flatnonzero(np.isin(train, distinct[rows])) for rows in splits.pair(split))
            for split in range(len(splits))
        ]
    return model


def inner_splits(cv: Any, data: Data, rows: np.ndarray) -> Splits:
    """Split some rows as an estimator's own `cv` asks, unless it would ignore groups or times."""
    if type(cv) in IGNORE_GROUPS_AND_TIMES and not (data.groups is None and data.times is None):
        cv = max(2, getattr(cv, "n_splits", 5))
    subset = replace(data.subset(rows), scores={}, weights=None)
    return make_inner_splits(5 if cv is None else cv, subset)


def ridge_cv_scoring(model: RidgeCV) -> Any:
    """Return what a RidgeCV chooses by: its default is squared error without folds, and R² with."""
    return model.scoring or (MSE if model.cv is None else "r2")


def _walk(value: object, gets_all_rows: bool = True) -> Iterator[tuple[Any, bool]]:
    """Yield each estimator in a value, even in a search's grid, and whether it gets all rows."""
    if isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _walk(item, gets_all_rows)
    elif hasattr(type(value), "get_params") and type(value).__name__ != "FrozenEstimator":
        yield value, gets_all_rows
        yield from _walk(vars(value), gets_all_rows and type(value).__name__ in PASS_ALL_ROWS)


def _splits_at_random(part: BaseEstimator, data: Data) -> bool:
    """Tell whether an estimator sets rows aside at random, and takes no folds from outside."""
    # Histogram boosting stops early by default on large data; other boosting, if given a patience.
    stops = getattr(part, "early_stopping", None)
    if type(part).__name__.startswith("GradientBoosting"):
        stops = part.n_iter_no_change is not None
    stops = stops is True or (stops == "auto" and len(data.y) > 10_000)
    calibrates = getattr(part, "probability", None) is True and data.loss in OF_PROBABILITIES
    return stops or calibrates or type(part).__name__ == "TargetEncoder"
