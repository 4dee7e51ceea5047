"""Bootstrap workloads. Everyone returns the standard error and the width of a 95% interval.

The draws differ, so the answers must agree within Monte Carlo error. Tests pin them more closely.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from arch import bootstrap as arch
from sklearn import metrics

import islr_resample as rs

from .harness import Contestant, Race, Workload

Function = Callable[..., Any]
BLOCK_LENGTH, N_STRATA, CLUSTER_SIZE = 10, 4, 10
ARCH_BLOCKS = {
    "circular": arch.CircularBlockBootstrap,
    "moving": arch.MovingBlockBootstrap,
    "stationary": arch.StationaryBootstrap,
}


def skewed(n: int) -> np.ndarray:
    return np.random.default_rng(0).exponential(2, n)


def regression(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    return X, X.sum(axis=1) + rng.normal(size=n)


def variation(x: Any) -> float:
    return x.std() / x.mean()


def mean_square(x: Any, axis: int = 0) -> Any:
    return (x * x).mean(axis=axis)


def ratio_of_means(x: Any, y: Any) -> float:
    return y.mean() / x.mean()


def ratio_of_columns(table: pd.DataFrame) -> float:
    return ratio_of_means(table["x"], table["y"])


def lstsq_coefficients(X: Any, y: Any) -> np.ndarray:
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]


def summarise(replicates: Any) -> np.ndarray:
    low, high = np.quantile(replicates, [0.025, 0.975], axis=0)
    return np.ravel([np.std(replicates, axis=0, ddof=1), high - low])


def ours(data: tuple, statistic: Function, count: int, kind: Any = "percentile", **options: Any):
    result = rs.bootstrap(data, statistic, n_resamples=count, paired=True, rng=1, **options)
    low, high = result.interval(kind)
    return np.ravel([result.standard_error, high - low])


def with_scipy(data: tuple, statistic: Function, count: int, **options: Any) -> np.ndarray:
    options = {"method": "percentile", **options}
    result = scipy.stats.bootstrap(data, statistic, n_resamples=count, rng=2, **options)
    low, high = result.confidence_interval
    return np.ravel([result.standard_error, high - low])


def scipy_batches(data: tuple, statistic: Function, count: int, **options: Any) -> dict:
    """Enter SciPy once for each of three batch sizes, from cache-sized up."""
    n = sum(map(len, data))
    batches = sorted({min(count, max(1, cells // n)) for cells in (2**15, 2**17, 2**20)})
    call = partial(with_scipy, data, statistic, count, **options)
    return {f"SciPy, batch={batch}": partial(call, batch=batch) for batch in batches}


def with_arch(make: Function, data: tuple, statistic: Function, count: int) -> dict:
    return {"arch": lambda: summarise(make(*data, seed=3).apply(statistic, count))}


def tutorial(data: tuple, statistic: Function, count: int) -> Contestant:
    """The usual loop: ``choice`` with replacement, select, append."""

    def run() -> np.ndarray:
        rng, n, replicates = np.random.default_rng(4), len(data[0]), []
        for _ in range(count):
            rows = rng.choice(n, size=n, replace=True)
            replicates.append(statistic(*(getattr(part, "iloc", part)[rows] for part in data)))
        return summarise(replicates)

    return run


def monte_carlo_tolerance(count: int) -> float:
    """Allow four SDs: the widths from two runs differ with a relative SD near 1.4 / sqrt(B)."""
    return 4 * 1.4 / count**0.5


def race(call: Contestant, peers: dict, count: int, loop: Contestant | None = None) -> Race:
    return Race(call, peers, loop, monte_carlo_tolerance(count))


def one_sample(statistic: Function, n: int, count: int, wrap: Function = np.asarray) -> Race:
    data = (wrap(skewed(n)),)
    peers = scipy_batches(data, statistic, count)
    peers |= with_arch(arch.IIDBootstrap, data, statistic, count)
    return race(
        partial(ours, data, statistic, count), peers, count, tutorial(data, statistic, count)
    )


def quantile(statistic: Function, n: int, count: int) -> Race:
    """A quantile's limits jump between data values, so only the standard errors are compared."""

    def standard_error(call: Contestant) -> Contestant:
        return lambda: call()[0]

    both = one_sample(statistic, n, count)
    peers = {name: standard_error(call) for name, call in both.peers.items()}
    return race(standard_error(both.ours), peers, count, standard_error(both.tutorial))


def bca(statistic: Function, n: int, count: int) -> Race:
    data = (skewed(n),)
    peers = scipy_batches(data, statistic, count, method="BCa")
    return race(partial(ours, data, statistic, count, "bca"), peers, count)


def by_default(statistic: Function, n: int, count: int) -> Race:
    """Each library gives its default interval, so only the standard errors are compared."""
    data = (skewed(n),)
    peers = scipy_batches(data, statistic, count, method="BCa")
    peers = {name: lambda call=call: call()[0] for name, call in peers.items()}
    return race(lambda: ours(data, statistic, count, None)[0], peers, count)


def bca_alone(n: int, count: int) -> Race:
    """Memory at a size where a peer's jackknife takes n * n steps; the check is the CLT."""
    x = skewed(n)
    by_formula = x.std() / n**0.5 * np.array([1, 2 * 1.96])
    rtol = monte_carlo_tolerance(count)

    def run() -> None:
        np.testing.assert_allclose(ours((x,), np.mean, count, "bca"), by_formula, rtol=rtol)

    return Race(run, {}, rtol=None)


def table_race(data: tuple, statistic: Function, for_peers: Function, count: int) -> Race:
    peers = with_arch(arch.IIDBootstrap, data, for_peers, count)
    loop = tutorial(data, for_peers, count)
    return race(partial(ours, data, statistic, count), peers, count, loop)


def ols(n: int, p: int, count: int, as_pandas: bool = False) -> Race:
    X, y = regression(n, p)
    data = (pd.DataFrame(X), pd.Series(y)) if as_pandas else (X, y)
    return table_race(data, rs.ols_coefficients, lstsq_coefficients, count)


def own_function(n: int, count: int, as_pandas: bool = False) -> Race:
    x, y = skewed(2 * n).reshape(2, n)
    if as_pandas:
        table = pd.DataFrame({"x": x, "y": y, "id": range(n)})
        return table_race((table,), ratio_of_columns, ratio_of_columns, count)
    return table_race((x, y), ratio_of_means, ratio_of_means, count)


def blocks(kind: str, statistic: Function, n: int, count: int) -> Race:
    data = (skewed(n),)
    peers = with_arch(partial(ARCH_BLOCKS[kind], BLOCK_LENGTH), data, statistic, count)
    scheme = rs.Blocks(BLOCK_LENGTH, kind)
    return race(partial(ours, data, statistic, count, scheme=scheme), peers, count)


def strata(n: int, count: int) -> Race:
    """The peers have no strata, so they get each stratum as an independent sample."""
    x, labels = skewed(n), np.arange(n) % N_STRATA
    groups = tuple(x[labels == label] for label in range(N_STRATA))

    def pooled_mean(*groups: np.ndarray, axis: int = -1) -> Any:
        return sum(group.sum(axis=axis) for group in groups) / n

    peers = scipy_batches(groups, pooled_mean, count)
    peers |= with_arch(arch.IndependentSamplesBootstrap, groups, pooled_mean, count)
    return race(lambda: ours((x,), np.mean, count, scheme=rs.Strata(labels)), peers, count)


def clusters(statistic: Function, n: int, count: int) -> Race:
    """The peers have no clusters, so they get a matrix with one cluster in each row."""
    x, labels = skewed(n), np.arange(n) // CLUSTER_SIZE
    peers = with_arch(arch.IIDBootstrap, (x.reshape(-1, CLUSTER_SIZE),), statistic, count)
    return race(lambda: ours((x,), statistic, count, scheme=rs.Clusters(labels)), peers, count)


def predictions(metric: Function, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return outcomes, a third of them positive, and the scores or labels that `metric` takes."""
    rng = np.random.default_rng(0)
    y = (np.arange(n) % 3 == 0).astype(int)
    scores = y + rng.normal(size=n)
    takes_scores = metric in (metrics.roc_auc_score, metrics.mean_squared_error)
    return y, scores if takes_scores else (scores > 0.5).astype(int)


def standard_errors(
    data: tuple, statistic: Function, count: int, kind: str, **options: Any
) -> Race:
    """We give our default interval and SciPy its `kind`, so only the standard errors compare."""
    peer = partial(with_scipy, data, statistic, count, paired=True, batch=50, method=kind)
    call = partial(ours, data, statistic, count, None, **options)
    return race(lambda: call()[0], {f"SciPy, {kind}": lambda: peer()[0]}, count)


def metric(function: Function, n: int, count: int) -> Race:
    """At large n, SciPy is spared the n further calls that its default interval would take."""
    kind = "BCa" if n <= count else "percentile"
    return standard_errors(predictions(function, n), function, count, kind)


def experiment(n: int, count: int) -> Race:
    """An A/B test of users. SciPy gets each arm's users as a matrix, one user in each row."""
    y, user = skewed(n), np.arange(n) // CLUSTER_SIZE
    arm = user % 2
    arms = tuple(y[arm == each].reshape(-1, CLUSTER_SIZE).mean(axis=1) for each in (0, 1))
    peers = scipy_batches(arms, difference_of_means, count)

    def call() -> np.ndarray:
        return ours((arm, y), rs.mean_difference, count, None, scheme=rs.Clusters(user, strata=arm))

    return race(call, peers, count)


def difference_of_means(first: np.ndarray, second: np.ndarray, axis: int = -1) -> Any:
    return second.mean(axis=axis) - first.mean(axis=axis)


def permutation(n: int, count: int) -> Workload:
    """Everyone returns the standard deviation of the null distribution."""

    def prepare() -> Race:
        labels, y = np.arange(n) % 2, skewed(n)
        options = {"n_resamples": count, "rng": 1}
        theirs = partial(scipy.stats.permutation_test, (y[::2], y[1::2]), difference_of_means)
        calls = {
            f"SciPy, batch={batch}": partial(theirs, batch=batch, **options)
            for batch in sorted({min(count, max(1, cells // n)) for cells in (2**15, 2**20)})
        }
        calls["ours"] = partial(rs.permutation_test, (labels, y), rs.mean_difference, **options)
        spreads = {name: lambda c=call: c().null_distribution.std() for name, call in calls.items()}
        return race(spreads.pop("ours"), spreads, count)

    return Workload(f"Permutation test of mean_difference, n = {n:,}, B = {count:,}", prepare, 2)


def permutation_of_samples(kind: str, n: int, count: int) -> Workload:
    """Both libraries get the same call, with a statistic that takes `axis`."""

    def prepare() -> Race:
        call = (tuple(skewed(n).reshape(2, -1)), difference_of_means)
        options = {"permutation_type": kind, "n_resamples": count, "rng": 1}

        def spread(library: Any, **batch: int) -> float:
            return library.permutation_test(*call, **options, **batch).null_distribution.std()

        batches = sorted({min(count, max(1, cells // n)) for cells in (2**15, 2**20)})
        peers = {f"SciPy, batch={b}": partial(spread, scipy.stats, batch=b) for b in batches}
        return race(partial(spread, rs), peers, count)

    return Workload(f'Permutation test, "{kind}", n = {n:,}, B = {count:,}', prepare, 1)


def two_workers(n: int, count: int) -> Race:
    """A statistic that takes milliseconds. Only wall time on two idle cores shows the gain."""

    def slope(x: np.ndarray, y: np.ndarray) -> float:
        return scipy.stats.theilslopes(y, x).slope

    X, y = regression(n, 1)
    call = partial(ours, (X[:, 0], y), slope, count)
    return Race(partial(call, n_jobs=2), {"ours, n_jobs=1": call}, rtol=0, in_process=False)


def row(name: str, goal: float | None, prepare: Function, n: int, count: int) -> Workload:
    title = f"Bootstrap {name}, n = {n:,}, B = {count:,}"
    return Workload(title, partial(prepare, n=n, count=count), goal)


SIZES = [(50, 9999), (1000, 9999), (30_000, 1999), (1_000_000, 199)]
METRICS = [
    ("roc_auc_score", 20),
    *((name, 200) for name in ("accuracy_score", "precision_score", "recall_score", "f1_score")),
    ("mean_squared_error", 2),
]
WORKLOADS = [
    *(
        row(name, goal, partial(metric, getattr(metrics, name)), *size)
        for name, goal in METRICS
        for size in [(200, 1999), (20_000, 999)]
    ),
    *(permutation(*size) for size in [(12, 9999), (50, 9999), (1000, 9999), (100_000, 499)]),
    *(
        permutation_of_samples(kind, *size)
        for kind in ("independent", "samples")
        for size in [(14, 9999), (26, 9999), (2000, 999)]
    ),
    *(row("A/B test of users", 1, experiment, *size) for size in [(2000, 9999), (200_000, 1999)]),
    *(row("mean", 2, partial(one_sample, np.mean), *size) for size in SIZES),
    row("mean, Series", 2, partial(one_sample, np.mean, wrap=pd.Series), 1000, 9999),
    *(row("median", 10, partial(quantile, np.median), *size) for size in SIZES[:2]),
    row("median", 10, partial(quantile, np.median), 100_000, 499),
    row("90% quantile", 10, partial(quantile, partial(np.quantile, q=0.9)), 1000, 1999),
    *(row("SD", 1, partial(one_sample, np.std), *size) for size in SIZES[:2]),
    *(
        row(
            "own function with axis, Series",
            1,
            partial(one_sample, mean_square, wrap=pd.Series),
            *s,
        )
        for s in [(200, 1999), (200, 9999), (5000, 1999), (50_000, 499)]
    ),
    *(
        row(
            "scipy.stats.skew, Series", 1, partial(one_sample, scipy.stats.skew, wrap=pd.Series), *s
        )
        for s in [(100, 999), (1000, 9999)]
    ),
    row("default interval, mean", 2, partial(by_default, np.mean), 50, 9999),
    row("default interval, SD", 1, partial(by_default, np.std), 1000, 1999),
    row("BCa, mean", 2, partial(bca, np.mean), 50, 9999),
    row("BCa, SD", 1, partial(bca, np.std), 1000, 1999),
    row("BCa, mean", 5, partial(bca, np.mean), 20_000, 1999),
    row("BCa, mean", None, bca_alone, 200_000, 1999),
    row("OLS, p = 1", 5, partial(ols, p=1), 50, 9999),
    row("OLS, p = 4", 5, partial(ols, p=4), 500, 999),
    row("OLS, p = 7, DataFrame", 5, partial(ols, p=7, as_pandas=True), 392, 1999),
    row("OLS, p = 5", 5, partial(ols, p=5), 10_000, 999),
    row("OLS, p = 2", 5, partial(ols, p=2), 200_000, 199),
    *(row("own function", 1.5, own_function, *size) for size in SIZES),
    row("own function, DataFrame", 1.5, partial(own_function, as_pandas=True), 392, 1999),
    row("slow function, n_jobs=2", 1.5, two_workers, 500, 299),
    row("strata, mean", 2, strata, 1000, 9999),
    row("clusters, mean", 2, partial(clusters, np.mean), 1000, 9999),
    row("clusters, own function", 1, partial(clusters, variation), 1000, 1999),
    *(
        row(f"{kind} blocks, {name}", goal, partial(blocks, kind, statistic), n, count)
        for kind in ARCH_BLOCKS
        for name, goal, statistic, n, count in [
            ("mean", 2, np.mean, 1000, 9999),
            ("own function", 1, variation, 100_000, 499),
        ]
    ),
]
