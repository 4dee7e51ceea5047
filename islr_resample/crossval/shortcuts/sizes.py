"""Every size of a model from the largest one.

The 5 nearest neighbours are the first 5 of the 30 nearest, and a forest of 10 trees is the first
10 trees of a forest of 100. So one search, or one fit, serves a whole grid of sizes.
"""

from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from numbers import Integral

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from ..inputs import Data
from ..losses import Outputs
from ..splits import Splits
from .fold import Answer, Fold, as_numbers, fingerprint

Family = Sequence[BaseEstimator]

# We find this many neighbours beyond the largest k, to see where a run of tied distances ends.
LOOK_AHEAD = 4
SEARCH_SETTINGS = ("metric", "p", "algorithm", "leaf_size", "n_jobs")

# The parameter that sets the size, then the fitted attributes with an entry for each member.
PARTS = {
    "GradientBoosting": ("n_estimators", "estimators_"),
    "RandomForest": ("n_estimators", "estimators_"),
    "ExtraTrees": ("n_estimators", "estimators_"),
    "AdaBoost": ("n_estimators", "estimators_", "estimator_weights_"),
    "HistGradientBoosting": ("max_iter", "_predictors"),
}
ENSEMBLES = {getattr(ensemble, p + k): PARTS[p] for p in PARTS for k in ("Classifier", "Regressor")}


def ensemble_family(model: BaseEstimator) -> Hashable:
    """Ensembles share a fit if they differ in size alone."""
    settings = model.get_params(deep=False)
    size = settings.pop(ENSEMBLES[type(model)][0])
    return tuple(map(fingerprint, settings.values())) if type(size) is int and size > 0 else None


def ensembles(family: Family, fold: Fold) -> Iterator[Answer]:
    """Fit the largest ensemble, and predict with copies of it that are cut to each size."""
    parameter, *members = ENSEMBLES[type(family[0])]
    sizes = [getattr(model, parameter) for model in family]
    largest = fold.fit(family[sizes.index(max(sizes))])
    for size in sizes:
        model = copy(largest)
        for name in members:
            setattr(model, name, getattr(largest, name)[:size])
        yield Answer("stages", fold.predict(model))


def neighbors_family(model: BaseEstimator) -> Hashable:
    """Models share a search if they differ in k alone, with equal votes and a simple metric."""
    is_simple = (
        model.weights == "uniform"
        and model.metric in ("minkowski", "euclidean", "manhattan")
        and model.p in (1, 2)
        and model.metric_params is None
        and isinstance(model.n_neighbors, Integral)
        and int(model.n_neighbors) > 0
    )
    return tuple(getattr(model, name) for name in SEARCH_SETTINGS) if is_simple else None


def neighbors_leave_one_out(family: Family, X: np.ndarray, data: Data, splits: Splits) -> Iterator:
    """Find each row's neighbours among all the others, in one search."""
    if splits.is_leave_one_out and data.weights is None:
        yield from _search_and_vote(family, X, data.y, splits.tested, data)


def neighbors(family: Family, fold: Fold) -> Iterator[Answer]:
    """Find the test rows' neighbours among the training rows, once for all values of k."""
    X_train, X_test, data = as_numbers(fold.X_train), as_numbers(fold.X_test), fold.data
    if len(family) > 1 and X_train is not None and X_test is not None and data.weights is None:
        yield from _search_and_vote(family, X_train, fold.y_train, X_test, data)


def _search_and_vote(
    family: Family, X: np.ndarray, y: np.ndarray, test: np.ndarray, data: Data
) -> Iterator[Answer]:
    """Yield an answer for each k. `test` holds new rows, or positions of rows of X to leave out."""
    ks, classes, is_new = [model.n_neighbors for model in family], data.classes, test.ndim == 2
    n_others, tables = (len(X), [X, test]) if is_new else (len(X) - 1, [X])
    longest = np.max([np.einsum("ij,ij->i", rows, rows, dtype=float).max() for rows in tables])
    is_continuous = classes is not None and classes.dtype.kind == "f" and (classes % 1).any()
    if is_continuous or max(ks) > n_others or not np.isfinite(longest):
        return  # Scikit-learn refuses these, and the loop will pass its message on.
    settings = {name: getattr(family[0], name) for name in SEARCH_SETTINGS}
    search = NearestNeighbors(n_neighbors=min(max(ks) + LOOK_AHEAD, n_others), **settings).fit(X)
    found = search.kneighbors(test) if is_new else [part[test] for part in search.kneighbors()]
    squares = found[0].astype(float) ** 2
    neighbors = (y if classes is None else classes.searchsorted(y))[found[1]]
    # Distances count as tied if rounding could swap them. A brute-force search rounds in proportion
    # to the rows' squared lengths, and single precision in proportion to the distance itself.
    rounding = 16 * X.shape[1] * np.finfo(float).eps * longest
    is_tied = np.diff(squares, axis=1) <= rounding + 8 * np.finfo(X.dtype).eps * squares[:, 1:]
    in_doubt = _voters_in_doubt(is_tied, neighbors)

    if classes is None:
        for k in ks:
            means = Outputs(neighbors[:, :k].mean(axis=1))
            yield Answer("neighbors", means, np.flatnonzero(in_doubt[k - 1]))
        return
    answers, votes = {}, np.zeros((len(test), len(classes)), dtype=int)
    for k in range(1, max(ks) + 1):
        votes[np.arange(len(test)), neighbors[:, k - 1]] += 1
        if k in ks:
            is_unsure, shares = in_doubt[k - 1] > 0, votes / k if data.needed_methods else None
            if shares is None and len(classes) > 1 and is_unsure.any():
                # Only the winner matters, and a voter who changes sides cuts its lead by two.
                second, first = np.sort(votes, axis=1)[:, -2:].T
                is_unsure &= first - second <= 2 * in_doubt[k - 1]
            outputs = Outputs(classes[votes.argmax(axis=1)], shares)
            answers[k] = Answer("neighbors", outputs, np.flatnonzero(is_unsure))
    yield from (answers[k] for k in ks)


def _voters_in_doubt(is_tied: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    """Count, for each k and row, the voters who tie with an outsider and may vote otherwise.

    Neighbours at equal distances form a run. If the k-th neighbour's run goes on past k and holds
    different votes, then its members so far could as well have been others.
    """
    always = np.ones((len(neighbors), 1), dtype=bool)
    # What lies beyond the search is unknown, so the last neighbour may tie with anything.
    starts_run, ties_next = np.hstack([always, ~is_tied]).ravel(), np.hstack([is_tied, always])
    differs_from_next = ties_next & np.hstack([np.diff(neighbors) != 0, always])
    run = starts_run.cumsum() - 1  # The runs of all the rows are numbered one after another.
    is_mixed = np.bincount(run, differs_from_next.ravel())[run] > 0
    run_so_far = np.arange(len(run)) - np.flatnonzero(starts_run)[run] + 1
    return ((run_so_far * is_mixed).reshape(neighbors.shape) * ties_next).T
