"""Scorers, the measure that decides, and what is kept of the held-out outputs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics, model_selection
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import islr_resample as rs

X, y = rs.datasets.make_linear(60, 3)
Xc, yc = rs.datasets.make_two_classes(60)
RATES = [f"{r}_{a}" for r in ("precision", "recall", "f1") for a in ("macro", "weighted", "micro")]
OF_ANY_CLASSES = ["accuracy", "balanced_accuracy", "neg_log_loss", "roc_auc_ovr", *RATES]
OF_TWO = ["roc_auc", "average_precision", "neg_brier_score", "precision", "recall", "f1"]
OF_NUMBERS = [
    "r2",
    "neg_mean_squared_error",
    "neg_mean_absolute_error",
    "neg_root_mean_squared_error",
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([(), (0, 1), (1, 2), (-1, 1), "abc"]), st.booleans())
def test_our_formulas_equal_scikit_learns_scorers(seed, labels, is_weighted):
    rng = np.random.default_rng(seed)
    X, weights = rng.integers(3, size=(48, 2)), rng.random(48) if is_weighted else None
    y = np.array(list(labels))[np.arange(48) % len(labels)] if labels else rng.normal(size=48)
    names = OF_ANY_CLASSES + OF_TWO * (len(labels) == 2) if labels else OF_NUMBERS
    model = (
        [LogisticRegression(), DecisionTreeClassifier(random_state=0)][seed % 2]
        if labels
        else Ridge()
    )
    cv = rs.KFold(2, stratify=bool(labels))
    result = rs.cross_validate(model, X, y, cv=cv, scoring=names, sample_weight=weights)
    for fold, (train, test) in enumerate(cv.split(X, y)):
        seen, unseen = (None if weights is None else weights[rows] for rows in (train, test))
        model.fit(X[train], y[train], sample_weight=seen)
        for name in names:
            expected = metrics.get_scorer(name)(model, X[test], y[test], sample_weight=unseen)
            assert result.scores[name][fold] == pytest.approx(expected, abs=1e-12), name


@pytest.mark.parametrize("last", [LogisticRegression(), KNeighborsClassifier()], ids=repr)
def test_scorers_of_every_kind_match_scikit_learn(last):
    scoring = {
        "auc": "roc_auc",
        "f2": make_scorer(metrics.fbeta_score, beta=2, pos_label="ill"),
        "own": make_scorer(lambda y, p: p.std(), response_method="predict_proba"),
        "cost": make_scorer(metrics.zero_one_loss, greater_is_better=False),
        "asks": lambda model, X, y: model[0].mean_[0] + X[0, 0],
    }
    model, cv = make_pipeline(StandardScaler(), last), rs.KFold(3, stratify=True)
    labels = np.array(["ill", "well"])[yc]
    expected = model_selection.cross_validate(model, Xc, labels, cv=cv, scoring=scoring)
    for names in list(scoring), list(scoring)[:-1]:
        some = {name: scoring[name] for name in names}
        result = rs.compare({0: model, 1: model}, Xc, labels, cv=cv, scoring=some)[1]
        for name in names:
            np.testing.assert_allclose(result.scores[name], expected[f"test_{name}"])


@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_either_class_can_be_the_positive_one(method, positive):
    model, cv = LogisticRegression(), rs.KFold(3, stratify=True)
    labels = np.array(["ill", "well"])[yc]
    scoring = {
        "precision": make_scorer(metrics.precision_score, pos_label=positive),
        "ranking": make_scorer(
            metrics.average_precision_score, response_method=method, pos_label=positive
        ),
    }
    result = rs.cross_validate(model, Xc, labels, cv=cv, scoring=scoring)
    for fold, (train, test) in enumerate(cv.split(Xc, labels)):
        model.fit(Xc[train], labels[train] == positive)
        truth = labels[test] == positive
        precision = metrics.precision_score(truth, model.predict(Xc[test]))
        ranking = metrics.average_precision_score(truth, model.decision_function(Xc[test]))
        assert result.scores["precision"][fold] == pytest.approx(precision)
        assert result.scores["ranking"][fold] == pytest.approx(ranking)


@pytest.mark.parametrize("offset, gap", [(0, 0), (1e9, 0), (0, 1e7)])
def test_r2_keeps_its_digits_when_y_or_a_fold_is_far_from_zero(offset, gap):
    far = y + offset + gap * (np.arange(len(y)) >= 40)
    model, cv = DecisionTreeRegressor(random_state=0), model_selection.KFold(6)
    expected = model_selection.cross_val_score(model, X, far, cv=cv, scoring="r2")
    found = rs.cross_validate(model, X, far, cv=cv, scoring="r2").scores["r2"]
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_a_lone_scorer_is_named_after_its_metric():
    scorer = make_scorer(metrics.mean_absolute_error, greater_is_better=False)
    result = rs.cross_validate(Ridge(), X, y, scoring=scorer, cv=rs.LeaveOneOut())
    np.testing.assert_allclose(
        result.scores["neg_mean_absolute_error"], -abs(y - result.predictions)
    )


def test_decision_values_of_three_classes():
    X, y = load_iris(return_X_y=True)
    cv, name = rs.KFold(3, stratify=True), "top_k_accuracy"
    expected = model_selection.cross_val_score(SVC(), X, y, cv=cv, scoring=name)
    np.testing.assert_allclose(
        rs.cross_validate(SVC(), X, y, cv=cv, scoring=name).scores[name], expected
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scoring": metrics.roc_auc_score}, "make_scorer"),
        ({"scoring": "brier"}, "Pass loss='brier'"),
        ({"scoring": "neg_log_loss"}, "predict_proba"),
        ({"scoring": {"error": "f1"}}, "another name"),
        ({"scoring": [make_scorer(metrics.fbeta_score, beta=b) for b in (1, 2)]}, "same name"),
        ({"scoring": make_scorer(metrics.f1_score), "cv": rs.LeaveOneOut()}, "one row"),
        ({"scoring": make_scorer(metrics.f1_score, pos_label=7)}, "class 7 of two"),
        ({"scoring": lambda model, X, y: np.nan}, "undefined in fold 1"),
        ({"loss": "roc_auc"}, r"cross_validate\(scoring=\)"),
        ({"loss": make_scorer(metrics.f1_score)}, "cannot be a scorer"),
        ({"loss": metrics.brier_score_loss}, "make_scorer"),
    ],
)
def test_a_measure_in_the_wrong_place_is_sent_to_the_right_one(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rs.cross_validate(SVC(), Xc, yc, **options)


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 2))
    return x, rng.random(1500) < 1 / (1 + np.exp(4 - x[:, 0]))


def test_the_first_scorer_decides_unless_a_loss_is_given(rare):
    models = {"dummy": DummyClassifier(), "logistic": LogisticRegression(C=0.01)}
    result = rs.compare(models, *rare, cv=5, scoring=["roc_auc", "accuracy"])
    assert (result.best(), result.best("one_se")) == ("logistic", "logistic")
    assert result.best(by="error") == result.best(by="accuracy") == "dummy"
    difference = result.difference("logistic", "dummy")
    assert difference.estimate == pytest.approx(result["logistic"].scores["roc_auc"].mean() - 0.5)
    for shown in result, difference:
        assert "roc_auc" in repr(shown) and "roc_auc" in shown.plot().get_xlabel()
    assert "Error rate" in result.plot(by="error").get_xlabel()
    by_loss = rs.compare(models, *rare, cv=5, scoring="roc_auc", loss="misclassification")
    assert by_loss.best() == "dummy" and "misclassification" in repr(by_loss)


def test_the_first_scorer_decides_in_nested_cv(rare):
    model, grid = make_pipeline(DummyClassifier()), [DummyClassifier(), LogisticRegression(C=0.01)]
    options = {
        "param_grid": {"dummyclassifier": grid},
        "cv": 2,
        "inner_cv": 2,
        "scoring": "roc_auc",
    }
    assert rs.nested_cv(model, *rare, **options).scores["roc_auc"].mean() > 0.7
    assert rs.nested_cv(model, *rare, by="error", **options).scores["roc_auc"].mean() == 0.5


def test_a_curve_is_drawn_by_its_measure_in_order():
    options = {"param_name": "alpha", "param_range": [9, 1, 3], "scoring": "r2"}
    curve = rs.validation_curve(Ridge(), X, y, **options)
    for by, column in (None, "r2"), ("error", "error"):
        expected = curve.to_frame()[column].sort_index().reset_index()
        np.testing.assert_allclose(np.transpose(curve.plot(by=by).lines[0].get_data()), expected)


@pytest.mark.parametrize("cv", [rs.ValidationSet(), rs.ForwardChain(2)], ids=repr)
@pytest.mark.parametrize("labels", [None, [0, 1], [False, True], ["a", "b"]], ids=repr)
def test_untested_rows_cannot_be_scored_as_predictions(cv, labels):
    model, truth = (Ridge(), y) if labels is None else (SVC(), np.array(labels)[np.arange(60) % 2])
    metric = metrics.mean_squared_error if labels is None else metrics.zero_one_loss
    result = rs.cross_validate(model, X, truth, cv=cv)
    with pytest.raises((ValueError, TypeError)):
        metric(truth, result.predictions)
    is_tested = pd.notna(np.asarray(result.predictions))
    np.testing.assert_array_equal(is_tested, ~result.predictions.mask)
    assert metric(truth[is_tested], result.predictions.compressed().tolist()) == pytest.approx(
        result.error
    )


@pytest.mark.parametrize("model", [LogisticRegression(), KNeighborsClassifier()], ids=repr)
def test_probabilities_are_kept_whenever_a_measure_reads_them(model):
    cv = rs.KFold(3, stratify=True)
    expected = model_selection.cross_val_predict(model, Xc, yc, cv=cv, method="predict_proba")
    result = rs.compare({0: model, 1: model}, Xc, yc, cv=cv, scoring="roc_auc")[0]
    np.testing.assert_allclose(result.probabilities, expected)
    assert rs.cross_validate(model, Xc, yc, scoring="f1").probabilities is None


def test_a_loss_functions_name_changes_nothing():
    def misclassification(y, predictions):
        return 100.0 * (y != predictions)

    model, options = DummyClassifier(), {"cv": 3, "n_repeats": 2}
    named = rs.error_interval(model, Xc, yc, loss=misclassification, **options)
    unnamed = rs.error_interval(model, Xc, yc, loss=lambda a, b: misclassification(a, b), **options)
    assert named.interval == unnamed.interval and named.high > 1


@pytest.mark.parametrize(
    ("cv", "pvalue"), [(2, 0.5), (10, 2**-9), (rs.KFold(5, stratify=True, n_repeats=9), 2**-4)]
)
def test_equal_differences_get_the_sign_test(cv, pvalue):
    labels = np.arange(60) % 2
    models = {"dummy": DummyClassifier(), "tree": DecisionTreeClassifier()}
    result = rs.compare(models, labels, labels, cv=cv).difference("dummy", "tree")
    assert (result.estimate, result.pvalue) == pytest.approx((0.5, pvalue))
    assert (result.interval[0] > 0) == (pvalue < 0.05)


def test_means_over_rows_can_be_scored_on_single_rows():
    result = rs.cross_validate(
        KNeighborsClassifier(), Xc, yc, cv=rs.LeaveOneOut(), scoring="accuracy"
    )
    assert result.scores["accuracy"].mean() == pytest.approx(1 - result.error)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_precision_without_positive_predictions_is_zero():
    result = rs.cross_validate(DummyClassifier(), Xc, np.arange(60) < 10, cv=5, scoring="precision")
    assert result.scores["precision"].tolist() == [0] * 5


@pytest.mark.parametrize("name", ["recall", "average_precision"])
def test_the_positive_class_is_never_guessed(name):
    with pytest.raises(ValueError, match="which class is positive"):
        rs.cross_validate(SVC(), Xc, np.array(["fraud", "ok"])[yc], scoring=name)
