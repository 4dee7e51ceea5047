"""How often the default interval is refused: on sound but awkward data, and on broken calls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import stats
from sklearn import metrics

import islr_resample as rs

from .rows import correlation, draw, sd
from .study import NO_INTERVAL, Study, Trial

N_SAMPLES = 100
ARM = np.arange(80) % 2
NOISE = np.random.default_rng(0)
USER = np.arange(60) // 4


def study(name: str, make_data: Callable, statistic: Callable, scheme: Any = None) -> Study:
    def trial(rng: np.random.Generator) -> Trial:
        options = {"paired": True, "scheme": scheme, "n_resamples": 499, "rng": rng}
        try:  # Some calls are refused by the bootstrap itself, and others by its interval.
            return 0, {"expanded": rs.bootstrap(make_data(rng), statistic, **options).interval()}
        except ValueError:
            return 0, {"expanded": NO_INTERVAL}

    return Study(name, N_SAMPLES, trial)


def sample(population: str, n: int, columns: int = 1) -> Callable:
    return lambda rng: tuple(draw(population, (columns, n), rng))


def ratings(n: int) -> Callable:
    return lambda rng: rng.choice(5, n, p=[0.05, 0.1, 0.2, 0.45, 0.2]) + 1


def scores(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return ARM, 1.5 * ARM + rng.standard_normal(len(ARM))


def guesses(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return ARM, (scores(rng)[1] > 0.75).astype(int)


def purchases(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return ARM, rng.random(len(ARM)) < 0.2


def visits(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return USER, rng.standard_normal(15)[USER] + rng.standard_normal(60)


def mean_of_means(group: np.ndarray, y: np.ndarray) -> float:
    codes = np.unique(group, return_inverse=True)[1]
    return np.mean(np.bincount(codes, y) / np.bincount(codes))


def r_squared(y: np.ndarray, *columns: np.ndarray) -> float:
    X = np.column_stack([np.ones(len(y)), *columns])
    return np.var(X @ np.linalg.lstsq(X, y)[0]) / np.var(y)


def entropy(x: np.ndarray) -> float:
    shares = np.unique(x, return_counts=True)[1] / len(x)
    return -shares @ np.log(shares)


def noisy_mean(rng: np.random.Generator, x: np.ndarray) -> float:
    return x.mean() + rng.standard_normal()


SOUND = [
    study("mean, lognormal, n = 4", sample("lognormal", 4), np.mean),
    study("SD, normal, n = 5", sample("normal", 5), sd),
    study("variance, exponential, n = 8", sample("exponential", 8), np.var),
    study("skewness, gamma(2), n = 30", sample("gamma(2)", 30), stats.skew),
    study("IQR, normal, n = 20", sample("normal", 20), stats.iqr),
    study("95th percentile, n = 50", sample("exponential", 50), partial(np.quantile, q=0.95)),
    study("median of ratings from 1 to 5, n = 15", ratings(15), np.median),
    study("median of ratings from 1 to 5, n = 300", ratings(300), np.median),
    study("correlation 0, n = 12", sample("normal", 12, 2), correlation),
    study("R² of one useless predictor, n = 40", sample("normal", 40, 2), r_squared),
    study("AUC, 40 rows in each class", scores, metrics.roc_auc_score, rs.Strata(ARM)),
    study("F1, 40 rows in each class", guesses, metrics.f1_score),
    study("difference of 20% rates, 40 rows in each arm", purchases, rs.mean_difference),
    study("mean of 15 users' means", visits, mean_of_means, rs.Clusters(USER)),
    study("median of 15 users' ratings", ratings(60), np.median, rs.Clusters(USER)),
]
BROKEN = [
    study("entropy of 40 classes, n = 200", lambda rng: rng.integers(40, size=200), entropy),
    study("number of distinct values, n = 60", sample("normal", 60), lambda x: len(set(x))),
    study("R² of 15 useless predictors, n = 40", sample("normal", 40, 16), r_squared),
    study(
        "labels that are not in the data",
        lambda rng: scores(rng)[1],
        lambda y: y[ARM == 1].mean() - y[ARM == 0].mean(),
    ),
    study(
        "groups by other ids than the clusters'",
        lambda rng: (USER + 100, visits(rng)[1]),
        mean_of_means,
        rs.Clusters(USER),
    ),
    study("a random statistic", sample("normal", 30), partial(noisy_mean, NOISE)),
]
