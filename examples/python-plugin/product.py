import numpy as np
from lidkit_plugin import Batch, Combiner, ConfigError, Reals, Report, Scores
from numpy.typing import ArrayLike


class Product(Combiner):
    """multiplies its members' probabilities"""

    powers = Reals("the power of each member; 1 if left out", "", min=0)

    def check(self, input_count: int) -> None:
        if self.powers and len(self.powers) != input_count:
            raise ConfigError(f"powers: needs one for each of the {input_count} members")

    def predict(self, batch: Batch) -> ArrayLike:
        scores = np.ones((len(batch), len(self.labels)))
        for index, member in enumerate(batch.members):
            scores *= (member.probabilities + 1e-6) ** (self.powers[index] if self.powers else 1)
        return scores

    def explain(self, batch: Batch, scores: Scores, item: int, report: Report) -> None:
        factors = [member.probabilities[item, scores.decisions[item]] for member in batch.members]
        rows = zip(self.member_names, factors, strict=True)
        report.table("Factors", ["member", "probability"], rows)
