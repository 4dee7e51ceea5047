"""Shortcuts through Pipelines and ensembles equal the plain loop, and never leak."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    Normalizer,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
    TargetEncoder,
)
from sklearn.random_projection import GaussianRandomProjection
from sklearn.tree import DecisionTreeRegressor

import islr_resample as rs

pytestmark = pytest.mark.filterwarnings("ignore")

X, y = rs.datasets.make_linear(40, 4)
Xc, yc = rs.datasets.make_logistic(60, 4)


class Vandal(TransformerMixin, BaseEstimator):
    """Overwrites all that it is given."""

    def fit(self, X, y):
        y *= 1.5
        return self

    def transform(self, X):
        X += 1
        return X


STEPS = {
    "powers": PolynomialFeatures(2),
    "rows": Normalizer(copy=False),
    "elementwise": FunctionTransformer(np.tanh),
    "across rows": FunctionTransformer(lambda X: X - X.mean(axis=0)),
    "scaler": StandardScaler(),
    "in place": StandardScaler(copy=False),
    "vandal": Vandal(),
    "pca": PCA(2),
    "uses y": SelectKBest(f_regression, k=2),
    "seeded": GaussianRandomProjection(3, random_state=0),
    "own generator": GaussianRandomProjection(3, random_state=np.random.RandomState(1)),
    "nested": make_pipeline(StandardScaler(), PolynomialFeatures(2)),
    "nothing": "passthrough",
}
LASTS = [
    (Ridge(copy_X=False), "alpha", [0.1, 10, 1]),
    (LinearRegression(), "fit_intercept", [True, False]),
    (rs.PolynomialRegression(), "degree", [0, 1]),
    (KNeighborsRegressor(), "n_neighbors", [4, 1, 2]),
    (Lasso(copy_X=False), "alpha", [0.01, 0.3]),
    (ensemble.GradientBoostingRegressor(subsample=0.7, random_state=0), "n_estimators", [3, 1]),
]
SPLITTERS = [rs.KFold(3), rs.ValidationSet(0.2), rs.ForwardChain(2, test_size=5)]


def both_ways(model, name, values, X, y, **options):
    """Return the result of the default method, once it has matched the plain loop's."""
    curves = []
    for method in "plain", "auto":
        curves.append(
            rs.validation_curve(
                model, X, y, param_name=name, param_range=values, method=method, **options
            )
        )
    for plain, fast in zip(*(curve.results for curve in curves), strict=True):
        pd.testing.assert_frame_equal(fast.to_frame(), plain.to_frame(), rtol=1e-8, atol=1e-12)
    return curves[1]


@settings(max_examples=120)
@given(
    st.integers(0, 999),
    st.lists(st.sampled_from(list(STEPS)), min_size=1, max_size=2, unique=True),
    st.sampled_from(LASTS),
    st.sampled_from(SPLITTERS),
    st.booleans(),
)
def test_every_route_equals_the_plain_loop(seed, steps, last, cv, is_weighted):
    X, y = rs.datasets.make_linear(50, 3, rng=seed)
    before, (model, name, values) = np.c_[X, y], last
    pipeline = Pipeline([*((step, STEPS[step]) for step in steps), ("last", model)])
    weights = 0.1 + abs(X[:, 0]) if is_weighted and name != "n_neighbors" else None
    both_ways(pipeline, f"last__{name}", values, X, y, cv=cv, sample_weight=weights, scoring="r2")
    np.testing.assert_array_equal(np.c_[X, y], before)


@pytest.mark.parametrize("step", STEPS)
def test_leave_one_out_through_any_step_equals_the_plain_loop(step):
    pipeline = Pipeline([("step", STEPS[step]), ("last", Ridge())])
    curve = both_ways(pipeline, "last__alpha", [1, 9], X[:20], y[:20], cv=rs.LeaveOneOut())
    assert curve.method == "leverage"


def test_candidates_share_the_draws_of_an_unseeded_step_and_folds_do_not():
    pipeline = make_pipeline(GaussianRandomProjection(1), Ridge())
    same_split_twice = [(np.arange(10, len(y)), np.arange(10))] * 2
    first, second = rs.compare({"a": pipeline, "b": pipeline}, X, y, cv=same_split_twice).results
    np.testing.assert_array_equal(first.fold_errors, second.fold_errors)
    assert first.fold_errors[0] != first.fold_errors[1]


@pytest.fixture
def fits(monkeypatch):
    """Note the number of rows in each fit of the steps used below."""
    sizes = {StandardScaler: [], PolynomialFeatures: [], Ridge: [], LinearRegression: []}
    for kind, noted in sizes.items():

        def fit(self, X, *args, _fit=kind.fit, _noted=noted, **options):
            _noted.append(len(X))
            return _fit(self, X, *args, **options)

        monkeypatch.setattr(kind, "fit", fit)
    return sizes


def test_a_step_that_learns_nothing_runs_once(fits):
    model = make_pipeline(PolynomialFeatures(2), LinearRegression())
    assert rs.cross_validate(model, X, y, cv=rs.LeaveOneOut()).method == "leverage"
    assert (fits[PolynomialFeatures], fits[LinearRegression]) == ([40], [])


def test_a_step_that_learns_is_fitted_once_to_each_training_set(fits):
    models = {alpha: make_pipeline(StandardScaler(), Ridge(alpha)) for alpha in (1, 2, 3)}
    assert rs.compare(models, X, y, cv=4).method == "gram"
    assert (fits[StandardScaler], fits[Ridge]) == ([30] * 4, [])


def test_steps_before_the_one_that_varies_are_shared_too(fits):
    model = make_pipeline(StandardScaler(), PCA(), DecisionTreeRegressor(random_state=0))
    assert both_ways(model, "pca__n_components", [1, 2, 3], X, y, cv=4).method == "shared"
    assert fits[StandardScaler] == [30] * (3 * 4 + 4)


def test_steps_that_differ_in_a_function_are_not_shared():
    model = make_pipeline(FunctionTransformer(), Ridge())
    functions = [lambda X: X[:, :1], lambda X: X[:, 1:2]]
    curve = both_ways(model, "functiontransformer__func", functions, X, y, cv=3)
    assert curve.errors[0] != curve.errors[1]


@pytest.mark.parametrize(
    ("last", "name", "values", "method"),
    [
        (LogisticRegression(), "C", [0.01, 1], "shared"),
        (KNeighborsClassifier(), "n_neighbors", [1, 4, 7], "neighbors"),
        (ensemble.AdaBoostClassifier(random_state=0), "n_estimators", [2, 5], "stages"),
    ],
)
def test_tables_with_text_and_scorers(last, name, values, method):
    table = pd.DataFrame(Xc).add_prefix("x").assign(a=list("abc") * 20, b=list("de") * 30)
    columns = make_column_transformer(
        (OneHotEncoder(), ["a"]), (TargetEncoder(), ["b"]), remainder=StandardScaler()
    )
    columns.set_params(targetencoder__shuffle=False)
    model, labels = Pipeline([("columns", columns), ("last", last)]), np.array(["no", "yes"])[yc]
    scoring = ["roc_auc", "neg_brier_score", "f1_macro", "matthews_corrcoef"]
    curve = both_ways(model, f"last__{name}", values, table, labels, cv=3, scoring=scoring)
    assert curve.method == method


def test_documents_and_sparse_steps_are_shared():
    texts = [f"film {'great' if value > 0 else 'dull'} w{i % 7}" for i, value in enumerate(y)]
    model = make_pipeline(TfidfVectorizer(), Ridge())
    assert both_ways(model, "ridge__alpha", [0.1, 1], texts, y, cv=3).method == "shared"


@pytest.mark.parametrize(
    "model",
    [
        ensemble.GradientBoostingClassifier(subsample=0.8, random_state=0),
        ensemble.GradientBoostingRegressor(learning_rate=1, n_iter_no_change=1, random_state=0),
        ensemble.HistGradientBoostingClassifier(min_samples_leaf=3, random_state=0),
        ensemble.HistGradientBoostingRegressor(
            min_samples_leaf=3, early_stopping=True, n_iter_no_change=1, random_state=0
        ),
        ensemble.AdaBoostClassifier(random_state=0),
        ensemble.AdaBoostRegressor(random_state=0),
        ensemble.RandomForestClassifier(random_state=0),
        ensemble.RandomForestRegressor(random_state=0),
        ensemble.ExtraTreesClassifier(random_state=0),
        ensemble.ExtraTreesRegressor(random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_smaller_ensemble_is_the_start_of_the_largest(model):
    name = "max_iter" if hasattr(model, "max_iter") else "n_estimators"
    scoring = ["roc_auc", "neg_log_loss"] if "Classifier" in repr(model) else "r2"
    options = {"cv": 2, "scoring": scoring, "sample_weight": 1 + np.arange(60) % 3}
    assert both_ways(model, name, [3, 8, 1], Xc, yc, **options).method == "stages"


def test_a_failure_in_a_shared_fold_names_its_candidate():
    model = make_pipeline(StandardScaler(), Lasso())
    with pytest.raises(ValueError, match="In fold 1 of 10, candidate 2: .*alpha"):
        rs.validation_curve(model, X, y, param_name="lasso__alpha", param_range=[1, -1])


def test_the_users_pipeline_is_left_alone():
    model = make_pipeline(StandardScaler(), Ridge(7))
    rs.nested_cv(model, X, y, param_grid={"ridge__alpha": [1, 2]}).estimator.predict(X)
    assert model[-1].alpha == 7 and not hasattr(model[0], "mean_")
