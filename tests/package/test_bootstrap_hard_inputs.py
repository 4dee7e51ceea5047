"""Inputs on which a bootstrap is easily and silently wrong."""

import copy
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import islr_resample as rs

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).exponential(2, 30)
INTERVALS = ["percentile", "normal", "basic", "bca"]
auto = partial(rs.bootstrap, n_resamples=400, rng=0)
plain = partial(auto, method="plain")
bootstraps = pytest.mark.parametrize("run", [auto, plain], ids=["auto", "plain"])
everywhere = pytest.mark.parametrize(
    "run", [auto, plain, rs.jackknife], ids=["auto", "plain", "jackknife"]
)


def error_of_mean(x):
    return np.std(x, ddof=1) / np.sqrt(len(x))


@everywhere
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ((X, X), {}, "paired=True"),
        ((X, X[:5], X), {}, "paired=True"),
        ((X, X[:5]), {"paired": True}, "one length"),
        ((X, X), {"paired": "no"}, "True or False"),
        ((pd.Series(X), pd.Series(X)[::-1]), {"paired": True}, "different indexes"),
        ([1.0], {}, "at least 2 rows"),
        ([], {}, "at least 2 rows"),
        ((), {}, "at least 2 rows"),
        (X[None], {}, "at least 2 rows"),
        (pd.DataFrame({"a": [1], "b": [2]}), {}, "at least 2 rows"),
        ((X, X[:1]), {}, "at least 2 rows"),
        ((1.0, 2.0, 3.0), {}, "in a list"),
        ({"x": X}, {}, "got dict"),
        (iter(X), {}, "must be an array"),
    ],
)
def test_bad_data_is_refused_before_any_work(run, data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run(data, lambda *samples: pytest.fail("The statistic was called."), **options)


@everywhere
@pytest.mark.parametrize("value", [None, "1.5", 1j, {"a": 1}, [], [1, [2]], pd.DataFrame([[1]])])
def test_a_statistic_must_return_real_numbers(run, value):
    with pytest.raises(TypeError, match="statistic"):
        run(X, lambda x: value)


@everywhere
def test_a_statistic_must_keep_its_shape(run):
    with pytest.raises(ValueError, match="same shape"):
        run(X, np.unique)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: auto(X, "mean"), "must be a function"),
        (lambda: auto(X, np.mean, n_resamples=1), "at least 2"),
        (lambda: auto(X, np.mean, n_resamples=1e3), "whole number"),
        (lambda: auto(X, np.mean, method="bca"), "plain"),
        (lambda: auto(X, np.mean, standard_error=lambda x: [1, 2]), "one value for each"),
        (lambda: auto(X, np.mean).interval("t"), "studentized"),
        (lambda: auto(X, np.mean).interval(0.9), "method must be"),
        (lambda: auto(X, np.mean).interval("studentized"), "standard_error="),
        (lambda: auto(X, np.mean, standard_error=lambda x: -1).interval("studentized"), "negative"),
    ],
)
def test_bad_options_are_refused(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("level", [95, 1, 0, -0.5, np.nan, "0.95"])
@pytest.mark.parametrize("method", [None, *INTERVALS, "studentized"])
def test_a_level_outside_0_and_1_is_refused(method, level):
    with pytest.raises(ValueError, match=r"0\.95 for 95%"):
        auto(X, np.mean).interval(method, level)


@bootstraps
def test_pairs_stay_together(run):
    result = run((X, X + np.cos(X)), lambda x, y: np.corrcoef(x, y)[0, 1], paired=True)
    assert result.interval("percentile").low > 0.8


@everywhere
@pytest.mark.parametrize("index", [[0, 1, 2] * 10, ["a"] * 30, range(30, 0, -1)])
def test_rows_are_taken_by_position_and_reindexed(run, index):
    def total(table, series):
        is_fresh.append(table.index.equals(pd.RangeIndex(len(table))))
        return (table["x"] * series).sum()

    table, is_fresh = pd.DataFrame({"x": X}, index=index), []
    result = run((table, table["x"]), total, paired=True)
    assert all(is_fresh[-30:])
    assert result.standard_error == pytest.approx(run((X, X), np.dot, paired=True).standard_error)


def spoil_flat(x):
    value = np.mean(x)
    x[:] = [0.0] * len(x)
    return value


def spoil_rows(rows):
    return np.mean([spoil_flat(row) for row in rows])


def spoil_table(table):
    value = table["x"].mean()
    table.loc[:, "x"] = 0.0
    table["new"] = 1
    del table["name"]
    return value


@everywhere
@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (X, spoil_flat),
        (X, lambda x, axis=-1: (x.mean(axis), x.fill(0))[0]),
        (X.tolist(), spoil_flat),
        (pd.Series(X), spoil_flat),
        (pd.DataFrame({"x": X, "name": "a"}), spoil_table),
        (X[:, None].tolist(), spoil_rows),
        (list(X[:, None]), spoil_rows),
        (np.fromiter(X[:, None].tolist(), object), spoil_rows),
    ],
)
def test_a_statistic_may_change_its_argument(run, data, statistic):
    mine = copy.deepcopy(data)
    result, expected = run(mine, statistic), run(X, lambda x: x.mean())
    assert repr(mine) == repr(data)
    assert result.estimate == pytest.approx(X.mean())
    assert result.standard_error == pytest.approx(expected.standard_error, rel=0.15)
    if run is not rs.jackknife and result.method == expected.method:
        assert_allclose(result.interval(), expected.interval())


@bootstraps
def test_the_standard_error_function_gets_its_own_resample(run):
    spoiled = run(X, spoil_flat, standard_error=error_of_mean)
    clean = run(X, lambda x: x.mean(), standard_error=error_of_mean)
    assert spoiled.interval("studentized") == clean.interval("studentized")


@everywhere
def test_a_statistic_may_reuse_its_output_array(run):
    out = np.empty(1)
    result = run(X[:, None], lambda x: x.mean(axis=0, out=out))
    assert_allclose(result.standard_error, run(X, lambda x: x.mean()).standard_error)


def test_later_changes_to_the_data_do_not_reach_the_result():
    x = X.copy()
    result = auto(x, np.std)
    x[:] = result.bootstrap_distribution[:] = 0
    assert result.interval("bca", 0.8) == auto(X, np.std).interval("bca", 0.8)


@bootstraps
@pytest.mark.parametrize("value", [0, 0.1, 1e9 + 0.1, True])
@pytest.mark.parametrize("statistic", [np.mean, np.median, lambda x: x.mean()])
@pytest.mark.parametrize("scheme", [None, rs.Clusters([0, 0, 0, 1, 2, 2, 3]), rs.Blocks(1)])
def test_constant_data_has_no_spread(run, value, statistic, scheme):
    result = run(np.full(7, value), statistic, scheme=scheme)
    assert result.standard_error == result.bias == 0
    for method in "percentile", "normal", "basic":
        assert result.interval(method) == (result.estimate, result.estimate)


def test_constant_data_in_the_jackknife_and_the_studentized_interval():
    assert rs.jackknife([0.1] * 7, np.mean).standard_error == 0
    assert rs.jackknife([0.1] * 7, lambda x: np.mean(x)).standard_error == 0
    assert auto([2] * 7, np.mean, standard_error=error_of_mean).interval("studentized") == (2, 2)


@bootstraps
@pytest.mark.parametrize("statistic", [np.median, np.mean, np.sum, np.ptp, lambda x: len(set(x))])
@pytest.mark.parametrize("data", [[1, 2, 2, 2, 2, 2, 3], [0] * 29 + [1], [0, 1], list(range(40))])
def test_ties_and_integer_statistics_give_finite_ordered_limits(run, statistic, data):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        result = run(data, statistic)
        for method in INTERVALS:
            low, high = result.interval(method, 0.999)
            assert -np.inf < low <= high < np.inf


@pytest.mark.parametrize(
    ("run", "zero", "one"), [(plain, 0, 1), (auto, 0, 1), (auto, 0.1, 0.7), (auto, 1e6, 1e6 + 0.1)]
)
@pytest.mark.parametrize("statistic", [np.mean, lambda x: x.mean()])
def test_two_of_thirty_mirrors_twenty_eight(run, zero, one, statistic):
    is_rare = np.arange(30) < 2
    few = run(np.where(is_rare, one, zero), statistic, n_resamples=9999).interval("bca", 0.8)
    many = run(np.where(is_rare, zero, one), statistic, n_resamples=9999).interval("bca", 0.8)
    assert_allclose(np.add(few, many[::-1]), zero + one, rtol=1e-12)
    assert_allclose((np.array(few) - zero) / (one - zero), [1 / 30, 5 / 30], atol=1e-7)


def test_an_unbounded_studentized_interval_is_refused():
    result = auto([1] * 2 + [0] * 28, np.mean, standard_error=error_of_mean)
    with pytest.raises(ValueError, match=r"standard error is 0 on \d+ of 400"):
        result.interval("studentized")


@pytest.mark.parametrize(
    "statistic",
    [
        max,
        np.min,
        partial(np.percentile, q=100),
        lambda x: 2 * np.sort(x)[-1],
        lambda x: x.max() - x.min(),
        lambda x: [x.mean(), x.min()],
    ],
)
@everywhere
def test_extremes_get_a_warning(run, statistic):
    with pytest.warns(UserWarning, match="extremes") as caught:
        result = run(X, statistic)
    assert caught[0].filename == __file__
    for method in [] if run is rs.jackknife else INTERVALS:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            assert np.isfinite(result.interval(method)).all()
        assert any("extremes" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("method", ["percentile", "basic", "bca", "studentized"])
def test_a_thin_tail_gets_a_warning(method):
    result = auto(X, np.mean, standard_error=error_of_mean)
    assert result.interval(method, 0.9).low < X.mean()
    with pytest.warns(UserWarning, match="at least 9999"):
        result.interval(method, 0.999)


def test_bca_warns_when_its_correction_runs_out_of_replicates():
    with pytest.warns(UserWarning, match="most extreme"):
        auto(np.r_[X, 100], np.var, n_resamples=199).interval("bca")


@everywhere
@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("wrap", [np.array, list, lambda x: pd.DataFrame({"x": x, "y": X})])
def test_gaps_that_reach_the_estimate_are_counted_and_located(run, gap, wrap):
    x = X.copy()
    x[[4, 9, 20]] = gap
    with pytest.raises(ValueError, match=r"data is NaN or infinite in 3 rows \(4, 9, 20;"):
        run(wrap(x), lambda sample: np.asarray(sample).mean())


@everywhere
def test_gaps_in_some_replicates_are_counted(run):
    with pytest.raises(ValueError, match=r"not finite .* \d+ of (400|30) .*first on number \d"):
        run(X, lambda x: x.mean() if X[3] in x else np.nan)


@everywhere
def test_gaps_that_are_handled_or_never_read_are_fine(run):
    expected = run(X, lambda x: x.mean()).standard_error
    table = pd.DataFrame({"x": X, "unused": np.nan})
    assert run(table, lambda t: t["x"].mean()).standard_error == pytest.approx(expected)
    for data, statistic in (
        (np.r_[X, np.nan], np.nanmean),
        (pd.Series([*X, None], dtype="Float64"), np.mean),
    ):
        assert run(data, statistic).standard_error == pytest.approx(expected, rel=0.15)


@everywhere
@pytest.mark.parametrize(
    ("dtype", "offset"),
    [
        ("int32", 2e9),
        ("uint32", 4e9),
        ("int64", 4e9),
        ("float32", 1e7),
        ("float16", 1e3),
        ("int8", 99),
    ],
)
@pytest.mark.parametrize("wrap", [np.array, list, pd.Series, pd.DataFrame])
def test_narrow_types_give_the_float64_answer(run, dtype, offset, wrap):
    def power(sample):
        return (np.asarray(sample) ** 3).sum() / len(sample)

    x = (offset + X.round()).astype(dtype)
    options = {} if run is rs.jackknife else {"n_resamples": 30}
    for statistic in np.mean, power:
        result, wide = (run(wrap(v), statistic, **options) for v in (x, x.astype(float)))
        assert_allclose(result.to_frame(), wide.to_frame(), rtol=1e-12)


def test_nullable_columns_are_widened_and_row_numbers_stay_integers():
    table = pd.DataFrame({"x": pd.array([2e9, None, 2e9 + 4], "Int32"), "row": np.int32([0, 1, 2])})
    result = rs.jackknife(table, lambda t: (t["x"] + t["x"]).mean() + 0 * X[t["row"]].sum())
    assert_array_equal(result.jackknife_distribution, [4e9 + 8, 4e9 + 4, 4e9])


@everywhere
def test_fields_of_a_record_array_are_widened(run):
    x = (1e7 + X).astype("float32")
    result = run(np.rec.fromarrays([x], names="x"), lambda records: records.x.mean())
    assert result.standard_error == run(x.astype(float), lambda x: x.mean()).standard_error


@everywhere
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_standard_error_scales_with_the_unit(run, unit):
    expected = run(X, np.mean).standard_error
    assert run(X * unit, np.mean).standard_error / unit == pytest.approx(expected)


@everywhere
def test_a_regression_must_be_paired(run):
    with pytest.raises(ValueError, match="paired=True"):
        run((X, X**2), rs.ols_coefficients, paired=False)


def test_an_exact_fit_has_no_spread():
    result = auto((X, 2 * X + 1), rs.ols_coefficients, paired=True)
    assert_array_equal(result.standard_error, 0)
    assert_allclose(result.interval("bca"), [[1, 2], [1, 2]])


def test_an_offset_changes_nothing():
    for run in auto, rs.jackknife:
        assert run(X + 1e9, np.mean).standard_error == pytest.approx(run(X, np.mean).standard_error)
    assert_allclose(
        np.subtract(auto(X + 1e9, np.mean).interval(), 1e9), auto(X, np.mean).interval(), 1e-6
    )
