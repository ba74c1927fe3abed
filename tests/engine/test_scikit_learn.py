"""A loss as a scorer in scikit-learn, and against its deviances."""

import pickle

import numpy as np
import pytest
from loss_catalogue import BCE, BCE_LOGITS, CCE, CCE_LOGITS, LOSSES, assert_close, each

import lossbook as lb

with np.errstate(all="ignore"):
    sklearn = pytest.importorskip("sklearn", reason='needs: pip install -e ".[peers]"')
from sklearn import linear_model, metrics, model_selection

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))
NOISY = X + rng.normal(size=X.shape)
WEIGHTS = rng.uniform(0.5, 2, 60)


@pytest.fixture(autouse=True)
def no_warnings():
    """scikit-learn is not held to silence."""


def scorer(loss, **options):
    return metrics.make_scorer(loss, greater_is_better=False, **options)


@each(LOSSES)
def test_a_scorer_is_printed_and_pickled(loss):
    assert loss.name in repr(pickle.loads(pickle.dumps(scorer(loss))))


@pytest.mark.parametrize(
    ("loss", "method"),
    [
        (BCE, "predict_proba"),
        (CCE, "predict_proba"),
        (BCE_LOGITS, "decision_function"),
        (CCE_LOGITS, "decision_function"),
    ],
)
def test_cross_validation_of_a_classifier(loss, method):
    y = NOISY.argmax(axis=1) if loss.per_class else NOISY[:, 0] > 0
    ours, theirs = (
        model_selection.cross_val_score(linear_model.LogisticRegression(), X, y, scoring=s, cv=2)
        for s in (scorer(loss, response_method=method), "neg_log_loss")
    )
    assert_close(ours, theirs, rtol=1e-12)


def test_a_grid_search_in_other_processes():
    def search(scoring, jobs):
        grid = model_selection.GridSearchCV(
            linear_model.Ridge(), {"alpha": [0.1, 30]}, scoring=scoring, cv=2, n_jobs=jobs
        )
        return grid.fit(X, NOISY[:, 0]).cv_results_["mean_test_score"]

    assert_close(search(scorer(lb.mse), 2), search("neg_mean_squared_error", 1))


def test_sample_weights_reach_a_scorer_by_routing():
    model = linear_model.Ridge()
    with sklearn.config_context(enable_metadata_routing=True):
        model.set_fit_request(sample_weight=True)
        ours, theirs = (
            model_selection.cross_val_score(
                model, X, NOISY[:, 0], scoring=scoring, params={"sample_weight": WEIGHTS}
            )
            for scoring in (
                scorer(lb.mse).set_score_request(weights="sample_weight"),
                scorer(metrics.mean_squared_error).set_score_request(sample_weight=True),
            )
        )
    assert_close(ours, theirs)


@each([lb.poisson, *(lb.Tweedie(power) for power in (1, 1.1, 1.5, 1.9, 2))])
def test_half_the_deviance(loss):
    y = np.exp(NOISY[:, 0]).round() + 0.25 * (loss.power == 2)
    deviance = metrics.mean_tweedie_deviance(
        y, np.exp(X[:, 0]), sample_weight=WEIGHTS, power=loss.power
    )
    assert_close(loss(y, X[:, 0], weights=WEIGHTS), deviance / 2, rtol=1e-12)
