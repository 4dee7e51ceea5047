"""What every shortcut works with: one split's data going in, and an `Answer` coming out."""

import pickle
from collections.abc import Hashable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from ...checks import is_pandas
from ..estimators import fit_copy, predict_outputs
from ..inner_folds import clone_with_inner_folds
from ..inputs import Data, Features
from ..losses import Outputs


class Answer(NamedTuple):
    """One estimator's outputs for the tested rows, and the name of the shortcut that found them.

    `unsure` lists the positions of outputs that rounding or a tie could have changed. The splits
    that hold those are fitted in the ordinary way.
    """

    method: str
    outputs: Outputs
    unsure: Any = ()


class Fold(NamedTuple):
    """One split, after any earlier steps of a Pipeline.

    Estimators only ever get copies of these rows, since some overwrite what they are given.
    """

    data: Data
    train: np.ndarray
    test: np.ndarray
    X_train: Features
    y_train: np.ndarray
    X_test: Features

    def copy_of_test(self) -> Features:
        """Return the test rows."""
        return deepcopy(self.X_test)

    def after(self, step: BaseEstimator) -> "Fold":
        """Fit a step to the training rows alone, as a Pipeline does, and transform both sides."""
        step = clone_with_inner_folds(step, self.data, self.train)
        X, y = deepcopy(self.X_train), self.y_train.copy()
        X = step.fit_transform(X, y)
        return self._replace(X_train=X, y_train=y, X_test=step.transform(self.copy_of_test()))

    def fit(self, estimator: BaseEstimator) -> BaseEstimator:
        """Return a copy of the estimator, fitted to the training rows."""
        X, y = deepcopy(self.X_train), self.y_train.copy()
        return fit_copy(estimator, X, y, self.data, self.train)

    def predict(self, model: BaseEstimator) -> Outputs:
        """Return a fitted model's outputs for the test rows."""
        return predict_outputs(model, self.copy_of_test, self.data)


def as_numbers(X: Features) -> np.ndarray | None:
    """Return X as the dense matrix that scikit-learn would fit, or None if it is not one."""
    if is_pandas(X) and X.ndim == 2:
        dtypes = [getattr(dtype, "numpy_dtype", dtype) for dtype in set(X.dtypes)]
        if not dtypes or not all(isinstance(d, np.dtype) and d.kind in "biuf" for d in dtypes):
            return None
        X = X.to_numpy(np.float32 if np.result_type(*dtypes) == np.float32 else np.float64)
    elif hasattr(X, "columns"):
        X = np.asarray(X)
    if not isinstance(X, np.ndarray) or X.ndim != 2 or X.size == 0 or X.dtype.kind not in "biuf":
        return None
    return X if X.dtype == np.float32 else X.astype(np.float64, copy=False)


def fingerprint(value: object) -> Hashable:
    """Return a key that is equal only for objects with the same contents."""
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return id(value)  # It holds a lambda, say. Then it counts as equal only to itself.
