"""The two ways to judge held-out predictions: losses, and scikit-learn's scorers.

A *loss* gives a number for each row, where smaller is better. Every loss takes the true responses,
a model's outputs for the same rows, and the sorted classes, which are None for a regression.

A *score* gives a number for each fold, where larger is better. It is refused wherever that number
would mislead. A call without ``scoring`` needs only the losses, which come first here.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import signature
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn import metrics

from ..checks import check_choice
from ..metrics import area_under_roc, as_totals, metric_name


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
    advice = " To score whole folds, as 'roc_auc' does, use cross_validate(scoring=)."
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


Scorer = Callable[..., float]
Scoring = str | Scorer | Sequence[str | Scorer] | Mapping[str, str | Scorer] | None

# The methods whose outputs we store, in the order of `Outputs`. The last is for two classes only.
METHODS = ("predict", "predict_proba", "decision_function")
# Scorers that are a constant minus the mean of one of our losses.
FROM_A_LOSS = {
    "accuracy": (1, "misclassification"),
    "neg_mean_squared_error": (0, "squared_error"),
    "neg_mean_absolute_error": (0, "absolute_error"),
    "neg_log_loss": (0, "log_loss"),
    "neg_brier_score": (0, "brier"),
}


class Score:
    """A scorer, and what it needs of the model and of the folds.

    Attributes
    ----------
    known_as : str
        Scikit-learn's name for it, if the user gave it by name.
    methods : list of str
        The model's methods whose outputs it can score, such as ``predict_proba``.
    needs_model : bool
        True if there are none, so that it must be handed the fitted model.
    needs_whole_fold : bool
        False for a mean over rows, which even one row has.
    """

    def __init__(self, name: str, given: str | Scorer, classes: Any, is_weighted: bool) -> None:
        self.known_as = given if isinstance(given, str) else ""
        if self.known_as in LOSSES:
            raise ValueError(f"{given!r} is a loss, not a scorer. Pass loss={given!r}.")
        scorer: Any = metrics.get_scorer(given) if isinstance(given, str) else given
        self.name, self.classes, self.scorer = name, classes, scorer
        try:
            signature(scorer).bind("model", "X", "y")
        except TypeError:
            raise TypeError(
                "scoring takes scorers: names such as 'roc_auc', results of make_scorer(metric), "
                f"or functions of (model, X, y). Wrap a metric in make_scorer; got {given!r:.60}."
            ) from None
        metric = _metric_of(scorer)
        builtin = metric_name(metric)  # Such as "r2_score". It is "" for the user's own metric.
        parameters = signature(getattr(scorer, "_score_func", scorer)).parameters
        options = {key: p.default for key, p in parameters.items()} | getattr(scorer, "_kwargs", {})

        is_binary = classes is not None and len(classes) == 2
        methods = np.atleast_1d(getattr(scorer, "_response_method", ())).tolist()
        self.methods = methods if set(methods) <= set(METHODS if is_binary else METHODS[:2]) else []
        self.needs_model = not self.methods
        is_mean = builtin.startswith(("mean_", "accuracy_score", "zero_one_loss"))
        is_micro_average = options.get("average") == "micro" and methods == ["predict"]
        self.needs_whole_fold = not (is_mean or is_micro_average)
        self.needs_every_class = builtin and not metric.__module__.endswith("_regression")
        self.needs_varying_y = builtin.startswith(("r2_", "explained_variance_", "d2_absolute_"))

        if is_weighted and "sample_weight" not in options and "kwargs" not in options:
            raise ValueError(f"scoring={name!r} does not take sample_weight. Choose another.")
        if self.needs_every_class and classes is None:
            raise ValueError(f"scoring={name!r} needs a classifier. For a regressor, try 'r2'.")
        # With two classes, probabilities and decision values are those of the positive one.
        ranks_one_class = is_binary and self.methods not in ([], ["predict"])
        is_of_one_class = ranks_one_class or options.get("average") == "binary"
        positive = options.get("pos_label") if is_of_one_class else None
        if positive is not None and not (is_binary and positive in classes.tolist()):
            raise ValueError(
                f"scoring={name!r} scores class {positive!r} of two, but y has the classes "
                f"{classes}. Say which class is positive by passing y == that label, or use an "
                "average such as 'f1_macro'."
            )
        self.is_reversed = is_binary and positive == classes[0]  # Usually the second is positive.

    def call(self, model: object, X: object, y: np.ndarray, weights: np.ndarray | None) -> float:
        """Call the scorer on one fold."""
        return self.scorer(model, X, y, **{} if weights is None else {"sample_weight": weights})

    def by_fold(self, y: np.ndarray, outputs: Outputs, weights: Any, bounds: Any) -> np.ndarray:
        """Score stored outputs, of which fold j has those from ``bounds[j]`` to the next bound."""
        if self.known_as in FROM_A_LOSS:
            best, loss = FROM_A_LOSS[self.known_as]
            return best - fold_means(LOSSES[loss](y, outputs, self.classes), weights, bounds)
        # Scikit-learn offers no public way to score outputs without the model.
        metric, options = self.scorer._score_func, self.scorer._kwargs
        predicted, values = self._read(outputs), np.full(len(bounds) - 1, np.nan)
        if totals := as_totals(metric_name(metric), y, predicted, options, undefined=np.nan):
            table, formula = totals
            values[:] = formula(np.array(1), fold_means(table, weights, bounds))
        elif self.known_as in ("roc_auc", "average_precision") and predicted.ndim == 1:
            metric = partial(_ranking_metric, self.known_as)
            y = y == self.classes[0 if self.is_reversed else 1]
        for j in np.flatnonzero(~np.isfinite(values)):  # Wherever no formula has given a value.
            fold = slice(bounds[j], bounds[j + 1])
            weighted = {} if weights is None else {"sample_weight": weights[fold]}
            values[j] = metric(y[fold].copy(), predicted[fold].copy(), **options, **weighted)
        return self.scorer._sign * values

    def _read(self, outputs: Outputs) -> np.ndarray:
        """Return the kind of output that the scorer would ask the model for."""
        stored = dict(zip(METHODS, outputs, strict=True))
        method = next(method for method in self.methods if stored[method] is not None)
        if method == "decision_function" and self.is_reversed:
            return -outputs.decisions
        is_one_column = method == "predict_proba" and len(self.classes) == 2
        return stored[method][:, 0 if self.is_reversed else 1] if is_one_column else stored[method]

    def check_folds(self, y: np.ndarray, tested: np.ndarray, bounds: np.ndarray) -> None:
        """Refuse a score that some fold is too small or too uniform to have."""
        for j, (start, stop) in enumerate(pairwise(bounds) if self.needs_whole_fold else [], 1):
            fold, truth = f"fold {j} of {len(bounds) - 1}", y[tested[start:stop]]
            if len(truth) == 1:
                raise ValueError(
                    f"scoring={self.name!r} has no meaning on one row, and {fold} has one, as "
                    "under leave-one-out. Use loss, which is defined for each row, or k-fold "
                    "(stratified, for a classifier), as an integer cv gives."
                )
            if self.needs_varying_y and (truth == truth[0]).all():
                raise ValueError(
                    f"scoring={self.name!r} is undefined where y is constant, as it is in {fold}. "
                    "Use loss, or fewer folds."
                )
            if self.needs_every_class and (absent := np.setdiff1d(self.classes, truth).tolist()):
                raise ValueError(
                    f"scoring={self.name!r} needs every class in every fold, but {fold} has 0 of "
                    f"the {np.sum(y == absent[0])} rows of class {absent[0]!r}. Use stratified "
                    "folds, no more than the rarest class has rows."
                )


def make_scores(scoring: Scoring, classes: Any, is_weighted: bool) -> dict[str, Score]:
    """Turn the user's `scoring` into scores by name. `classes` is None for a regression."""
    if not isinstance(scoring, Mapping):
        scoring = sorted(scoring) if isinstance(scoring, set) else scoring
        listed: Any = scoring if isinstance(scoring, list | tuple) else [scoring]
        scoring = {_name_of(scorer): scorer for scorer in listed}
        if len(scoring) < len(set(listed)):
            raise ValueError("Two scorers have the same name. Pass a dict: {'name': scorer, ...}.")
    if "error" in scoring:
        raise ValueError("The name 'error' stands for the loss. Give that scorer another name.")
    return {name: Score(name, scorer, classes, is_weighted) for name, scorer in scoring.items()}


def _metric_of(scorer: Any) -> Callable:
    """Return the function inside a scorer, which scikit-learn offers no public way to see."""
    metric = getattr(scorer, "_score_func", scorer)
    return getattr(metric, "func", metric)  # Inside functools.partial.


def _name_of(scorer: object) -> str:
    name = getattr(_metric_of(scorer), "__name__", "score").strip("<>")
    return scorer if isinstance(scorer, str) else "neg_" * (getattr(scorer, "_sign", 1) < 0) + name


def _ranking_metric(name: str, is_positive: Any, scores: Any, sample_weight: Any = 1) -> Any:
    """Return the area under the ROC curve, or the average precision, for two classes."""
    ranks = np.unique(np.asarray_chkfinite(scores), return_inverse=True)[1]
    misses, hits = (np.bincount(ranks, sample_weight * s) for s in (~is_positive, is_positive))
    if name == "roc_auc":
        return area_under_roc(misses, hits)
    # For each score that a positive row has, take the precision among the rows at or above it.
    found, flagged = hits[::-1].cumsum(), (hits + misses)[::-1].cumsum()
    return hits[::-1] @ (found / np.where(flagged > 0, flagged, 1)) / hits.sum()
