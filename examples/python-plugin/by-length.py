import numpy as np
from lidkit_plugin import Evaluator, Integers, Outcome, Report


class ByLength(Evaluator):
    """accuracy on the items up to each length"""

    lengths = Integers("the most characters in an item, for each row", "20, 80", min=1)

    def evaluate(self, outcome: Outcome, report: Report) -> None:
        correct = outcome.predicted == outcome.gold
        sizes = np.array([len(text) for text in outcome.texts])
        parts = {most: correct[sizes <= most] for most in self.lengths}
        rows = [(most, len(own), own.mean() if len(own) else None) for most, own in parts.items()]
        report.table("By length", ["up to", "items", "accuracy"], rows, style="bars")
        report.metric("mean_length", sizes.mean())
