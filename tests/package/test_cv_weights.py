"""Weights reach the fit, the error, the scores, shortcuts and inner loops, or are refused."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import islr_resample as rs

X, y = rs.datasets.make_linear(45, 3)
WEIGHTS = np.random.default_rng(0).lognormal(size=45)
SEARCH = GridSearchCV(Ridge(), {"alpha": [0.1, 10, 100]}, cv=2)
SEARCHES_WEIGHT_SCORES = not sklearn.__version__.startswith("1.6")


def by_hand(model, keyword, cv, X=X, y=y, weights=WEIGHTS):
    """Return the weighted error over all held-out rows, and in each fold."""
    sums = []
    for train, test in cv.split(X):
        fitted = clone(model).fit(X[train], y[train], **{keyword: weights[train]})
        sums.append([weights[test] @ (y[test] - fitted.predict(X[test])) ** 2, weights[test].sum()])
    losses, totals = np.transpose(sums)
    return losses.sum() / totals.sum(), losses / totals


@pytest.mark.parametrize("cv", [rs.KFold(4), rs.LeaveOneOut(), rs.ForwardChain(2)], ids=repr)
@pytest.mark.parametrize(
    ("model", "keyword"),
    [
        (LinearRegression(), "sample_weight"),
        (RidgeCV(), "sample_weight"),
        (VotingRegressor([("ridge", Ridge())]), "sample_weight"),
        (make_pipeline(StandardScaler(), Ridge(5)), "ridge__sample_weight"),
        (TransformedTargetRegressor(make_pipeline(Ridge())), "ridge__sample_weight"),
    ],
)
def test_weights_match_a_loop_of_weighted_fits(model, keyword, cv):
    error, fold_errors = by_hand(model, keyword, cv)
    result = rs.cross_validate(model, X, y, cv=cv, sample_weight=pd.Series(WEIGHTS))
    assert result.error == pytest.approx(error)
    np.testing.assert_allclose(result.fold_errors, fold_errors)


@pytest.mark.parametrize("method", ["auto", "plain"])
def test_a_weight_of_zero_drops_the_row(method):
    weights, cv = WEIGHTS * (np.arange(45) % 4 > 0), rs.KFold(3)
    result = rs.cross_validate(Ridge(), X, y, cv=cv, sample_weight=weights, method=method)
    assert result.error == pytest.approx(by_hand(Ridge(), "sample_weight", cv, weights=weights)[0])


def test_weights_do_not_depend_on_metadata_routing():
    model = make_pipeline(StandardScaler(), Ridge())
    with sklearn.config_context(enable_metadata_routing=True):
        result = rs.cross_validate(model, X, y, sample_weight=WEIGHTS, method="plain")
    assert result.error == pytest.approx(by_hand(model, "ridge__sample_weight", rs.KFold())[0])


def test_weighted_polynomials_and_their_coefficients_match_scikit_learn():
    ours = rs.PolynomialRegression(3).fit(X[:, :2], y, sample_weight=WEIGHTS)
    powers = np.hstack([X[:, :2] ** power for power in (1, 2, 3)])
    theirs = LinearRegression().fit(powers, y, sample_weight=WEIGHTS)
    np.testing.assert_allclose(ours.coef_, theirs.coef_)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)
    np.testing.assert_allclose(ours.predict(X[:, :2]), theirs.predict(powers))
    constant = rs.PolynomialRegression(0).fit(X, y)
    assert constant.coef_.shape == (0,) and constant.intercept_ == pytest.approx(y.mean())


def test_under_leave_one_out_weights_count_between_folds():
    options = {
        "cv": rs.LeaveOneOut(),
        "sample_weight": WEIGHTS,
        "scoring": "neg_mean_squared_error",
    }
    result = rs.compare({"a": Ridge(1), "b": Ridge(99)}, X, y, **options)
    assert result.difference("b", "a").estimate == pytest.approx(
        result["a"].error - result["b"].error
    )
    np.testing.assert_allclose(result.to_frame()["neg_mean_squared_error"], -result.errors)


def test_nested_cv_tunes_and_refits_with_weights():
    alphas, outer, inner = np.logspace(-1, 2, 12), rs.KFold(3), rs.KFold(4)

    def best(rows):
        data = X[rows], y[rows], WEIGHTS[rows]
        return min(alphas, key=lambda a: by_hand(Ridge(a), "sample_weight", inner, *data)[0])

    options = {"param_grid": {"alpha": alphas}, "cv": outer, "inner_cv": inner}
    result = rs.nested_cv(Ridge(), X, y, sample_weight=WEIGHTS, **options)
    assert result.chosen == [{"alpha": best(train)} for train, _ in outer.split(X)]
    assert result.chosen != rs.nested_cv(Ridge(), X, y, **options).chosen
    final = Ridge(best(slice(None))).fit(X, y, sample_weight=WEIGHTS)
    np.testing.assert_allclose(result.estimator.coef_, final.coef_)


def test_a_search_takes_weights_only_if_it_scores_with_them():
    cv = rs.KFold(3)
    if SEARCHES_WEIGHT_SCORES:
        result = rs.cross_validate(SEARCH, X, y, cv=cv, sample_weight=WEIGHTS)
        assert result.error == pytest.approx(by_hand(SEARCH, "sample_weight", cv)[0])
    else:
        for model in SEARCH, VotingRegressor([("search", SEARCH)]):
            with pytest.raises(ValueError, match="would ignore sample_weight"):
                rs.cross_validate(model, X, y, cv=cv, sample_weight=WEIGHTS)


@pytest.mark.skipif(not SEARCHES_WEIGHT_SCORES, reason="Refused before scikit-learn 1.7")
@pytest.mark.parametrize("scoring", ["neg_mean_squared_error", None])
def test_a_search_over_a_pipeline_fits_and_chooses_with_weights(scoring):
    model, grid = make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": np.logspace(-1, 2, 9)}
    options = {"cv": 3, "groups": np.arange(45) // 3, "sample_weight": WEIGHTS}
    search = GridSearchCV(model, grid, cv=2, scoring=scoring)
    tuned = rs.nested_cv(model, X, y, param_grid=grid, inner_cv=2, by=scoring or "r2", **options)
    result = rs.cross_validate(search, X, y, **options)
    np.testing.assert_allclose(result.predictions, tuned.predictions)
    assert search.estimator is model


@pytest.mark.filterwarnings("ignore:The scoring")
def test_a_search_whose_scorer_takes_no_weights_is_refused():
    search = GridSearchCV(Ridge(), {}, scoring=make_scorer(lambda a, b: 0))
    with pytest.raises(ValueError, match="would ignore sample_weight"):
        rs.cross_validate(search, X, y, sample_weight=WEIGHTS)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (KNeighborsRegressor(), {}, "KNeighborsRegressor.fit does not take sample_weight"),
        (make_pipeline(PolynomialFeatures(), KNeighborsRegressor()), {}, "does not take"),
        (VotingRegressor([("a", make_pipeline(Ridge()))]), {}, "VotingRegressor.fit does not take"),
        (CalibratedClassifierCV(make_pipeline(KNeighborsRegressor())), {}, "does not take"),
        (Ridge(), {"scoring": make_scorer(lambda a, b: 0)}, "does not take sample_weight"),
        (Ridge(), {"sample_weight": WEIGHTS[1:]}, "45 rows but sample_weight has 44"),
        (Ridge(), {"sample_weight": np.r_[WEIGHTS[1:], -1]}, "negative, NaN or infinite in row 44"),
        (Ridge(), {"sample_weight": [None, *WEIGHTS[1:]]}, "negative, NaN or infinite in row 0"),
        (Ridge(), {"sample_weight": "balanced"}, "one number for each row"),
        (Ridge(), {"sample_weight": np.zeros(45)}, "zero in every row"),
        (Ridge(), {"sample_weight": np.arange(45) < 3}, "all have sample_weight 0"),
        (Ridge(), {"sample_weight": pd.Series(WEIGHTS)[::-1]}, "different indexes"),
    ],
)
def test_weights_that_cannot_be_used_are_refused(model, options, message):
    with pytest.raises(ValueError, match=message):
        rs.cross_validate(
            model, pd.DataFrame(X), y > y.mean(), **{"sample_weight": WEIGHTS} | options
        )
