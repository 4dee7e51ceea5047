"""Losses: one number for each held-out row, where smaller is better.

Every loss takes the true responses, a model's outputs for the same rows, and the sorted classes,
which are None for a regression.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import check_choice


class Outputs(NamedTuple):
    """What a model says about some rows. Outputs that no loss or scorer needs are None.

    `probabilities` has a column for each class. `decisions` are the values of
    ``decision_function``, for two classes.
    """

    predictions: np.ndarray
    probabilities: Any = None
    decisions: Any = None

    def take(self, rows: slice | np.ndarray) -> "Outputs":
        """Return the outputs for some of the rows."""
        return Outputs._make(None if values is None else values[rows] for values in self)


Loss = Callable[[np.ndarray, Outputs, Any], np.ndarray]
LossLike = str | Callable[[np.ndarray, np.ndarray], ArrayLike] | None


def squared_error(y: np.ndarray, outputs: Outputs, classes: Any = None) -> np.ndarray:
    """Return (y - prediction)²."""
    return np.subtract(y, outputs.predictions, dtype=float) ** 2


def absolute_error(y: np.ndarray, outputs: Outputs, classes: Any) -> np.ndarray:
    """Return |y - prediction|."""
    return np.abs(np.subtract(y, outputs.predictions, dtype=float))


def misclassification(y: np.ndarray, outputs: Outputs, classes: Any) -> np.ndarray:
    """Return 1 for a wrong class and 0 for the right one."""
    is_wrong = y != outputs.predictions
    if unknown := set(outputs.predictions[is_wrong].tolist()).difference(classes.tolist()):
        raise ValueError(
            f"The classifier predicts {min(unknown, key=str)!r}, which is not a class of y. Its "
            "predict must return classes; probabilities belong in predict_proba. To count such "
            "predictions as errors, pass loss=lambda y, predicted: y != predicted."
        )
    return is_wrong.astype(float)


def log_loss(y: np.ndarray, outputs: Outputs, classes: Any) -> np.ndarray:
    """Return -log of the probability given to the true class, kept finite as in scikit-learn."""
    return -np.log(np.maximum(outputs.probabilities[y[:, None] == classes], np.finfo(float).eps))


def brier(y: np.ndarray, outputs: Outputs, classes: Any) -> np.ndarray:
    """Return the squared error of the probabilities: of one class if there are two, else of all."""
    squares = ((y[:, None] == classes) - outputs.probabilities) ** 2
    return squares[:, 1] if len(classes) == 2 else squares.sum(axis=1)


OF_NUMBERS = (squared_error, absolute_error)
OF_PROBABILITIES = (log_loss, brier)
LOSSES = {loss.__name__: loss for loss in (*OF_NUMBERS, misclassification, *OF_PROBABILITIES)}


def make_loss(loss: LossLike, classes: np.ndarray | None) -> tuple[str, Loss]:
    """Return the name and the function of the loss that the user asked for."""
    advice = (
        " A scorer, such as 'roc_auc', judges a whole fold: give it to cross_validate(scoring=)."
    )
    if hasattr(loss, "_score_func"):  # It came from scikit-learn's make_scorer.
        raise TypeError(f"loss cannot be a scorer.{advice}")
    if callable(loss):
        return getattr(loss, "__name__", "loss").strip("<>"), partial(_call_users_loss, loss)
    if loss is None:
        loss = "squared_error" if classes is None else "misclassification"
    check_choice("loss", loss, LOSSES, advice)
    if classes is None and LOSSES[loss] not in OF_NUMBERS:
        raise ValueError(f"loss={loss!r} needs a classifier. For a regressor, try 'squared_error'.")
    if classes is not None and LOSSES[loss] in OF_NUMBERS and classes.dtype.kind not in "biuf":
        raise ValueError(f"loss={loss!r} needs numbers in y. For labels, try 'brier'.")
    return loss, LOSSES[loss]


def _call_users_loss(loss: Callable, y: np.ndarray, outputs: Outputs, classes: Any) -> np.ndarray:
    losses = np.asarray(loss(y.copy(), outputs.predictions.copy()), dtype=float)
    if losses.shape != y.shape:
        raise ValueError(
            f"loss(y_true, y_pred) must return one loss per row, of shape {y.shape}, not "
            f"{losses.shape}. For a whole fold, use cross_validate(scoring=make_scorer(metric))."
        )
    return losses


def loss_label(loss: str) -> str:
    """Return an axis label for the mean of a loss."""
    special = {"misclassification": "Error rate", "brier": "Brier score", "lambda": "Mean loss"}
    return special.get(loss, f"Mean {loss.replace('_', ' ')}")


def join_outputs(parts: Sequence[Outputs]) -> Outputs:
    """Put outputs end to end, keeping the kinds of output that every part has."""
    if len(parts) == 1:
        return parts[0]  # Spare the copy.
    kinds = zip(*parts, strict=True)  # All the predictions, then all the probabilities, and so on.
    return Outputs._make(None if any(a is None for a in k) else np.concatenate(k) for k in kinds)


def fold_means(values: np.ndarray, weights: np.ndarray | None, bounds: np.ndarray) -> np.ndarray:
    """Return the mean in each fold, where fold j holds ``values[bounds[j]:bounds[j + 1]]``."""
    if weights is None:
        return np.add.reduceat(values, bounds[:-1], axis=-1) / (bounds[1:] - bounds[:-1])
    return fold_means(values * weights, None, bounds) / fold_means(weights, None, bounds)
