"""Prints, from PyTorch, the values that test-network.c pins. Run it by hand."""

import torch
from torch import nn

ITEMS = [[1, 2, 3, 4, 0], [5], [6, 1, 1]]
IDS, EMBEDDING, LABELS = 7, 3, 3


class Weights:
    """Hands out the test's weights in lidkit's order."""

    def __init__(self) -> None:
        self.taken = 0

    def take(self, rows: int, columns: int) -> torch.Tensor:
        index = torch.arange(self.taken, self.taken + rows * columns, dtype=torch.float64)
        self.taken += rows * columns
        return torch.sin(index * index).reshape(rows, columns)

    def bilstm(self, inputs: int, units: int) -> nn.LSTM:
        layer = nn.LSTM(inputs, units, bidirectional=True, dtype=torch.float64)
        for suffix in ("l0", "l0_reverse"):
            getattr(layer, f"weight_ih_{suffix}").copy_(self.take(inputs, 4 * units).T)
            getattr(layer, f"weight_hh_{suffix}").copy_(self.take(units, 4 * units).T)
            getattr(layer, f"bias_ih_{suffix}").copy_(self.take(1, 4 * units)[0])
            getattr(layer, f"bias_hh_{suffix}").zero_()
        return layer

    def output(self, rows: torch.Tensor) -> torch.Tensor:
        return rows @ self.take(rows.shape[1], LABELS) + self.take(1, LABELS)


def final_states(layer: nn.LSTM, items: list[torch.Tensor]) -> torch.Tensor:
    return torch.stack([layer(item)[1][0].flatten() for item in items])


def texts(weights: Weights, items: list[torch.Tensor]) -> torch.Tensor:
    first, second = weights.bilstm(EMBEDDING, 5), weights.bilstm(10, 2)
    return weights.output(final_states(second, [first(item)[0] for item in items]))


def words(weights: Weights, items: list[torch.Tensor]) -> torch.Tensor:
    first, second = weights.bilstm(EMBEDDING, 5), weights.bilstm(10, 2)
    return weights.output(second(final_states(first, items))[0])


def feedforward(weights: Weights, items: list[torch.Tensor]) -> torch.Tensor:
    rows = torch.stack([item.mean(0) for item in items])
    for units in (70, 4):
        rows = nn.functional.elu(rows @ weights.take(rows.shape[1], units))
    return weights.output(rows)


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for network in (texts, words, feedforward):
        source = Weights()
        table = source.take(IDS, EMBEDDING)
        logits = network(source, [table[item] for item in ITEMS])
        print(network.__name__, ", ".join(f"{value:.6f}" for value in logits.flatten()))
