"""A classifier from scikit-learn. What it learns is one array, so a model needs no pickle."""

import numpy as np
from lidkit_plugin import Batch, Boolean, Classifier, Real, State, Training
from numpy.typing import ArrayLike
from sklearn.naive_bayes import ComplementNB


class Complement(Classifier):
    """scikit-learn's complement naive Bayes"""

    takes = "rows"
    ignores_context = True

    alpha = Real("what is added to each count", 1, above=0)
    norm = Boolean("whether to normalise each label's weights", False)

    def fit(self, train: Training) -> State:
        model = ComplementNB(alpha=self.alpha, norm=self.norm)
        every_label = np.arange(len(self.labels))  # some may have no items
        model.partial_fit(train.rows, train.gold, every_label, sample_weight=train.weights)
        return {"weights": model.feature_log_prob_}

    def load(self) -> None:
        self.model = ComplementNB()
        self.model.classes_ = np.arange(len(self.labels))
        self.model.class_log_prior_ = np.zeros(len(self.labels))
        self.model.feature_log_prob_ = np.asfortranarray(self.state["weights"])

    def predict(self, batch: Batch) -> ArrayLike:
        return np.asarray(self.model.predict_proba(batch.rows))
