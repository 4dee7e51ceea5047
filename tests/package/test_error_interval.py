import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import fbeta_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV

import islr_resample as rs


def as_in_the_paper(X, y, k, n_repeats):
    """Algorithm 1 of Bates, Hastie and Tibshirani, with every model fitted afresh."""

    def losses(train, test):
        return (y[test] - LinearRegression().fit(X[train], y[train]).predict(X[test])) ** 2

    tests = [test for _, test in rs.KFold(k, n_repeats=n_repeats).split(X)]
    a, b, inner, outer = [], [], [], []
    for start in range(0, len(tests), k):
        folds = tests[start : start + k]
        for j, fold in enumerate(folds):
            rest = folds[:j] + folds[j + 1 :]
            e_in = np.concatenate([losses(np.setdiff1d(np.concatenate(rest), f), f) for f in rest])
            e_out = losses(np.concatenate(rest), fold)
            a.append((e_in.mean() - e_out.mean()) ** 2)
            b.append(e_out.var(ddof=1) / len(fold))
            inner.extend(e_in)
            outer.extend(e_out)
    naive = np.sqrt(np.reshape(outer, (n_repeats, -1)).var(axis=1, ddof=1).mean() / len(y))
    spread = np.sqrt(max(0, (np.mean(a) - np.mean(b)) * (k - 1) / k))
    bias = (1 + (k - 2) / k) * (np.mean(inner) - np.mean(outer))
    return np.mean(inner) - bias, np.clip(spread, naive, naive * np.sqrt(k)), np.array(outer)


@pytest.mark.parametrize("seed", range(4))
def test_it_follows_the_papers_algorithm(seed):
    X, y = rs.datasets.make_linear(60, 10, rng=seed)
    estimate, spread, losses = as_in_the_paper(X, y, k=5, n_repeats=3)
    result = rs.error_interval(LinearRegression(), X, y, cv=5, n_repeats=3, confidence_level=0.9)
    assert result.estimate == pytest.approx(estimate)
    assert result.standard_error == pytest.approx(spread)
    deviations = losses - losses.reshape(3, -1).mean(axis=1).repeat(60)
    df = 1 / (1 / 59 + 1.5 * max(stats.kurtosis(deviations), 0) / 120)
    logs = stats.t.interval(0.9, max(df, 4), np.log(estimate), spread / losses.mean())
    assert tuple(result) == pytest.approx(np.exp(logs), rel=1e-3)


def written_out_for_a_score(X, y, scorer, k):
    """One repeat, with every model fitted afresh and scored by scikit-learn."""
    folds = [test for _, test in rs.KFold(k, stratify=True).split(X, y)]

    def score(left_out, rows):
        train = np.setdiff1d(range(len(y)), np.concatenate([folds[i] for i in left_out]))
        return scorer(LogisticRegression().fit(X[train], y[train]), X[rows], y[rows])

    outer = np.array([score([i], folds[i]) for i in range(k)])
    pairs = [(i, j) for i in range(k) for j in range(k) if i != j]
    on_j = {(i, j): score([i, j], folds[j]) for i, j in pairs}
    on_both = np.mean([score([i, j], np.r_[folds[i], folds[j]]) for i, j in pairs])
    inner = np.reshape(list(on_j.values()), (k, -1)).mean(axis=1)
    noise = np.mean([(on_j[i, j] - on_j[j, i]) ** 2 / 2 for i, j in pairs])
    variance = np.clip((np.mean((inner - outer) ** 2) - noise) * (k - 1) / k, noise / k, noise)
    effects = {}
    for label in 0, 1:
        doubled = [score([i], np.r_[f, f[y[f] == label]]) for i, f in enumerate(folds)]
        effects[label] = np.mean(doubled - outer) * (1 + 1 / np.mean(y == label))
    variance += stats.sem([effects[label] for label in y]) ** 2
    training_bias = (k - 2) / k * (inner.mean() - outer.mean())
    return outer.mean() - training_bias - 2 * (inner.mean() - on_both), np.sqrt(variance)


def rare_outcome(n=160):
    X, y = np.random.default_rng(0).standard_normal((n, 3)), (np.arange(n) % 8 == 0).astype(int)
    X[:, 0] += 1.8 * y
    return X, y


@pytest.mark.parametrize(
    "scoring", ["roc_auc", "average_precision", make_scorer(fbeta_score, beta=2)]
)
def test_a_score_follows_its_definition(scoring):
    X, y = rare_outcome()
    result = rs.error_interval(LogisticRegression(), X, y, scoring=scoring, cv=4, n_repeats=1)
    expected = written_out_for_a_score(X, y, get_scorer(scoring), 4)
    assert (result.estimate, result.standard_error) == pytest.approx(expected)
    assert 0 < result.low < result.estimate < result.high < 1


def test_the_auc_of_a_search_is_named_and_tuned_within_each_fit():
    X, y = rare_outcome()
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2, scoring="roc_auc")
    options = {"scoring": "roc_auc", "cv": 3, "n_repeats": 1, "groups": np.arange(160) // 2}
    tuned, fixed = (rs.error_interval(m, X, y, **options) for m in (search, LogisticRegression()))
    assert tuned.interval == pytest.approx(fixed.interval)
    assert "roc_auc" in repr(tuned)
    assert tuned.plot().get_xlabel() == tuned.to_frame().index[0] == "roc_auc"


def test_a_perfect_auc_is_only_as_sure_as_the_rare_class_allows():
    _, y = rare_outcome()
    low, high = rs.error_interval(LogisticRegression(), y, y, scoring="roc_auc", cv=4, n_repeats=1)
    assert (low, high) == pytest.approx((20 / (20 + stats.t.ppf(0.975, 19) ** 2), 1), rel=1e-4)


def test_a_score_that_mirrors_a_loss_gets_the_mirrored_interval():
    arguments, options = (LogisticRegression(), *rare_outcome()), {"cv": 3, "n_repeats": 2}
    low, high = rs.error_interval(*arguments, **options)
    accuracy = rs.error_interval(*arguments, scoring="accuracy", **options)
    assert accuracy.interval == pytest.approx((1 - high, 1 - low))
    assert rs.error_interval(*arguments, loss=np.not_equal, **options).interval == (low, high)


@pytest.mark.parametrize(("scoring", "top"), [("r2", 1), ("neg_root_mean_squared_error", 0)])
def test_a_regressors_score_holds_the_truth_and_stays_below_its_top(scoring, top):
    data = rs.datasets.make_linear(200, 3)
    error = data.true_error(LinearRegression().fit(*data))
    truth = -np.sqrt(error) if top == 0 else 1 - error / rs.datasets.make_linear(20000, 3).y.var()
    low, high = rs.error_interval(LinearRegression(), *data, scoring=scoring, n_repeats=3)
    assert truth - 0.3 < low < truth < high < min(top, truth + 0.3)


def test_the_name_of_a_loss_changes_nothing():
    def misclassification(y, predictions):
        return (y - predictions) ** 2

    X, y = rs.datasets.make_linear(40, 2)
    named, plain = (
        rs.error_interval(LinearRegression(), X, 10 * y, loss=loss, n_repeats=2)
        for loss in (misclassification, None)
    )
    assert named.low > 1
    assert named.interval == pytest.approx(plain.interval)


def test_a_signed_loss_gets_limits_on_its_own_scale():
    X, y = rs.datasets.make_linear(40, 2)
    result = rs.error_interval(LinearRegression(), X, y, loss=np.subtract, n_repeats=2)
    assert result.low < 0 < result.high
    assert np.mean(result.interval) == pytest.approx(result.estimate)


def test_a_few_wild_fits_leave_the_limits_positive_and_finite():
    X, y = rs.datasets.make_quadratic(24)
    result = rs.error_interval(rs.PolynomialRegression(8), X, y, cv=4, n_repeats=10)
    assert 0 < result.low < result.estimate < result.high < 1000 * result.estimate


@pytest.mark.parametrize("scoring", [None, "r2"])
def test_a_weight_counts_as_copies_of_the_row_that_stay_together(scoring):
    X, y = rs.datasets.make_linear(60, 2)
    groups, weights = np.arange(60), 1 + np.arange(60) % 3
    rows, options = np.repeat(groups, weights), {"cv": 4, "n_repeats": 2, "scoring": scoring}
    weighted = rs.error_interval(
        LinearRegression(), X, y, groups=groups, sample_weight=weights, **options
    )
    copied = rs.error_interval(LinearRegression(), X[rows], y[rows], groups=rows, **options)
    assert weighted.interval == pytest.approx(copied.interval)


def test_copying_rows_within_groups_adds_no_certainty():
    X, y = rs.datasets.make_linear(40, 2)
    groups = np.arange(40)
    once = rs.error_interval(LinearRegression(), X, y, groups=groups, cv=4, n_repeats=3)
    rows = np.repeat(groups, 5)
    copied = rs.error_interval(LinearRegression(), X[rows], y[rows], groups=rows, cv=4, n_repeats=3)
    assert copied.interval == pytest.approx(once.interval)


@pytest.mark.parametrize("groups", [None, np.repeat(np.arange(40), 9)])
def test_no_mistakes_in_forty_rows_or_groups_does_not_prove_perfection(groups):
    y = (np.arange(40) if groups is None else groups) % 2
    low, high = rs.error_interval(LogisticRegression(), 10 * y, y, cv=4, n_repeats=1, groups=groups)
    assert low == 0
    level = 1 - 2 * stats.norm.sf(stats.t.ppf(0.975, 39))
    assert high == pytest.approx(stats.binomtest(0, 40).proportion_ci(level, "wilson").high, 1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence_level": 95}, "between 0 and 1"),
        ({"cv": 2}, "at least 3"),
        ({"cv": rs.ForwardChain()}, "number of folds"),
        ({"cv": 16}, "need 32 rows"),
        ({"groups": np.arange(30) % 10}, "need 20 groups"),
        ({"n_repeats": 0}, "at least 1"),
        ({"times": np.arange(30)}, "mixes them at random"),
        ({"sample_weight": np.arange(30)}, "sample_weight above 0"),
        ({"scoring": ["r2", "neg_max_error"]}, "one measure"),
        ({"scoring": "r2", "loss": "absolute_error"}, "one measure"),
        ({"scoring": lambda model, X, y: model.score(X, y)}, "make_scorer"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rs.error_interval(LinearRegression(), *rs.datasets.make_linear(30), **options)


def test_a_time_index_and_too_few_positives_are_refused():
    X, y = rare_outcome(64)
    with pytest.raises(ValueError, match="0 of the 8 rows of class 1"):
        rs.error_interval(LogisticRegression(), X, y, scoring="roc_auc")
    with pytest.raises(ValueError, match="time index"):
        rs.error_interval(
            LogisticRegression(), pd.DataFrame(X, pd.date_range("2020", periods=64)), y
        )
