from collections import Counter

import numpy as np
from lidkit_plugin import Batch, Featurizer, Integer, State, Training
from numpy.typing import ArrayLike


class Letters(Featurizer):
    """how often each of the commonest letters occurs"""

    keep = Integer("how many letters get a column", 100, min=1)

    def fit(self, train: Training) -> State:
        counts = Counter(filter(str.isalpha, "".join(train.texts)))
        return {"letters": np.array([letter for letter, _ in counts.most_common(self.keep)], str)}

    def load(self) -> None:
        self.letters: list[str] = self.state["letters"].tolist()
        self.columns = len(self.letters)

    def featurize(self, batch: Batch) -> ArrayLike:
        return [[text.count(letter) for letter in self.letters] for text in batch.texts]

    def name_column(self, column: int) -> str:
        return self.letters[column]
