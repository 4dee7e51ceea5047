"""The expanded interval, against Student's t and its definition written out."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.signal import lfilter
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score

import islr_resample as rs
from islr_resample.bootstrapping.intervals import t_quantile

NORMAL = np.random.default_rng(0).normal(50, 5, 300)
SKEWED = 5 + np.random.default_rng(1).lognormal(size=40)


def correlation(x, y, axis=-1):
    return np.mean(stats.zscore(x, axis) * stats.zscore(y, axis), axis)


@pytest.mark.parametrize("tail", [0.25, 0.025, 0.0005])
def test_the_t_quantile_is_scipys(tail):
    for df in 1, 1.5, 2, 4, 30, 1e7:
        assert t_quantile(df, tail) == pytest.approx(stats.t.isf(tail, df), rel=3e-4)


@pytest.mark.parametrize(
    "scheme", [None, rs.Strata(np.arange(300) % 3), rs.Clusters(np.arange(300) // 3), rs.Blocks(5)]
)
def test_the_default_has_one_name(scheme):
    result = rs.bootstrap(NORMAL, np.std, scheme=scheme, n_resamples=299, rng=0)
    low, high = interval = result.interval()
    assert (interval.method, interval.confidence_level) == ("expanded", 0.95)
    assert (low, high) == (interval.low, interval.high) == result.interval("expanded")
    assert "expanded" in repr(pickle.loads(pickle.dumps(interval)))


def by_hand(x, statistic, replicates):
    """The default interval for one sample, as the lesson writes it."""
    n, estimate = len(x), statistic(x)
    left_out = np.array([statistic(np.delete(x, i)) for i in range(n)])
    u = left_out.mean() - left_out
    a = np.sum(u**3) / (6 * np.sum(u**2) ** 1.5)
    z0 = stats.norm.ppf(np.mean(replicates < estimate) + np.mean(replicates == estimate) / 2)
    df = 1 / (1 / (n - 1) + max(stats.kurtosis(u, bias=False), 0) / (2 * n))
    ends = z0 + np.sqrt(n / (n - 1)) * stats.t.ppf([0.025, 0.975], df)
    return np.quantile(replicates, stats.norm.cdf(z0 + ends / (1 - a * ends)))


@pytest.mark.parametrize("x", [SKEWED, SKEWED[:12], NORMAL[:6], NORMAL])
@pytest.mark.parametrize("statistic", [np.mean, np.median, np.std])
def test_ten_lines_reproduce_it(x, statistic):
    result = rs.bootstrap(x, statistic, rng=0)
    expected = by_hand(x, statistic, result.bootstrap_distribution)
    assert_allclose(result.interval(), expected, atol=0.002 * np.ptp(expected))


def test_it_follows_a_change_of_scale():
    logs = np.random.default_rng(3).normal(0, 2, 40)
    run = partial(rs.bootstrap, logs, n_resamples=1999, method="plain", rng=0)
    of_log, direct = run(np.mean).interval(), run(lambda x: np.exp(x.mean())).interval()
    assert_allclose(np.log(direct), of_log, atol=0.03 * np.ptp(of_log))


@pytest.mark.parametrize("count", [3, 5])
def test_few_clusters_give_students_t_even_past_the_data_and_zero(count):
    means = np.linspace(0.1, 3, count)
    labels = np.repeat(range(count), 4)
    ours = rs.bootstrap(means[labels], np.mean, scheme=rs.Clusters(labels), rng=0).interval()
    theirs = stats.ttest_1samp(means, 0).confidence_interval()
    assert_allclose(ours, theirs, atol=0.06 * np.ptp(theirs))


def test_unequal_samples_give_welchs_interval():
    x, y = 4 * NORMAL[:6], NORMAL[6:60]
    ours = rs.bootstrap((x, y), lambda x, y, axis=-1: x.mean(axis) - y.mean(axis), rng=0).interval()
    theirs = stats.ttest_ind(x, y, equal_var=False).confidence_interval()
    assert_allclose(ours, theirs, atol=0.07 * np.ptp(theirs))


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("rows_in_unit", [1, 4])
def test_small_strata_get_back_the_variance_that_the_bootstrap_loses(size, rows_in_unit):
    stratum, place = np.divmod(unit := np.repeat(range(10 * size), rows_in_unit), size)
    scheme = rs.Strata(stratum) if rows_in_unit == 1 else rs.Clusters(unit, strata=stratum)
    result = rs.bootstrap(10 * stratum + place, np.mean, scheme=scheme, rng=0)
    error = np.sqrt(np.var(range(size), ddof=1) / (10 * size))
    expected = stats.t.interval(0.95, 10 * (size - 1), result.estimate, error)
    # The replicates are multiples of 1 / (10 * size), and so are the limits.
    assert_allclose(result.interval(), expected, atol=1 / (10 * size))


@pytest.mark.parametrize(("kind", "df"), [("circular", 21), ("moving", 21), ("stationary", 13.5)])
def test_blocks_go_t_standard_errors_each_way(kind, df):
    result = rs.bootstrap(NORMAL, np.mean, scheme=rs.Blocks(20, kind), n_resamples=299, rng=0)
    error = result.standard_error * np.sqrt(1 + 1 / np.sqrt(df))
    expected = stats.t.interval(0.95, df, NORMAL.mean(), error)
    assert_allclose(result.interval(), expected, rtol=1e-5)


@pytest.mark.filterwarnings("error")
def test_blocks_hold_an_autocorrelation_that_every_replicate_understates():
    series = lfilter([1], [1, -0.98], np.random.default_rng(0).standard_normal(400))
    result = rs.bootstrap(
        series,
        lambda v: np.corrcoef(v[1:], v[:-1])[0, 1],
        scheme=rs.Blocks(5),
        n_resamples=299,
        rng=0,
    )
    low, high = result.interval()
    assert result.bootstrap_distribution.max() < result.estimate
    assert low < result.estimate < high


def test_each_component_gets_its_own_levels():
    table = pd.DataFrame({"even": np.linspace(5, 6, 40), "skewed": SKEWED})
    options = {"n_resamples": 999, "method": "plain", "rng": 0}
    together = rs.bootstrap(table, lambda t: t.mean(), **options).interval().to_frame()
    for name in "even", "skewed":
        alone = rs.bootstrap(table[name].to_numpy(), np.mean, **options).interval()
        assert_allclose(together.loc[name], alone)


@pytest.mark.parametrize("scale", [1e-150, -3, 1e150])
def test_units_change_nothing(scale):
    plain, scaled = (rs.bootstrap(s * SKEWED, np.mean, rng=0).interval() for s in (1, scale))
    assert_allclose(np.sort(np.divide(scaled, scale)), plain)


@given(st.integers(6, 200), st.integers(1, 3), st.booleans())
def test_a_rare_or_common_outcome_stays_between_0_and_1(n, count, is_rare):
    outcomes = (np.arange(n) < count) == is_rare
    low, high = rs.bootstrap(outcomes, np.mean, n_resamples=1999, rng=n).interval()
    assert 0 <= low <= outcomes.mean() <= high <= 1


@pytest.mark.parametrize("seed", range(10))
def test_correlations_variances_and_percentages_keep_their_range(seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.lognormal(size=(2, 12))
    options = {"n_resamples": 999, "rng": rng}
    low, high = rs.bootstrap((x, x + noise / 2), correlation, paired=True, **options).interval()
    assert -1 <= low < high <= 1
    assert rs.bootstrap(x**2, np.var, **options).interval().low > 0
    assert rs.bootstrap(100 * (np.arange(30) > seed % 3), np.mean, **options).interval().high <= 100


@pytest.mark.parametrize("median", [np.median, lambda x: np.median(x)])
def test_ties_in_a_median_are_fine(median):
    options = {"n_resamples": 499, "rng": 0}
    assert rs.bootstrap([0] * 60 + [1, 7], median, **options).interval() == (0, 0)
    assert rs.bootstrap([3] * 3 + [4] * 27 + [5] * 30, median, **options).interval().high == 5


ARM = np.arange(40) % 2


@pytest.mark.parametrize(
    ("data", "statistic", "options"),
    [
        (np.zeros(200), np.mean, {}),
        ([True] * 20, lambda x: sum(x) / len(x), {}),
        ([2.5] * 20, np.median, {"scheme": rs.Blocks(2)}),
        (pd.Series(["no"] * 40), lambda s: (s == "yes").mean(), {"scheme": rs.Clusters(ARM)}),
        (pd.DataFrame({"bought": 0, "id": range(40)}), lambda t: t.bought.mean(), {}),
        ((ARM, 0 * ARM), rs.mean_difference, {"scheme": rs.Strata(ARM), "paired": True}),
        ((np.zeros(9), np.zeros(12)), lambda x, y: x.mean() - y.mean(), {}),
        ((ARM, ARM), accuracy_score, {"paired": True}),
        ((ARM, ARM), lambda y, guess: np.mean(y == guess), {"paired": True}),
        (NORMAL[:40], lambda x: np.mean(x > 99), {}),
        ((ARM, ARM | (np.arange(40) < 9)), lambda y, guess: guess[y == 1].mean(), {"paired": True}),
        ((ARM, ARM + NORMAL[:40] / 1000), roc_auc_score, {"paired": True}),
    ],
)
def test_no_exception_in_the_data_is_not_certainty(data, statistic, options):
    result = rs.bootstrap(data, statistic, n_resamples=199, rng=0, **options)
    with pytest.raises(ValueError, match=r"certain.*binomtest"):
        result.interval()
    assert result.interval("percentile") == (result.estimate, result.estimate)


EVENT = (np.arange(40) < 6) & (ARM == 1)


@pytest.mark.parametrize(
    ("data", "statistic", "options"),
    [
        ((ARM, EVENT), rs.mean_difference, {"paired": True, "scheme": rs.Strata(ARM)}),
        ((ARM, EVENT), lambda g, y: y[g == 1].mean() - y[g == 0].mean(), {"paired": True}),
        ((EVENT[::2], EVENT[1::2]), lambda a, b: b.mean() - a.mean(), {"paired": False}),
    ],
)
def test_an_arm_with_no_events_is_not_certain(data, statistic, options):
    with pytest.raises(ValueError, match="20 rows of one group.*fisher_exact"):
        rs.bootstrap(data, statistic, n_resamples=199, rng=0, **options).interval()


@pytest.mark.parametrize("statistic", [recall_score, accuracy_score])
def test_a_constant_arm_is_fine_if_it_is_ignored_or_pooled(statistic):
    low, high = rs.bootstrap((ARM, 1 * EVENT), statistic, paired=True, rng=0).interval()
    assert low < statistic(ARM, EVENT) < high


def test_a_constant_component_is_named():
    table = pd.DataFrame({"skewed": SKEWED, "fixed": 3.0})
    with pytest.raises(ValueError, match="component fixed"):
        rs.bootstrap(table, lambda t: t.mean(), n_resamples=199, rng=0).interval()


@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (np.arange(200) % 40, lambda x: stats.entropy(np.bincount(x))),
        (NORMAL[:40] + 20 * ARM, lambda y: y[ARM == 1].mean() - y[ARM == 0].mean()),
    ],
)
def test_replicates_off_centre_are_refused_but_still_drawn(data, statistic):
    result = rs.bootstrap(data, statistic, n_resamples=199, rng=0)
    with pytest.raises(ValueError, match="100% of the replicates.*below"):
        result.interval()
    assert result.plot().get_legend_handles_labels()[1] == ["Estimate"]


def test_a_random_statistic_is_sent_to_the_percentile_interval():
    rng = np.random.default_rng(0)
    result = rs.bootstrap(NORMAL, lambda x: rng.choice(x), n_resamples=999, rng=0)
    with pytest.raises(ValueError, match='different values.*"percentile"'):
        result.interval()


@pytest.mark.parametrize("options", [{}, {"method": "plain"}, {"n_jobs": 2}], ids=str)
@pytest.mark.parametrize("takes_axis", [False, True])
def test_a_statistic_that_has_changed_since_the_bootstrap_is_refused(takes_axis, options):
    power = 1

    def moment(x, axis=None):
        return (x**power).mean(axis=axis)

    statistic = moment if takes_axis else lambda x: moment(x)
    result = rs.bootstrap(SKEWED, statistic, n_resamples=999, rng=0, **options)
    power = -1
    with pytest.raises(ValueError, match="variable that has changed"):
        result.interval()
    power = 1
    assert result.interval().low < SKEWED.mean() < result.interval().high


def test_an_interval_with_a_limit_replaced_can_be_printed():
    interval = rs.bootstrap(SKEWED, np.mean, rng=0).interval()._replace(low=0.0)
    assert repr(interval).startswith("Interval(low=0, high=")


def test_a_dear_jackknife_is_skipped_and_the_skewness_kept():
    sizes, x = [], np.random.default_rng(0).lognormal(0, 2, 2100)

    def mean(values):
        sizes.append(len(values))
        return values.mean()

    result = rs.bootstrap(x, mean, n_resamples=1999, rng=0)
    default = result.interval()
    assert sum(size < len(x) for size in sizes) < 10  # The jackknife would make 2,100 such calls.
    bca, percentile = result.interval("bca"), result.interval("percentile")
    assert abs(default.high - bca.high) < abs(percentile.high - bca.high) / 4


def test_a_statistic_that_needs_all_n_rows_still_gets_an_interval():
    weights = np.full(10, 0.1)
    result = rs.bootstrap(NORMAL[:10], lambda x: x @ weights, rng=0)
    theirs = stats.ttest_1samp(NORMAL[:10], 0).confidence_interval()
    assert_allclose(result.interval(), theirs, atol=0.07 * np.ptp(theirs))
