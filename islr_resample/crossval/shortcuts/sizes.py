"""Every size of a model from the largest one.

The 5 nearest neighbours are the first 5 of the 30 nearest, and a forest of 10 trees is the first
10 trees of a forest of 100. So one search, or one fit, serves a whole grid of sizes.
"""

import pickle
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from numbers import Integral

import numpy as np
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors

from ..estimators import Fit
from ..inputs import Data
from ..measures import Outputs
from ..splits import Splits

Family = Sequence[BaseEstimator]

NEIGHBORS = (KNeighborsClassifier, KNeighborsRegressor)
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
    """Ensembles share a fit if they differ in size alone. Return None for any other model."""
    settings = model.get_params(deep=False) if type(model) in ENSEMBLES else {}
    size = settings and settings.pop(ENSEMBLES[type(model)][0])
    return tuple(map(fingerprint, settings.values())) if type(size) is int and size > 0 else None


def cut_ensembles(family: Family, fit: Callable) -> Iterator[BaseEstimator]:
    """Fit the largest ensemble, and yield copies of it that are cut to each size."""
    parameter, *members = ENSEMBLES[type(family[0])]
    sizes = [getattr(model, parameter) for model in family]
    largest = fit(family[sizes.index(max(sizes))])
    for size in sizes:
        model = copy(largest)
        for name in members:
            setattr(model, name, getattr(largest, name)[:size])
        yield model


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


def neighbors(family: Family, X: np.ndarray, data: Data, splits: Splits) -> Iterator[Fit]:
    """Find neighbours once for all values of k: in one split, or leaving out each row in turn."""
    ks, classes, is_one_split = [m.n_neighbors for m in family], data.classes, len(splits) == 1
    if data.weights is not None or not (len(ks) > 1 if is_one_split else splits.is_leave_one_out):
        return
    train, test = splits.pair(0) if is_one_split else (slice(None), splits.tested)
    y, longest = data.y[train], np.einsum("ij,ij->i", X, X, dtype=float).max()
    n_others = len(y) if is_one_split else len(y) - 1
    is_continuous = classes is not None and classes.dtype.kind == "f" and (classes % 1).any()
    if is_continuous or max(ks) > n_others or not np.isfinite(longest):
        return  # Scikit-learn refuses these, and the loop will pass its message on.
    settings = {name: getattr(family[0], name) for name in SEARCH_SETTINGS}
    width = min(max(ks) + LOOK_AHEAD, n_others)
    search = NearestNeighbors(n_neighbors=width, **settings).fit(X[train])
    found = search.kneighbors(X[test]) if is_one_split else [a[test] for a in search.kneighbors()]
    squares = found[0].astype(float) ** 2
    voters = (y if classes is None else classes.searchsorted(y))[found[1]]
    # Distances count as tied if rounding could swap them. A brute-force search rounds in proportion
    # to the rows' squared lengths, and single precision in proportion to the distance itself.
    rounding = 16 * X.shape[1] * np.finfo(float).eps * longest
    is_tied = np.diff(squares, axis=1) <= rounding + 8 * np.finfo(X.dtype).eps * squares[:, 1:]
    in_doubt = _voters_in_doubt(is_tied, voters)

    if classes is None:
        for k in ks:
            means = Outputs(voters[:, :k].mean(axis=1))
            yield Fit(means, "neighbors", np.flatnonzero(in_doubt[k - 1]))
        return
    fits, votes = {}, np.zeros((len(test), len(classes)), dtype=int)
    for k in range(1, max(ks) + 1):
        votes[np.arange(len(test)), voters[:, k - 1]] += 1
        if k in ks:
            is_unsure, shares = in_doubt[k - 1] > 0, votes / k if data.needed_methods else None
            if shares is None and len(classes) > 1 and is_unsure.any():
                # Only the winner matters, and a voter who changes sides cuts its lead by two.
                second, first = np.sort(votes, axis=1)[:, -2:].T
                is_unsure &= first - second <= 2 * in_doubt[k - 1]
            outputs = Outputs(classes[votes.argmax(axis=1)], shares)
            fits[k] = Fit(outputs, "neighbors", np.flatnonzero(is_unsure))
    yield from (fits[k] for k in ks)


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


def fingerprint(value: object) -> Hashable:
    """Return a key that is equal only for objects with the same contents."""
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return id(value)  # It holds a lambda, say. Then it counts as equal only to itself.
