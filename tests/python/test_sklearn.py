# ruff: noqa: E402
import pickle

import pytest
from conftest import read

pytest.importorskip("sklearn")

import numpy
import sklearn.utils
from lidkit.sklearn import LidkitClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

TEXTS, LABELS = read("train.tsv")
SHORT = [text[:12].strip() for text in TEXTS]


def reference():
    return make_pipeline(CountVectorizer(analyzer="char", ngram_range=(1, 5)), MultinomialNB())


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss"])
def test_cross_validation_equals_scikit_learns_own_pipeline(scoring):
    ours = cross_val_score(LidkitClassifier(), SHORT, LABELS, cv=3, scoring=scoring)
    theirs = cross_val_score(reference(), SHORT, LABELS, cv=3, scoring=scoring)
    assert ours == pytest.approx(theirs, rel=1e-3)


def test_numbers_as_classes_and_a_search_over_settings():
    numbers = 5 * numpy.unique(LABELS, return_inverse=True)[1]  # "10" sorts before "5"
    grid = {"settings": [{"chars.max_features": 2}, {"chars.ngrams": "1-3"}]}
    search = GridSearchCV(LidkitClassifier(), grid, cv=2).fit(numpy.array(TEXTS), numbers)
    assert search.best_params_ == {"settings": {"chars.ngrams": "1-3"}}
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert list(best.predict(TEXTS)) == list(numbers)
    assert list(best.classes_[best.predict_proba(TEXTS).argmax(axis=1)]) == list(numbers)


def test_an_abstention_becomes_the_commonest_class():
    fitted = LidkitClassifier().fit(["ja", "yes", "yeah", "yep"], ["de", "en", "en", "en"])
    assert list(fitted.predict([""])) == ["en"]
    assert fitted.predict_proba([""]).tolist() == [[0.25, 0.75]]


def test_mistakes_raise():
    with pytest.raises(NotFittedError):
        LidkitClassifier().predict(["a"])
    with pytest.raises(ValueError, match="one-dimensional"):
        LidkitClassifier().fit(numpy.array([["a"], ["b"]]), ["x", "y"])
    with pytest.raises(ValueError, match="letter case"):
        LidkitClassifier().fit(["a", "b"], ["x", "X"])
    with pytest.raises(ValueError, match="continuous"):
        LidkitClassifier().fit(["a", "b"], [0.5, 1.25])


@pytest.mark.parametrize("settings, labels", [({"nb.alfa": 1}, "xy"), (None, "xX")])
def test_a_failed_fit_leaves_it_unfitted(settings, labels):
    classifier = LidkitClassifier(settings=settings)
    with pytest.raises(ValueError):
        classifier.fit(["a", "b"], list(labels))
    with pytest.raises(NotFittedError):
        classifier.predict(["a"])


def test_it_declares_the_input_that_a_vectorizer_does():
    if hasattr(sklearn.utils, "get_tags"):
        ours, theirs = (
            sklearn.utils.get_tags(each) for each in (LidkitClassifier(), CountVectorizer())
        )
        assert (ours.input_tags, ours.estimator_type) == (theirs.input_tags, "classifier")
    else:
        assert LidkitClassifier()._get_tags()["X_types"] == CountVectorizer()._get_tags()["X_types"]
