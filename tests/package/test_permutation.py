"""Permutation tests against SciPy, and against every shuffle written out."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import islr_resample as rs

pytestmark = pytest.mark.filterwarnings("error")

ALTERNATIVES = ["two-sided", "less", "greater"]
Y = np.random.default_rng(0).exponential(2, 60)
ARM = np.arange(60) % 2


def by_hand(labels, y):
    return y[labels == 1].mean() - y[labels == 0].mean()


def along_axis(labels, y, axis=-1):
    return np.mean(y, axis, where=labels == 1) - np.mean(y, axis, where=labels == 0)


ROUTES = {
    "subsets": (rs.mean_difference, "auto"),
    "plain": (rs.mean_difference, "plain"),
    "batched": (by_hand, "auto"),
}
every_route = pytest.mark.parametrize("route", ROUTES)


def run(route, labels, y, **options):
    statistic, method = ROUTES[route]
    options["permutation_type"] = "pairings" if route == "batched" else None
    result = rs.permutation_test((labels, y), statistic, method=method, rng=0, **options)
    assert result.method == route
    return result


def every_shuffle(labels, y, cluster, stratum):
    """Return the statistic for each distinct way to move labels between clusters of a stratum."""
    label, home = (
        np.array([v[cluster == c][0] for c in np.unique(cluster)]) for v in (labels, stratum)
    )
    orders = map(list, itertools.permutations(range(len(label))))
    distinct = {tuple(label[order]) for order in orders if (home[order] == home).all()}
    return np.sort([by_hand(np.array(each)[cluster], y) for each in distinct])


@every_route
@pytest.mark.parametrize("alternative", ALTERNATIVES)
@settings(max_examples=15)
@given(*2 * [st.lists(st.integers(0, 5), min_size=2, max_size=5)])
def test_two_groups_equal_scipys_exact_test(route, alternative, first, second):
    theirs = scipy.stats.permutation_test(
        (first, second), lambda a, b: b.mean() - a.mean(), alternative=alternative
    )
    labels = np.repeat([0, 1], [len(first), len(second)])
    # Tenths and an offset make ties that only rounding tells apart.
    ours = run(route, labels, np.array(first + second) / 10 + 3, alternative=alternative)
    gaps = np.round(theirs.null_distribution - theirs.statistic, 9)
    less, greater = np.mean(gaps <= 0), np.mean(gaps >= 0)
    expected = {"less": less, "greater": greater, "two-sided": min(1, 2 * min(less, greater))}
    assert ours.is_exact and ours.pvalue == pytest.approx(expected[alternative])
    assert_allclose(
        np.sort(ours.null_distribution) * 10, np.sort(theirs.null_distribution), atol=1e-9
    )


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_a_correlation_and_pairs_equal_scipys(alternative):
    def correlation(x, y):
        return np.corrcoef(x, y)[0, 1]

    x, y, options = np.array([1.0, 2, 2, 5, 7, 8]), Y[:6], {"alternative": alternative}
    theirs = scipy.stats.permutation_test(
        (x,), lambda v: correlation(v, y), permutation_type="pairings", **options
    )
    ours = rs.permutation_test((x, y), correlation, permutation_type="pairings", **options)
    assert (ours.pvalue, len(ours.null_distribution)) == (pytest.approx(theirs.pvalue), 360)
    theirs = scipy.stats.permutation_test(
        (Y[:16:2], Y[1:16:2]), lambda a, b: np.mean(b - a), permutation_type="samples", **options
    )
    for route in ROUTES:
        ours = run(route, ARM[:16], Y[:16], scheme=rs.Strata(np.arange(16) // 2), **options)
        assert ours.pvalue == pytest.approx(theirs.pvalue)


@every_route
@settings(max_examples=30)
@given(
    st.lists(st.tuples(*map(st.integers, (0, 0, 1), (1, 1, 3))), min_size=3, max_size=6),
    st.sampled_from(["rows", "strata", "clusters", "both"]),
)
def test_every_scheme_equals_enumeration(route, clusters, kind):
    label, home, size = np.array(clusters).T
    cluster = np.repeat(range(len(size)), size if kind in ("clusters", "both") else 1)
    cluster = np.random.default_rng(0).permutation(cluster)
    labels, stratum, y = (
        label[cluster],
        home[cluster] * (kind in ("strata", "both")),
        Y[: len(cluster)],
    )
    assume(np.ptp(labels))
    expected = every_shuffle(labels, y, cluster, stratum)
    assume(len(expected) > 2)
    scheme = {
        "rows": None,
        "strata": rs.Strata(stratum),
        "clusters": rs.Clusters(cluster),
        "both": rs.Clusters(cluster, strata=stratum),
    }[kind]
    exact = run(route, labels, y, scheme=scheme, n_resamples=len(expected))
    assert_allclose(np.sort(exact.null_distribution), expected, atol=1e-12)
    drawn = run(route, labels, y, scheme=scheme, n_resamples=len(expected) - 1)
    assert exact.is_exact and not drawn.is_exact
    assert np.isin(drawn.null_distribution.round(9), expected.round(9)).all()


@every_route
@pytest.mark.parametrize(
    "scheme",
    [
        None,
        rs.Strata(np.arange(60) // 7),
        rs.Strata(np.arange(60) > 20),
        rs.Clusters(np.arange(60) % 34),
        rs.Clusters(np.arange(60) % 44, strata=np.arange(60) % 44 < 13),
    ],
)
@pytest.mark.parametrize("labels", [ARM, ARM | (np.arange(60) % 2 == 0) & (np.arange(60) == 16)])
def test_random_shuffles_have_the_exact_distribution(route, scheme, labels):
    codes = getattr(scheme, "labels", {})
    cluster = np.unique(codes.get("Clusters", np.arange(60)), return_inverse=True)[1]
    stratum = codes.get("Strata", codes.get("strata", np.zeros(60)))
    first = np.unique(cluster, return_index=True)[1]
    labels, rng, expected = labels[first][cluster], np.random.default_rng(1), []
    for _ in range(1500):
        moved = labels[first]
        for each in np.unique(stratum):
            moved[stratum[first] == each] = rng.permutation(moved[stratum[first] == each])
        expected.append(by_hand(moved[cluster], Y))
    ours = run(route, labels, Y, scheme=scheme, n_resamples=1500)
    assert scipy.stats.ks_2samp(ours.null_distribution, expected).pvalue > 1e-5


def test_plain_is_the_textbook_loop():
    rng = np.random.default_rng(0)
    null = np.array([by_hand(rng.permutation(ARM), Y) for _ in range(99)])
    result = run("plain", ARM, Y, n_resamples=99, alternative="greater")
    assert_allclose(result.null_distribution, null)
    assert result.pvalue == (1 + np.sum(null >= by_hand(ARM, Y))) / 100


def test_an_axis_parameter_is_used():
    fast = rs.permutation_test((ARM[:10], Y[:10]), along_axis)
    assert fast.method == "vectorized"
    assert fast.pvalue == run("plain", ARM[:10], Y[:10]).pvalue


@every_route
def test_the_p_value_is_never_zero(route):
    assert run(route, ARM, Y + 99 * ARM, n_resamples=99, alternative="greater").pvalue == 0.01
    assert run(route, ARM, np.full(60, 0.1), n_resamples=99).pvalue == 1


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_pandas_and_text_labels(method, dtype):
    table = pd.DataFrame({"arm": list("aaabbb"), "y": [4, 0, 1, 3, 5, 0]}, index=[9, 3, 5, 1, 7, 2])
    labels = table.arm.astype(dtype)

    def by_index(labels, y):
        return y.groupby(labels, observed=True).mean().diff().iloc[-1]

    for statistic in rs.mean_difference, by_index:
        result = rs.permutation_test((labels, table.y), statistic, method=method)
        assert (result.estimate, result.pvalue) == pytest.approx((1, 0.8))
    result = rs.permutation_test((list(labels), list(table.y)), rs.mean_difference, method=method)
    assert result.pvalue == 0.8


def test_three_groups_a_table_and_a_vector_statistic():
    table = pd.DataFrame({"a": [0, 0, 1, 1, 1], "b": ["x", "x", "x", "x", None]})
    result = rs.permutation_test(
        (table, Y[:5]),
        lambda t, y: pd.Series({"a": t.a @ y, "y": y[0]}),
        permutation_type="pairings",
    )
    assert result.null_distribution.shape == (30, 2)
    sums = [sum(each) for each in itertools.combinations(Y[:5], 3)]
    assert_allclose(np.sort(result.null_distribution["a"]), np.sort(sums * 3))
    assert result.to_frame().loc["y", "pvalue"] == 1


def test_infinite_values_are_ranked():
    def ratio(labels, y):
        return y[labels == 1].sum() / total if (total := y[labels == 0].sum()) else np.inf

    data = (np.array([0, 1, 0, 1]), np.array([0, 0, 1, 2]))
    assert rs.permutation_test(data, ratio, alternative="greater").pvalue == 0.5


def test_workers_change_nothing():
    for route in "plain", "batched":
        one, two = (run(route, ARM, Y, n_resamples=40, n_jobs=jobs) for jobs in (1, 2))
        assert_array_equal(one.null_distribution, two.null_distribution)


def test_the_result_prints_pickles_and_draws():
    result = pickle.loads(pickle.dumps(run("subsets", ARM, Y)))
    assert f"pvalue={result.pvalue:.6g}" in repr(result)
    ax = result.plot()
    assert ax.lines[0].get_xdata()[0] == result.estimate and ax.get_xlabel()


DATED = pd.Series(Y, pd.date_range("2020-01-01", periods=60))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (Y, {}, "tuple"),
        ((Y,), {}, "permutation_type"),
        ((Y, Y[:9]), {}, "permutation_type"),
        ((1, 2), {}, "must be an array"),
        ((Y, ARM), {}, "labels come first"),
        ((ARM, np.r_[Y[1:], np.nan]), {}, r"data\[1\] is NaN or infinite in row 59"),
        ((np.r_[ARM[1:], np.nan], Y), {}, "no label in row 59"),
        ((pd.Series(ARM), pd.Series(Y)[::-1]), {}, "different indexes"),
        ((ARM, DATED), {}, "time index"),
        ((ARM, Y), {"scheme": rs.Blocks(3)}, "time series"),
        ((ARM, Y), {"scheme": rs.Clusters(np.arange(60) // 2)}, "varies within.*Strata"),
        ((ARM, Y), {"scheme": rs.Clusters(np.arange(60) % 20, strata=ARM)}, "without strata"),
        ((ARM, Y), {"permutation_type": "paired"}, "must be one of"),
        ((ARM, Y), {"permutation_type": "independent"}, "as .labels, y."),
        ((ARM, Y), {"alternative": "both"}, "two-sided"),
        ((ARM, Y), {"n_resamples": 10**10}, "limited to"),
    ],
)
def test_what_cannot_be_tested_is_refused(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rs.permutation_test(data, rs.mean_difference, **options)


@pytest.mark.parametrize("method", ["auto", "plain"])
def test_a_statistic_that_no_shuffle_changes_is_refused_unless_ties_hold_it(method):
    options, labels = {"n_resamples": 99, "method": method, "rng": 0}, np.arange(60) % 2
    with pytest.raises(ValueError, match=r"No shuffle.*independent"):
        rs.permutation_test((Y[:30] > 1, Y[30:] > 3), lambda a, b: a.mean() - b.mean(), **options)

    def median_ratio(labels, y):
        return np.median(y[labels == 1]) / np.median(y[labels == 0])

    options["permutation_type"] = "pairings"
    assert rs.permutation_test((labels, 3 + (Y > 5)), median_ratio, **options).pvalue == 1


@pytest.mark.parametrize("method", ["auto", "plain"])
def test_a_categorical_sorts_by_its_categories(method):
    labels = pd.Series(["old", "new"] * 3, dtype=pd.CategoricalDtype(["old", "unused", "new"]))
    data = labels, np.array([0, 10, 1, 11, 2, 12])
    test = rs.permutation_test(data, rs.mean_difference, alternative="greater", method=method)
    assert (test.estimate, test.pvalue) == pytest.approx((10, 1 / 20))
    options = {"paired": True, "scheme": rs.Strata(labels), "n_resamples": 50, "method": method}
    assert rs.bootstrap(data, rs.mean_difference, **options).bootstrap_distribution.min() >= 8


def gap(a, b, axis=-1):
    return np.mean(a, axis) - np.mean(b, axis)


def spread_of_means(*samples):
    return np.var([np.mean(sample) for sample in samples])


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("kind", "data", "statistic"),
    [
        ("independent", (Y[:4], Y[4:10]), gap),
        ("independent", (Y[:5], Y[5:8] + 9), lambda a, b: np.mean(a[:, None] > b)),
        ("independent", (Y[:2], Y[2:5], Y[5:7]), spread_of_means),
        ("samples", (Y[:7], Y[7:14]), gap),
        ("samples", (Y[:6], Y[6:12]), lambda a, b: np.median(b - a)),
        ("samples", (Y[:7] - 1,), np.mean),
        ("samples", (Y[:3], Y[3:6], Y[6:9]), lambda a, b, c: np.sum(a * b - c)),
    ],
)
def test_each_type_equals_scipys_exact_test(kind, data, statistic, alternative, method):
    options = {"permutation_type": kind, "alternative": alternative}
    theirs = scipy.stats.permutation_test(data, statistic, **options)
    ours = rs.permutation_test(data, statistic, method=method, **options)
    assert ours.is_exact and ours.estimate == pytest.approx(theirs.statistic)
    assert ours.pvalue == pytest.approx(theirs.pvalue)
    assert_allclose(np.sort(ours.null_distribution), np.sort(theirs.null_distribution), atol=1e-12)


@pytest.mark.parametrize("method", ["auto", "plain"])
@pytest.mark.parametrize(
    ("kind", "data", "statistic"),
    [
        ("independent", (Y[:15], Y[15:]), gap),
        ("samples", (Y[:30], Y[:30] + Y[30:] / 9), gap),
        ("samples", (Y - 1,), np.mean),
    ],
)
def test_each_type_draws_from_scipys_distribution(kind, data, statistic, method):
    options = {"permutation_type": kind, "n_resamples": 1500}
    theirs = scipy.stats.permutation_test(data, statistic, rng=1, **options)
    ours = rs.permutation_test(data, statistic, method=method, rng=0, **options)
    assert scipy.stats.ks_2samp(ours.null_distribution, theirs.null_distribution).pvalue > 1e-5


@pytest.mark.parametrize("wrap", [list, lambda x: pd.Series(x, index=list("fbcdea"))])
def test_pairs_keep_their_type_and_line_up(wrap):
    def gain(before, after):
        assert type(before) is type(after) is type(wrap(Y[:6]))
        return np.median(np.subtract(after, before))

    result = rs.permutation_test((wrap(Y[:6]), wrap(Y[:6] + 1)), gain, permutation_type="samples")
    expected = rs.permutation_test((np.ones(6),), np.median, permutation_type="samples")
    assert result.pvalue == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(
    "data", [(Y[:30], Y[30:]), (np.arange(30) % 5, np.arange(30) // 6), (np.c_[ARM, ARM], Y)]
)
def test_measurements_are_not_taken_for_labels(data):
    with pytest.raises(ValueError, match="permutation_type"):
        rs.permutation_test(data, lambda *_: pytest.fail("The statistic was called."))


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ((np.arange(60) % 3, Y), None),
        ((list("abc") * 20, Y.round()), None),
        ((np.arange(60) % 3, Y.round()), "pairings"),
        ((Y[:9], Y[9:20], Y[20:]), "independent"),
    ],
)
def test_three_groups_need_an_alternative(data, kind):
    with pytest.raises(ValueError, match="With 3 groups"):
        rs.permutation_test(data, spread_of_means, permutation_type=kind)


def test_results_of_mean_difference_name_both_groups():
    data, named = (["old"] * 20 + ["new"] * 40, Y), "old (n=20) minus new (n=40)"
    test = rs.permutation_test(data, rs.mean_difference)
    for result in test, rs.bootstrap(data, rs.mean_difference, paired=True):
        assert result.estimate == pytest.approx(Y[:20].mean() - Y[20:].mean())
        assert result.contrast == named and named in repr(result)
