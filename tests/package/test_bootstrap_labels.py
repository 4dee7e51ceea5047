"""Statistics that read more than values: a cluster's label, an index, or their own generator."""

import warnings
from collections import namedtuple
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import islr_resample as rs

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
USER = RNG.permutation(np.repeat(np.arange(12), RNG.integers(1, 5, 12)))
Y = RNG.normal(size=12)[USER] + RNG.normal(size=len(USER))
NAME = np.array([f"u{user:02}" for user in USER])
TABLE = pd.DataFrame({"user": USER, "y": Y})
MEANS = TABLE.groupby("user").y.mean().to_numpy()
Row = namedtuple("Row", ["user", "y"])
run = partial(rs.bootstrap, n_resamples=30, paired=True, rng=0)
both_methods = pytest.mark.parametrize("method", ["auto", "plain"])


def mean_of_means(labels, y):
    codes = np.unique(np.asarray(labels), return_inverse=True)[1]
    return np.mean(np.bincount(codes, y) / np.bincount(codes))


def grouped(table):
    return table.groupby("user", observed=True)["y"].mean().mean()


@both_methods
@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (TABLE, grouped),
        (TABLE.assign(user=NAME), grouped),
        (TABLE.assign(user=pd.Categorical(NAME)), grouped),
        (TABLE.assign(user=pd.to_datetime(USER, unit="D")), grouped),
        (TABLE.assign(size=USER**0.5, name=NAME), grouped),
        (TABLE.set_index("user"), grouped),
        (TABLE.set_index("user", append=True), grouped),
        (TABLE.set_index(NAME).y, lambda s: s.groupby(level=0).mean().mean()),
        ((TABLE.user, TABLE.y), lambda user, y: y.groupby(user).mean().mean()),
        ((USER, Y), mean_of_means),
        (
            (USER, Y),
            lambda user, y: np.mean(
                np.bincount(user, y)[np.unique(user)] / np.bincount(user)[np.unique(user)]
            ),
        ),
        ((NAME.tolist(), Y.tolist()), mean_of_means),
        (TABLE.to_numpy(), lambda a: mean_of_means(*a.T)),
        (TABLE.to_records(index=False), lambda r: mean_of_means(r.user, r.y)),
        (TABLE.to_dict("records"), lambda rows: grouped(pd.DataFrame(rows))),
        (list(map(Row, NAME, Y)), lambda rows: grouped(pd.DataFrame(rows))),
        (TABLE.to_numpy().tolist(), lambda rows: mean_of_means(*zip(*rows, strict=True))),
    ],
)
def test_copies_of_a_cluster_count_apart(data, statistic, method):
    result = run(data, statistic, scheme=rs.Clusters(USER), method=method)
    expected = run(MEANS, lambda means: means.mean(), method=method)
    assert_allclose(result.bootstrap_distribution, expected.bootstrap_distribution)
    assert_allclose(result.interval("bca", 0.5), expected.interval("bca", 0.5))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("outer", [np.median, np.std, partial(np.quantile, q=0.8)])
def test_copies_count_apart_whatever_is_done_with_the_groups(outer, seed):
    y = np.random.default_rng(seed).poisson(2, len(USER))
    result = run(
        (USER, y), lambda u, y: outer(pd.Series(y).groupby(u).sum()), scheme=rs.Clusters(USER)
    )
    expected = run(np.bincount(USER, y), lambda totals: outer(totals))
    assert_allclose(result.bootstrap_distribution, expected.bootstrap_distribution)


def test_copies_count_apart_within_strata():
    def effect(table):
        return table.groupby(["arm", "user"]).y.mean().groupby("arm").mean().diff().iloc[1]

    result = run(TABLE.assign(arm=USER % 2), effect, scheme=rs.Clusters(USER, strata=USER % 2))
    arm = np.arange(12) % 2
    expected = run((arm, MEANS), lambda *data: rs.mean_difference(*data), scheme=rs.Strata(arm))
    assert_allclose(result.bootstrap_distribution, expected.bootstrap_distribution)


@pytest.mark.parametrize("labels", [USER, np.arange(24) // 2])
@pytest.mark.parametrize(
    "statistic",
    [
        lambda t: t.dose.mean(),
        lambda t: t.dose.median(),
        lambda t: t.dose.max() + t.y.mean(),
        lambda t: (t.y * t.dose).groupby(t.index // 99).sum().mean(),
        lambda t: t.y[t.dose == 2].sum(),
        lambda t: t.score.std(),
        lambda t: t.score.rank().corr(t.y),
    ],
)
def test_a_measurement_used_as_a_number_keeps_its_value(statistic, labels):
    table = pd.DataFrame({"user": labels, "dose": labels**0.5, "y": Y[: len(labels)]})
    table["score"] = 2 * labels + (np.arange(len(labels)) % 3 == 0)
    result = run(table, statistic, scheme=rs.Clusters(labels))
    by_row = run(
        np.arange(len(table)), lambda rows: statistic(table.iloc[rows]), scheme=rs.Clusters(labels)
    )
    assert_allclose(result.bootstrap_distribution, by_row.bootstrap_distribution)


WEIGHTS = pd.Series(np.linspace(1, 2, 12), np.unique(NAME))


@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (TABLE.assign(user=NAME), lambda t: (t.groupby("user").y.mean() * WEIGHTS).mean()),
        (TABLE.assign(user=NAME), lambda t: t.user.map(WEIGHTS).max()),
        (TABLE.assign(user=NAME), lambda t: grouped(t[t.user != "u03"])),
        ((USER, Y), lambda user, y: np.average(y, weights=WEIGHTS.to_numpy()[user])),
        (TABLE, lambda t: t.user.corr(t.y)),
    ],
)
def test_looking_labels_up_or_computing_with_them_is_refused(data, statistic):
    with pytest.raises(ValueError, match="renamed.*column of its own"):
        run(data, statistic, scheme=rs.Clusters(USER))


@pytest.mark.parametrize("seed", range(10))
def test_copies_count_apart_where_ties_hide_them(seed):
    user = np.arange(60) // 3
    y = np.random.default_rng(seed).integers(0, 3, 60)

    def median_of_medians(user, y):
        return np.median([np.median(y[user == each]) for each in np.unique(user)])

    with warnings.catch_warnings(action="ignore"):
        result = run((user, y), median_of_medians, scheme=rs.Clusters(user))
        expected = run(np.median(y.reshape(20, 3), axis=1), lambda each: np.median(each))
    assert_array_equal(result.bootstrap_distribution, expected.bootstrap_distribution)


@pytest.mark.parametrize("dtype", [int, str])
def test_groups_inside_clusters_need_the_cluster_too(dtype):
    table = TABLE.assign(visit=(2 * USER + np.arange(len(Y)) % 2).astype(dtype))
    with pytest.raises(ValueError, match="counts only once"):
        run(table, lambda t: t.groupby("visit").y.mean().mean(), scheme=rs.Clusters(USER))
    result = run(table, lambda t: t.groupby(["user", "visit"]).ngroups, scheme=rs.Clusters(USER))
    expected = run(table.groupby("user").visit.nunique().to_numpy(), lambda counts: counts.sum())
    assert_array_equal(result.bootstrap_distribution, expected.bootstrap_distribution)


def test_weights_that_would_stay_behind_are_refused():
    weighted = partial(np.average, weights=1 + USER % 2)
    for call in run, rs.jackknife:
        with pytest.raises(ValueError, match="weights would stay in place"):
            call(Y, weighted)
    assert run(Y, weighted, scheme=rs.Strata(USER % 2)).estimate == weighted(Y)


def test_the_joins_of_blocks_are_not_taken_for_an_extreme():
    walk = RNG.normal(size=200).cumsum()
    result = run(walk, lambda v: np.corrcoef(v[1:], v[:-1])[0, 1], scheme=rs.Blocks(5))
    assert (result.bootstrap_distribution < result.estimate).all()
    with pytest.warns(UserWarning, match="extremes"):
        run(walk, lambda v: v.max(), scheme=rs.Blocks(5), n_resamples=200)


def test_fixed_effects_are_fitted_to_each_copy():
    def within(table):
        centred = table[["x", "y"]] - table.groupby("user")[["x", "y"]].transform("mean")
        return rs.ols_coefficients(centred.x, centred.y)

    table = TABLE.assign(x=np.cos(Y)).sort_values("user")
    centred = table - table.groupby("user").transform("mean")
    plain = partial(run, scheme=rs.Clusters(table.user), method="plain")
    with warnings.catch_warnings(action="ignore"):  # The intercept is all rounding.
        result, expected = plain(table, within), plain((centred.x, centred.y), rs.ols_coefficients)
    assert_allclose(result.bootstrap_distribution, expected.bootstrap_distribution, atol=1e-12)


def test_a_copy_of_a_named_column_keeps_its_numbers():
    result = run(TABLE.assign(year=USER), lambda t: t.year.corr(t.y), scheme=rs.Clusters("user"))
    by_row = run(
        np.arange(len(Y)), lambda i: np.corrcoef(USER[i], Y[i])[0, 1], scheme=rs.Clusters(USER)
    )
    assert_allclose(result.bootstrap_distribution, by_row.bootstrap_distribution)


def test_the_way_out_of_that_refusal_works():
    table = TABLE.assign(weight=WEIGHTS.to_numpy()[USER])
    result = run(table, lambda t: grouped(t.assign(y=t.y * t.weight)), scheme=rs.Clusters(USER))
    expected = run(MEANS * WEIGHTS.to_numpy(), lambda values: values.mean())
    assert_allclose(result.bootstrap_distribution, expected.bootstrap_distribution)


@pytest.mark.parametrize("method", ["auto", "plain", "jackknife"])
@pytest.mark.parametrize(
    ("index", "statistic"),
    [
        (USER % 3, lambda s: s.groupby(level=0).mean().mean()),
        (NAME, lambda s: s[s.index < "u06"].mean()),
        (None, lambda s: np.polyfit(s.index, s, 1)[0]),
        (None, lambda s: s.groupby(TABLE.user % 2).mean().mean()),
        (pd.to_datetime(USER, unit="D"), lambda s: s[s.index.day_of_week < 5].mean()),
    ],
)
def test_an_index_that_is_read_stays_with_its_rows(index, statistic, method):
    call = partial(rs.jackknife) if method == "jackknife" else partial(run, method=method)
    series = pd.Series(Y, index)
    result = call(series, statistic, scheme=rs.Rows())
    by_row = call(np.arange(len(Y)), lambda rows: statistic(series.iloc[rows]))
    assert result.estimate == statistic(series)
    assert_allclose(result.to_frame(), by_row.to_frame())


def test_an_index_that_only_finds_rows_has_no_duplicates():
    result = run(TABLE.set_axis(Y), lambda t: t.drop(index=t.y.idxmax()).y.sum())
    assert result.standard_error == pytest.approx(
        run(Y, lambda y: y.sum() - y.max()).standard_error
    )


def test_a_cluster_named_by_two_columns_needs_its_label_in_one():
    table, scheme = TABLE.assign(school=USER // 4, room=USER % 4), rs.Clusters(USER)
    with pytest.raises(ValueError, match="counts only once"):
        run(table, lambda t: t.groupby(["school", "room"]).y.mean().mean(), scheme=scheme)
    both = run(table, lambda t: t.groupby(["school", "user"]).y.mean().mean(), scheme=scheme)
    assert both.standard_error == pytest.approx(run(table, grouped, scheme=scheme).standard_error)
    by_school = run(table, lambda t: t.groupby("school").y.mean().mean(), scheme=scheme)
    assert by_school.estimate == table.groupby("school").y.mean().mean()


DAYS = pd.date_range("2020-01-01", periods=len(Y))


@pytest.mark.parametrize("call", [run, rs.jackknife])
@pytest.mark.parametrize(
    "index",
    [
        *(DAYS, DAYS.to_period(), DAYS - DAYS[0], DAYS.date, DAYS.astype(str)),
        pd.MultiIndex.from_arrays([USER, DAYS]),
    ],
)
def test_a_time_index_needs_a_scheme(call, index):
    series = pd.Series(Y, index)
    with pytest.raises(ValueError, match=r"Blocks.*Rows"):
        call(series, np.mean)
    with pytest.raises(ValueError, match="time index"):
        call((Y, series.to_frame()), lambda *_: 0, paired=False)
    assert call(series, np.mean, scheme=rs.Rows()).standard_error == call(Y, np.mean).standard_error
    assert call(series, np.mean, scheme=rs.Blocks(3)).estimate == Y.mean()


def test_blocks_refuse_an_index_that_is_out_of_order_or_is_read():
    series, blocks = pd.Series(Y, DAYS), rs.Blocks(3)
    with pytest.raises(ValueError, match="time order"):
        run((Y, series.sort_values()), np.dot, scheme=blocks)
    with pytest.raises(ValueError, match="set_axis"):
        run(series, lambda s: s.resample("W").sum().std(), scheme=blocks)
    result = run(series, lambda s: s.set_axis(DAYS).resample("W").sum().std(), scheme=blocks)
    expected = run(Y, lambda y: pd.Series(y, DAYS).resample("W").sum().std(), scheme=blocks)
    assert result.standard_error == expected.standard_error


@both_methods
def test_polars_stays_polars(method):
    pl = pytest.importorskip("polars")
    series, table = pl.Series(Y), pl.DataFrame({"user": NAME, "y": Y})
    assert run(series, np.mean).method == "mean"
    result = run(series, lambda s: s.std(), method=method)
    assert_allclose(result.to_frame(), run(Y, lambda y: y.std(ddof=1), method=method).to_frame())
    result = run(
        table,
        lambda t: t.group_by("user").mean()["y"].mean(),
        scheme=rs.Clusters(table["user"]),
        method=method,
    )
    assert_allclose(result.to_frame(), run(MEANS, lambda m: m.mean(), method=method).to_frame())


@pytest.mark.parametrize("data", [pd.Index(Y), pd.array(Y), pd.Categorical(NAME)])
def test_other_containers_keep_their_type(data):
    assert set(run(data, lambda rows: type(rows) is type(data)).bootstrap_distribution) == {1}


@pytest.mark.parametrize(
    "statistic",
    [
        lambda v, axis=None: np.mean(v, axis=axis) / v.max(),
        lambda v, axis=None: np.mean(v, axis=axis) - v.min(),
        lambda v, axis=None: np.mean(v, axis=axis) / np.ptp(v),
        lambda v, axis=None: np.mean(v > np.median(v), axis=axis) + np.mean(v, axis=axis),
        lambda v, axis=None: np.mean(v, axis=axis) * len(np.unique(v)),
        lambda v, axis=None: np.sum(v, axis=axis) / len(v),
        lambda v, axis=None: np.mean(v, axis=axis) if v.min() > 0 else np.median(v, axis=axis) + 1,
    ],
)
@pytest.mark.parametrize("n", [6, 50])
@pytest.mark.filterwarnings("ignore")
def test_an_axis_that_is_half_honoured_is_not_used(statistic, n):
    for seed in range(15):
        values = np.random.default_rng(seed).lognormal(size=n)
        for data in values - values.min(), np.arange(n) % 4 * 1.0:
            assert run(data, statistic, n_resamples=2, rng=1).method == "batched"


@pytest.mark.parametrize("n", [5, 40_000, 150_000])
def test_the_axis_of_a_series_statistic_is_used_at_any_size(n):
    def mean_square(x, axis=0):
        return (x * x).mean(axis=axis)

    values = pd.Series(np.random.default_rng(0).uniform(size=n))
    result = rs.bootstrap(values, mean_square, n_resamples=200, rng=0)
    assert result.method == "vectorized"
    assert result.standard_error == pytest.approx((values**2).std(ddof=0) / n**0.5, rel=0.2)


@both_methods
@pytest.mark.filterwarnings("ignore:The bootstrap fails")
def test_a_statistic_with_its_own_generator_gets_distinct_draws(method):
    own = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="random numbers"):
        result = run(Y, lambda y: own.random(), n_resamples=64, n_jobs=2, method=method)
    assert len(set(result.bootstrap_distribution)) == 64
    with pytest.warns(UserWarning, match="random numbers"):
        result = rs.jackknife(Y, lambda y: own.random(), n_jobs=2)
    assert len(set(result.jackknife_distribution)) == len(Y)


@both_methods
def test_the_multiprocessing_backend(method):
    call = partial(run, TABLE, lambda t: grouped(t), scheme=rs.Clusters(USER), method=method)
    with joblib.parallel_config("multiprocessing", n_jobs=2):
        result = call()
        interval = result.interval("bca", 0.5)
    assert_array_equal(result.bootstrap_distribution, call().bootstrap_distribution)
    assert interval == call().interval("bca", 0.5)


def test_too_many_resamples_are_refused_at_once():
    with pytest.raises(ValueError, match="limited to 10,000,000"):
        run(Y, np.mean, n_resamples=10**10)
    with pytest.raises(ValueError, match="limited to 2,000,"):
        run(Y, lambda y: np.zeros(10**5), n_resamples=9999)


def test_a_threshold_on_whole_numbers_that_clusters_share_is_not_taken_for_a_grouping():
    family = np.arange(60) // 3
    age = 30 + family % 7
    result = rs.bootstrap(age, lambda a: np.sum(a < 100), scheme=rs.Clusters(family), rng=0)
    assert result.estimate == 60
    assert result.standard_error == 0


def test_a_warning_points_at_a_script_whose_name_begins_like_the_package():
    script = f"{rs.__path__[0]}_demo.py"
    with pytest.warns(UserWarning, match="extremes") as caught:
        exec(compile("rs.bootstrap(Y, np.max, rng=0)", script, "exec"))
    assert caught[0].filename == script
