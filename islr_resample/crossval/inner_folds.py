"""Fit a copy of an estimator, with safe folds for any cross-validation inside its own fit.

Left alone, a search or a RidgeCV splits its rows at random. That would cut groups, train on the
future, or test a resampled row on its own copy. So we write our own folds into its parameter `cv`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import model_selection as sk
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import RidgeCV

from .inputs import Data
from .measures import OF_PROBABILITIES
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


def clone_with_inner_folds(estimator: BaseEstimator, data: Data, train: np.ndarray) -> Any:
    """Return an unfitted copy. If rows are related, each part that has a `cv` gets safe folds."""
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
