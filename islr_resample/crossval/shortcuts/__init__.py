"""Faster ways to the held-out predictions that the loop in cross_validate.py would make.

`take_shortcuts` is the only way in. It tries two things, and leaves all else to the loop:

1. Solve every split at once, as the leverage formula does for leave-one-out.
2. Go split by split, and do only once the work that several candidates have in common.

Both see through Pipelines, and treat a bare estimator as a Pipeline of one step. A new shortcut is
one entry in `SHORTCUTS`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer, PolynomialFeatures

from ...checks import is_pandas
from ...parallel import count_workers, run_tasks
from ..estimators import Fit, clone_with_folds, fit_context, fit_copy, predict_outputs, rank_warning
from ..inputs import Data, Features
from ..splits import Splits
from . import linear, sizes


class Shortcut(NamedTuple):
    """How to solve a family: estimators that differ only in one setting, such as a penalty.

    ``family_of(estimator)`` is equal for the members of a family, and None for an estimator that
    the shortcut does not cover. ``solve(family, X, data, splits)`` yields a `Fit` for each member,
    or nothing if the matrix X or the splits do not suit it.
    """

    family_of: Callable[[BaseEstimator], Hashable]
    solve: Callable[..., Iterable[Fit]]


# By exact type, since a subclass may fit differently.
SHORTCUTS: dict[type, Shortcut] = {
    **dict.fromkeys(linear.MODELS, Shortcut(linear.family_of, linear.solve)),
    **dict.fromkeys(sizes.NEIGHBORS, Shortcut(sizes.neighbors_family, sizes.neighbors)),
    RidgeCV: Shortcut(linear.ridge_cv_family, linear.ridge_cv),
}


class Candidate(NamedTuple):
    """One of the estimators, taken apart into its Pipeline's steps."""

    position: int  # In the list of estimators.
    steps: list[BaseEstimator]  # All but the last. A bare estimator has none.
    step_ids: tuple[Hashable, ...]  # Equal for steps with the same settings, which can be shared.
    last: BaseEstimator
    family_id: Hashable  # Equal within a family. None if the last step has no shortcut.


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

    def after(self, step: BaseEstimator) -> "Fold":
        """Fit a step to the training rows alone, as a Pipeline does, and transform both sides."""
        step = clone_with_folds(step, self.data, self.train)
        X, y = deepcopy(self.X_train), self.y_train.copy()
        X = step.fit_transform(X, y)
        return self._replace(X_train=X, y_train=y, X_test=step.transform(deepcopy(self.X_test)))

    def fit(self, estimator: BaseEstimator) -> BaseEstimator:
        """Return a copy of the estimator, fitted to the training rows."""
        X, y = deepcopy(self.X_train), self.y_train.copy()
        return fit_copy(estimator, X, y, self.data, self.train)

    def as_one_split(self) -> tuple[np.ndarray, Data, Splits] | None:
        """Return the training rows and then the test rows as one matrix, if they are numbers."""
        X_train, X_test = _as_numbers(self.X_train), _as_numbers(self.X_test)
        if X_train is None or X_test is None or X_train.dtype != X_test.dtype:
            return None
        X, rows = np.concatenate([X_train, X_test]), np.append(self.train, self.test)
        data = replace(self.data.subset(rows, X), y=np.append(self.y_train, self.data.y[self.test]))
        return X, data, Splits.from_tests(len(X), [np.arange(len(X_train), len(X))])


def take_shortcuts(
    estimators: Sequence[BaseEstimator], data: Data, splits: Splits, n_jobs: int | None
) -> Iterator[tuple[int, range, Fit]]:
    """Yield an estimator's position, a range of splits, and its predictions for them end to end."""
    if data.is_pairwise or any(score.needs_model for score in data.scores.values()):
        return
    candidates = [_take_apart(*numbered) for numbered in enumerate(estimators)]
    unsolved, every_split = [], range(len(splits))
    # First, try to solve all the splits at once, for each family that has the same earlier steps.
    for family in _group(candidates, lambda c: (c.step_ids, c.family_id)):
        fits = _solve_all_splits(family, data, splits)
        unsolved += [] if fits else family  # A shortcut solves the whole family, or none of it.
        for candidate, fit in zip(family, fits, strict=False):
            if len(fit.unsure) == 0:
                yield candidate.position, every_split, fit
                continue
            # Splits with an unsure prediction must be refitted. Yield the ranges between them.
            refits = np.unique(splits.bounds.searchsorted(fit.unsure, side="right") - 1).tolist()
            for run in filter(None, map(range, [0, *np.add(refits, 1)], [*refits, len(splits)])):
                rows = slice(splits.bounds[run.start], splits.bounds[run.stop])
                yield candidate.position, run, Fit(fit.outputs.take(rows), fit.method)

    # Second, go split by split. One worker then fits all the candidates on a split, which leaves
    # workers idle if they outnumber the splits. In that case keep only the candidates whose last
    # step has a shortcut, since that saves more than the idle workers lose.
    unsolved = [c for c in unsolved if c.family_id or count_workers(n_jobs) <= len(splits)]
    # Candidates have work in common if they begin with the same step, or are of one family. A lone
    # estimator with no shortcut has none, so nothing happens here and it is left to the loop.
    groups = _group(unsolved, lambda c: c.step_ids[:1] or c.family_id or c.position)
    if sharing := [c for group in groups for c in group if len(group) > 1 or _gains_alone(c, data)]:
        work = partial(_solve_one_split, sharing, data, get_config())
        tasks = enumerate(map(splits.pair, every_split))
        done = run_tasks(work, tasks, total=len(splits), n_jobs=n_jobs, unit="split")
        for split, found in enumerate(done):
            yield from ((i, range(split, split + 1), fit) for i, fit in found)


def _take_apart(position: int, model: BaseEstimator) -> Candidate:
    steps: list[BaseEstimator] = []
    while type(model) is Pipeline:
        steps += [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
        model = model.steps[-1][1]
    shortcut = SHORTCUTS.get(type(model))
    key = shortcut.family_of(model) if shortcut else sizes.ensemble_family(model)
    family_id = None if key is None else (type(model).__name__, key)
    return Candidate(position, steps, tuple(map(sizes.fingerprint, steps)), model, family_id)


def _group(candidates: list[Candidate], key: Callable) -> Iterable[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[key(candidate)].append(candidate)
    return groups.values()


def _gains_alone(candidate: Candidate, data: Data) -> bool:
    """Tell whether it pays to go split by split for a candidate that shares nothing."""
    # Without a shortcut there is no gain. RidgeCV gains only with groups or times, where its own
    # leave-one-out formula would leak and it would otherwise need a grid search.
    if not candidate.family_id or type(candidate.last) is RidgeCV:
        return bool(candidate.family_id) and data.has_related_rows
    # With many columns, one ordinary ridge fit is quicker than the shortcut's care for rounding.
    return bool(candidate.steps) and (type(candidate.last) is not Ridge or data.X.shape[-1] <= 30)


def _learns_nothing(step: BaseEstimator) -> bool:
    """Tell whether a step's output for a row depends on that row alone."""
    if type(step) is FunctionTransformer:
        # Any other function may look across rows, as ``lambda X: X - X.mean(axis=0)`` does.
        is_elementwise = isinstance(step.func, np.ufunc) and step.func.signature is None
        return (step.func is None or is_elementwise) and not step.kw_args
    if type(step) is Pipeline:
        return all(_learns_nothing(part) for _, part in step.steps)
    if type(step) is ColumnTransformer:
        parts = [*step.transformers, ("remainder", step.remainder, None)]
        return all(_learns_nothing(part) and not callable(columns) for _, part, columns in parts)
    return type(step) in (PolynomialFeatures, Normalizer, Binarizer, str, type(None))


def _solve_all_splits(family: list[Candidate], data: Data, splits: Splits) -> list[Fit]:
    """Run steps that learn nothing on all the rows, which cannot leak, and then the shortcut."""
    first, X = family[0], data.X
    shortcut = SHORTCUTS.get(type(first.last)) if first.family_id else None
    if not shortcut or not all(map(_learns_nothing, first.steps)):
        return []
    try:
        for step in first.steps:
            X = clone(step).fit_transform(deepcopy(X))
    except Exception:
        return []  # The loop will meet the same error, and name the fold.
    X = _as_numbers(X)
    return [] if X is None else list(shortcut.solve([c.last for c in family], X, data, splits))


def _solve_one_split(candidates: list[Candidate], data: Data, config: dict, task: tuple) -> list:
    """Return the position and the `Fit` of each candidate solved."""
    split, (train, test) = task
    fold = Fold(data, train, test, data.take(train, train), data.y[train], data.take(test, train))
    found: list[tuple[int, Fit]] = []
    # After an error, keep what was found. The loop will meet the error, and name the candidate.
    with suppress(Exception), fit_context("a shortcut", config, check_parameters=split == 0):
        found.extend(_share_steps(candidates, fold, 0))
    return found


def _share_steps(candidates: list[Candidate], fold: Fold, depth: int) -> Iterator[tuple]:
    """Fit each distinct step at this depth once, and go on with the candidates that share it.

    A random step is shared too, so its candidates are compared on the same random draws.
    """
    for group in _group(candidates, lambda c: c.step_ids[depth : depth + 1] or c.family_id):
        if depth == len(group[0].steps):
            yield from _solve_last_steps(group, fold)
        else:
            yield from _share_steps(group, fold.after(group[0].steps[depth]), depth + 1)


def _solve_last_steps(family: list[Candidate], fold: Fold) -> Iterator[tuple[int, Fit]]:
    """Use the family's shortcut. Where it has no sure answer, fit to the transformed rows."""
    models, fits = [candidate.last for candidate in family], []

    def predict(model: BaseEstimator, method: str) -> Fit:
        return Fit(predict_outputs(model, lambda: deepcopy(fold.X_test), fold.data), method)

    if family[0].family_id and type(models[0]) in sizes.ENSEMBLES:
        fits = [predict(model, "stages") for model in sizes.cut_ensembles(models, fold.fit)]
    elif family[0].family_id and (one_split := fold.as_one_split()):
        fits = list(SHORTCUTS[type(models[0])].solve(models, *one_split))
    for candidate, fit in zip_longest(family, fits):
        if fit and len(fit.unsure) == 0:
            yield candidate.position, fit
        elif candidate.steps:
            model = fold.fit(candidate.last)
            if not rank_warning(model, lambda: fold.X_train):  # That is for the loop to report.
                yield candidate.position, predict(model, "shared")


def _as_numbers(X: Features) -> np.ndarray | None:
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
