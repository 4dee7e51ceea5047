"""The shortcuts for scikit-learn's metrics and for `mean_difference` equal calling them."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics

import islr_resample as rs
from islr_resample.bootstrapping import shortcuts

pytestmark = pytest.mark.filterwarnings("ignore")

BINARY = [
    metrics.accuracy_score,
    metrics.zero_one_loss,
    metrics.balanced_accuracy_score,
    metrics.precision_score,
    partial(metrics.precision_score, zero_division=1),
    partial(metrics.recall_score, pos_label=0),
    metrics.f1_score,
    partial(metrics.fbeta_score, beta=2),
]
MULTICLASS = [
    metrics.balanced_accuracy_score,
    *(partial(metrics.f1_score, average=each) for each in ("macro", "micro", "weighted")),
    partial(metrics.precision_score, average="macro", zero_division=1),
    partial(metrics.recall_score, average="macro"),
]
LOSSES = [
    metrics.mean_squared_error,
    metrics.root_mean_squared_error,
    metrics.mean_absolute_error,
    metrics.mean_absolute_percentage_error,
    metrics.r2_score,
]
CASES = [
    *((each, "labels", "confusion table") for each in BINARY),
    *((each, "classes", "confusion table") for each in MULTICLASS),
    *((each, "numbers", "loss") for each in LOSSES),
    (metrics.brier_score_loss, "scores", "loss"),
    (metrics.log_loss, "scores", "loss"),
    (metrics.roc_auc_score, "scores", "auc"),
    (rs.mean_difference, "scores", "mean difference"),
]
SCHEMES = {
    "rows": lambda n: None,
    "strata": lambda n: rs.Strata(np.arange(n) % 2),
    "clusters": lambda n: rs.Clusters(np.arange(n) % (n // 3 + 1)),
    "both": lambda n: rs.Clusters(np.arange(n) % (n // 6 * 2 + 2), strata=np.arange(n) % 2),
    "circular": lambda n: rs.Blocks(3),
    "stationary": lambda n: rs.Blocks(3, "stationary"),
}


def make(kind, n, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    if kind == "scores":  # Rounded, so that they tie within and between the classes.
        return y, (0.2 * y + 0.8 * rng.random(n)).round(1).clip(0.05, 0.95)
    if kind == "numbers":
        return (y := rng.normal(50, 3, n)), y + rng.normal(size=n)
    if kind == "classes":  # The last two classes are rare, so resamples often lack them.
        return tuple(rng.choice(list("abcd"), (2, n), p=[0.5, 0.4, 0.05, 0.05]))
    return y, (rng.random(n) < 0.1 + 0.2 * y).astype(int)


@pytest.mark.parametrize(("statistic", "kind", "route"), CASES)
@settings(max_examples=4)
@given(st.integers(20, 30), st.integers(0, 99), st.sampled_from(list(SCHEMES)))
def test_a_shortcut_equals_the_metric_on_the_same_resamples(statistic, kind, route, n, seed, name):
    data, scheme, drawn = make(kind, n, seed), SCHEMES[name](n) or rs.Rows(), []
    draw = type(scheme).draw

    def record(self, count, rng):
        drawn.extend(map(np.copy, batch := draw(self, count, rng)))
        return batch

    def totals_of_rows(table, scheme, count, rng):
        return np.array([table[:, rows].sum(axis=1) for rows in scheme.draw(count, rng)]).T

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(scheme), "draw", record)
        patch.setattr(shortcuts.totals, "_draw_totals", totals_of_rows)
        result = rs.bootstrap(data, statistic, paired=True, scheme=scheme, n_resamples=8, rng=0)
    assert result.method == route
    expected = [statistic(data[0][rows], data[1][rows]) for rows in drawn]
    assert_allclose(result.bootstrap_distribution, expected, atol=1e-12)

    unit = result.scheme.units.codes if result.scheme.units else np.arange(n)
    expected = [statistic(data[0][unit != u], data[1][unit != u]) for u in np.unique(unit)]
    assert result._jackknife.has_formula
    found = rs.jackknife(data, statistic, paired=True, scheme=scheme).jackknife_distribution
    assert_allclose(found, expected, atol=1e-12)


def f1_by_hand(y, predicted):
    return 2 * (y & predicted).sum() / (y.sum() + predicted.sum())


def difference_by_hand(labels, y):
    return y[labels == 1].mean() - y[labels == 0].mean()


@pytest.mark.parametrize("name", SCHEMES)
@pytest.mark.parametrize("n", [80, 700])
@pytest.mark.parametrize("count", [499, 2000])
@pytest.mark.parametrize(
    ("statistic", "by_hand", "kind"),
    [(metrics.f1_score, f1_by_hand, "labels"), (rs.mean_difference, difference_by_hand, "scores")],
)
def test_drawn_totals_have_the_loops_distribution(name, n, count, statistic, by_hand, kind):
    run = partial(rs.bootstrap, make(kind, n), paired=True, scheme=SCHEMES[name](n))
    fast, slow = run(statistic, n_resamples=count, rng=0), run(by_hand, n_resamples=2000, rng=1)
    assert fast.method != slow.method == "batched"
    values = (each.bootstrap_distribution.round(9) for each in (fast, slow))
    assert scipy.stats.ks_2samp(*values, method="asymp").pvalue > 1e-5


LABELS, SCORES = make("labels", 40), make("scores", 40)
WORDS = np.array(["no", "yes"])


@pytest.mark.parametrize(
    ("data", "statistic", "route"),
    [
        ([WORDS[v] for v in LABELS], partial(metrics.f1_score, pos_label="yes"), "confusion table"),
        ([WORDS[v].tolist() for v in LABELS], metrics.accuracy_score, "confusion table"),
        ([pd.Series(v == 1) for v in LABELS], metrics.recall_score, "confusion table"),
        (LABELS, partial(metrics.recall_score, average=None), "confusion table"),
        ((pd.Series(WORDS[SCORES[0]], dtype="category"), SCORES[1]), metrics.roc_auc_score, "auc"),
        ((WORDS[SCORES[0]], list(SCORES[1])), rs.mean_difference, "mean difference"),
        (SCORES, partial(metrics.roc_auc_score, max_fpr=0.5), "batched"),
        (SCORES, partial(metrics.roc_auc_score, sample_weight=None), "batched"),
        (SCORES, metrics.average_precision_score, "batched"),
        (SCORES, metrics.r2_score, "batched"),
        (LABELS, partial(metrics.accuracy_score, normalize=False), "batched"),
        (LABELS, partial(metrics.balanced_accuracy_score, adjusted=True), "batched"),
        (LABELS, partial(metrics.f1_score, labels=[1], average="macro"), "batched"),
        (LABELS, lambda y, p: metrics.accuracy_score(y, p), "batched"),
        ([np.c_[v, v] for v in SCORES], metrics.mean_squared_error, "batched"),
    ],
)
def test_which_route_is_taken(data, statistic, route):
    result = rs.bootstrap(tuple(data), statistic, paired=True, n_resamples=2, rng=0)
    assert result.method == route
    if route != "batched":
        expected = statistic(*(np.asarray(each)[1:] for each in data))
        assert_allclose(
            rs.jackknife(tuple(data), statistic, paired=True).jackknife_distribution[0], expected
        )
        assert_allclose(pickle.loads(pickle.dumps(result)).interval("bca"), result.interval("bca"))


def test_plain_takes_no_shortcut(monkeypatch):
    monkeypatch.setattr(shortcuts, "SHORTCUTS", [lambda *_: pytest.fail("A shortcut was tried.")])
    result = rs.bootstrap(LABELS[1], np.mean, method="plain", n_resamples=400, rng=0)
    assert result.interval("bca").low < result.estimate


@pytest.mark.parametrize("statistic", [metrics.roc_auc_score, rs.mean_difference])
def test_a_resample_without_a_class_is_refused(statistic):
    data = (np.arange(30) < 2, np.arange(30.0))
    with pytest.raises(ValueError, match="Strata"):
        rs.bootstrap(data, statistic, paired=True, rng=0)
    with pytest.raises(ValueError, match="paired=True"):
        rs.bootstrap(data, statistic, paired=False)
    assert rs.bootstrap(data, statistic, paired=True, scheme=rs.Strata(data[0])).method != "batched"


def test_an_experiment_on_users_has_the_error_of_two_groups_of_users():
    rng, user = np.random.default_rng(0), np.arange(2000) // 10
    arm, y = user % 2, rng.normal(size=200)[user] + rng.normal(size=2000) + 1e9
    means = (y - 1e9).reshape(100, 2, 10).mean(axis=2)
    options = {"paired": True, "scheme": rs.Clusters(user, strata=arm)}
    welch = np.hypot(*scipy.stats.sem(means))
    result = rs.bootstrap((arm, y), rs.mean_difference, rng=0, **options)
    assert result.standard_error == pytest.approx(welch, rel=0.03)
    assert rs.jackknife((arm, y), rs.mean_difference, **options).standard_error == pytest.approx(
        welch
    )
