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
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer, PolynomialFeatures
from sklearn.utils import check_random_state

from ...parallel import count_workers, run_tasks
from ...polynomial import PolynomialRegression
from ..estimators import fit_context, rank_warning
from ..inputs import Data
from ..losses import Outputs
from ..splits import Splits
from . import linear, sizes
from .fold import Answer, Fold, as_numbers, fingerprint


class Shortcut(NamedTuple):
    """How to solve a family: estimators that differ only in one setting, such as a penalty.

    ``family_of(estimator)`` is equal for the members of a family, and None for an estimator that
    the shortcut does not cover. `one_split` and `all_splits` take a family, and give an `Answer`
    for each member, or no answers at all if the data do not suit them.
    """

    family_of: Callable[[BaseEstimator], Hashable]
    one_split: Callable[..., Iterable[Answer]]
    all_splits: Callable[..., Iterable[Answer]] | None = None


LINEAR = Shortcut(linear.family_of, linear.one_split, linear.all_splits)
NEIGHBORS = Shortcut(sizes.neighbors_family, sizes.neighbors, sizes.neighbors_leave_one_out)
# By exact type, since a subclass may fit differently.
SHORTCUTS: dict[type, Shortcut] = {
    **dict.fromkeys([PolynomialRegression, LinearRegression, Ridge], LINEAR),
    **dict.fromkeys([KNeighborsClassifier, KNeighborsRegressor], NEIGHBORS),
    **dict.fromkeys(sizes.ENSEMBLES, Shortcut(sizes.ensemble_family, sizes.ensembles)),
    RidgeCV: Shortcut(linear.ridge_cv_family, linear.ridge_cv),
}


class Candidate(NamedTuple):
    """One of the estimators, taken apart into its Pipeline's steps."""

    position: int  # In the list of estimators.
    steps: list[BaseEstimator]  # All but the last. A bare estimator has none.
    step_ids: tuple[Hashable, ...]  # Equal for steps with the same settings, which can be shared.
    last: BaseEstimator
    family: Hashable  # None if the last step has no shortcut.


def take_shortcuts(
    estimators: Sequence[BaseEstimator], data: Data, splits: Splits, n_jobs: int | None
) -> Iterator[tuple[int, str, range, Outputs]]:
    """Yield an estimator's position, a shortcut's name, the splits it solved, and their outputs."""
    if data.is_pairwise or any(score.needs_model for score in data.scores.values()):
        return
    candidates = [_take_apart(*numbered) for numbered in enumerate(estimators)]
    unsolved, every_split = [], range(len(splits))
    # First, try to solve all the splits at once, for each family that has the same earlier steps.
    for family in _group(candidates, lambda c: (c.step_ids, c.family)):
        answers = _solve_all_splits(family, data, splits)
        unsolved += family[len(answers) :]
        for candidate, (name, outputs, unsure) in zip(family, answers, strict=False):
            if len(unsure) == 0:
                yield candidate.position, name, every_split, outputs
                continue
            # Splits with an unsure prediction must be refitted. Yield the ranges between them.
            refits = np.unique(splits.bounds.searchsorted(unsure, side="right") - 1).tolist()
            for run in map(range, [0, *(j + 1 for j in refits)], [*refits, len(splits)]):
                if run:
                    rows = slice(splits.bounds[run.start], splits.bounds[run.stop])
                    yield candidate.position, name, run, outputs.take(rows)

    # Second, go split by split. One worker then fits all the candidates on a split, which leaves
    # workers idle if they outnumber the splits. Only a family's shortcut makes up for that.
    unsolved = [c for c in unsolved if c.family or count_workers(n_jobs) <= len(splits)]
    # Candidates have work in common if they begin with the same step, or are of one family.
    groups = _group(unsolved, lambda c: c.step_ids[:1] or c.family or c.position)
    if sharing := [c for group in groups for c in group if len(group) > 1 or _gains_alone(c, data)]:
        work = partial(_solve_one_split, sharing, data, get_config())
        tasks = enumerate(map(splits.pair, every_split))
        done = run_tasks(work, tasks, total=len(splits), n_jobs=n_jobs, unit="split")
        for split, found in enumerate(done):
            yield from ((i, name, range(split, split + 1), outputs) for i, name, outputs in found)


def _take_apart(position: int, model: BaseEstimator) -> Candidate:
    steps: list[BaseEstimator] = []
    while type(model) is Pipeline:
        steps += [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
        model = model.steps[-1][1]
    key = SHORTCUTS[type(model)].family_of(model) if type(model) in SHORTCUTS else None
    family = None if key is None else (type(model).__name__, key)
    return Candidate(position, steps, tuple(map(fingerprint, steps)), model, family)


def _group(candidates: list[Candidate], key: Callable) -> Iterable[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in candidates:
        groups[key(candidate)].append(candidate)
    return groups.values()


def _gains_alone(candidate: Candidate, data: Data) -> bool:
    """Tell whether it pays to go split by split for a candidate that shares nothing."""
    if type(candidate.last) is RidgeCV:
        return data.has_related_rows and bool(candidate.family)
    return bool(candidate.steps and candidate.family)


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


def _solve_all_splits(family: list[Candidate], data: Data, splits: Splits) -> list[Answer]:
    """Run steps that learn nothing on all the rows, which cannot leak, and then the shortcut."""
    first, X = family[0], data.X
    all_splits = SHORTCUTS[type(first.last)].all_splits if first.family else None
    if all_splits is None or not all(map(_learns_nothing, first.steps)):
        return []
    try:
        for step in first.steps:
            X = clone(step).fit_transform(deepcopy(X))
    except Exception:
        return []  # The loop will meet the same error, and name the fold.
    X = as_numbers(X)
    return [] if X is None else list(all_splits([c.last for c in family], X, data, splits))


def _solve_one_split(candidates: list[Candidate], data: Data, config: dict, task: tuple) -> list:
    """Return the position, the shortcut's name and the outputs of each candidate solved."""
    split, (train, test) = task
    fold = Fold(data, train, test, data.take(train, train), data.y[train], data.take(test, train))
    found = []
    # After an error, keep what was found. The loop will meet the error, and name the candidate.
    with suppress(Exception), fit_context("a shortcut", config, check_parameters=split == 0):
        for result in _share_steps(candidates, fold, 0):
            found.append(result)
    return found


def _share_steps(candidates: list[Candidate], fold: Fold, depth: int) -> Iterator[tuple]:
    """Fit each distinct step at this depth once, and go on with the candidates that share it."""
    for group in _group(candidates, lambda c: c.step_ids[depth : depth + 1] or c.family):
        if depth == len(group[0].steps):
            yield from _solve_last_steps(group, fold)
            continue
        generator = check_random_state(None)  # NumPy's global one.
        before = generator.get_state()
        transformed = fold.after(group[0].steps[depth])
        if len(group) > 1 and fingerprint(generator.get_state()) != fingerprint(before):
            # An unseeded random step draws afresh for each candidate, so it cannot be shared.
            generator.set_state(before)
        else:
            yield from _share_steps(group, transformed, depth + 1)


def _solve_last_steps(family: list[Candidate], fold: Fold) -> Iterator[tuple]:
    """Use the family's shortcut. Where it has no sure answer, fit to the transformed rows."""
    models = [candidate.last for candidate in family]
    answers = iter(SHORTCUTS[type(models[0])].one_split(models, fold) if family[0].family else [])
    for candidate in family:
        if (answer := next(answers, None)) and len(answer.unsure) == 0:
            yield candidate.position, answer.method, answer.outputs
        elif candidate.steps:
            model = fold.fit(candidate.last)
            if not rank_warning(model, lambda: fold.X_train):  # That is for the loop to report.
                yield candidate.position, "shared", fold.predict(model)
