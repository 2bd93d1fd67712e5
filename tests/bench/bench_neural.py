"""The two networks beside PyTorch on the CPU, and their share of the cores' peak arithmetic.

Both sides read the same tokens of kenya5, and times include turning text into ids. Every length
comes in whole batches, so PyTorch gets full, unpadded batches of equal length; lidkit's training
batches mix the lengths.
"""

import functools
import json
import os
import random
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from harness import BUILD, DATA, Table, Timing

PEERS = ["torch"]

TRAINING_BATCH = 32
PREDICTION_BATCHES = (48, 192)  # lidkit's own, and a larger one; PyTorch's better time counts
LSTM_LAYERS = ((16, 128), (256, 64), (128, 32))  # inputs and units
FORWARD_OPERATIONS = sum(2 * 2 * (inputs + units) * 4 * units for inputs, units in LSTM_LAYERS)


@dataclass
class Case:
    plugin: str
    analyzer: str
    sentences: int
    epochs: int


CASES = [Case("bilstm", "word", 15000, 1), Case("bilstm", "char", 3000, 1)]
CASES += [Case("feedforward", "word", 15000, 3)]


def tokens(text: str, analyzer: str) -> list[str]:
    return text.split() if analyzer == "word" else list(text)


def equal_length_batches(texts: list[list[Any]], size: int) -> list[list[int]]:
    """Indexes of texts, in full batches."""
    by_length = defaultdict(list)
    for index, text in enumerate(texts):
        by_length[len(text)].append(index)
    return [
        group[start : start + size]
        for group in by_length.values()
        for start in range(0, len(group) - size + 1, size)
    ]


def write_sample(name: str, case: Case, batch: int, count: int) -> tuple[Path, int]:
    """A file of about `count` sentences, and its number of tokens."""
    texts, labels = harness.read_items(DATA / "tasks/kenya5/train.tsv")
    texts = [" ".join(re.findall("[a-z]+", text.lower())) for text in texts]
    split = [tokens(text, case.analyzer) for text in texts]
    batches = [b for b in equal_length_batches(split, batch) if 0 < len(split[b[0]]) <= 256]
    chosen = [index for b in random.Random(1).sample(batches, count // batch) for index in b]
    random.Random(1).shuffle(chosen)
    rows = "".join(f"{labels[index]}\t{texts[index]}\n" for index in chosen)
    return harness.write(name, f"label\ttext\n{rows}"), sum(len(split[index]) for index in chosen)


def torch_network(plugin: str, ids: int) -> Any:
    import torch
    from torch import nn

    class Bilstm(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.embedding = nn.Embedding(ids, 16)
            self.layers = nn.ModuleList(nn.LSTM(*size, bidirectional=True) for size in LSTM_LAYERS)
            self.output = nn.Sequential(nn.Dropout(0.2), nn.Linear(64, 5))

        def forward(self, batch: torch.Tensor) -> Any:
            rows = self.embedding(batch.T)
            for layer in self.layers:
                rows, (last, _) = layer(rows)
            return self.output(torch.cat([last[0], last[1]], dim=1))

    if plugin == "bilstm":
        return Bilstm()
    dense = [nn.Linear(16, 128, bias=False), nn.ELU(), nn.Linear(128, 64, bias=False), nn.ELU()]
    return nn.Sequential(nn.EmbeddingBag(ids, 16), *dense, nn.Linear(64, 5))


def pytorch(settings: dict[str, Any], threads: int, train: str, test: str) -> dict[str, float]:
    import torch

    case = Case(**settings)
    torch.set_num_threads(threads)
    texts, labels = harness.read_items(Path(train))
    vocabulary = dict.fromkeys(token for text in texts for token in tokens(text, case.analyzer))
    ids = {token: number for number, token in enumerate(vocabulary, 1)}
    network = torch_network(case.plugin, len(ids) + 1)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)

    def encode(lines: list[str]) -> list[list[int]]:
        return [[ids.get(token, 0) for token in tokens(line, case.analyzer)] for line in lines]

    def fit(count: int, epochs: int) -> None:
        rows, names = encode(texts[:count]), sorted(set(labels))
        batches = equal_length_batches(rows, TRAINING_BATCH) * epochs
        random.shuffle(batches)
        for batch in batches:
            optimizer.zero_grad()
            logits = network(torch.tensor([rows[index] for index in batch]))
            gold = torch.tensor([names.index(labels[index]) for index in batch])
            torch.nn.functional.cross_entropy(logits, gold).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()

    def predict(lines: list[str], size: int) -> None:
        rows = encode(lines)
        with torch.inference_mode():
            for batch in equal_length_batches(rows, size):
                network(torch.tensor([rows[index] for index in batch])).softmax(1).max(1)

    def warm_seconds(action: Callable[[], None]) -> float:
        action()
        return harness.seconds_per_call(action, at_least=0.5)

    def predict_seconds(sizes: tuple[int, ...]) -> float:
        lines = harness.read_items(Path(test))[0]
        return min(warm_seconds(functools.partial(predict, lines, size)) for size in sizes)

    fit(1500, 1)
    times = {"training": harness.seconds_per_call(lambda: fit(len(texts), case.epochs), at_least=0)}
    network.eval()
    times |= {"prediction": predict_seconds(PREDICTION_BATCHES), "alone": predict_seconds((1,))}
    if case.plugin == "bilstm" and "avx512_bf16" in Path("/proc/cpuinfo").read_text():
        network.bfloat16()
        times["bfloat16"] = predict_seconds(PREDICTION_BATCHES)
    return times


def show_shares(table: Table, threads: int, trained: float, predicted: float) -> None:
    """From tokens per second. A training step is three times the products of a forward pass."""
    peak = json.loads(harness.run(BUILD / "tests/bench/peak").output)
    for name, rate, kind in [
        ("training", 3 * trained, "float"),
        ("prediction", predicted, "float"),
        ("prediction", predicted, "int8"),
    ]:
        if most := threads * peak[kind]:
            share = f"{rate * FORWARD_OPERATIONS / most:.0%}"
            table.row(f"{name}: share of the {kind} peak, {most / 1e9:.0f} G/s", share)


def compare(case: Case, threads: int) -> None:
    train, trained = write_sample("train.tsv", case, TRAINING_BATCH, case.sentences)
    dev, _ = write_sample("dev.tsv", case, 1, 32)
    test, predicted = write_sample("test.tsv", case, max(PREDICTION_BATCHES), case.sentences // 3)
    trained *= case.epochs
    config = harness.write(
        "neural.ini",
        f"""
        [data]
        train = {train}
        dev = {dev}
        [featurizer ids]
        plugin = sequence
        analyzer = {case.analyzer}
        min_count = 1
        affixes = 0
        [classifier network]
        plugin = {case.plugin}
        features = ids
        batch_size = {TRAINING_BATCH}
        epochs = {case.epochs}
        """,
    )
    model = harness.scratch() / "neural.model"
    training = harness.lidkit("train", config, "-o", model, "--threads", threads, "--quiet")
    prediction = harness.predict(model, test, threads)
    peer = harness.peer(pytorch, vars(case), threads, train, test)
    table = Table(f"kenya5: {case.plugin} on {case.analyzer}s, threads = {threads}", "PyTorch")

    def rate(name: str, count: int, ours: Timing, key: str, target: float | None = None) -> None:
        theirs = peer.values[key] if peer else None
        table.ratio(
            f"{name}, tokens/s", ours.seconds, theirs, lambda s: f"{count / s:,.0f}", target
        )

    rate("training", trained, training, "training", 1.5)
    rate("prediction", predicted, prediction, "prediction", 2)
    if peer and "bfloat16" in peer.values:
        rate("the same, PyTorch in bfloat16", predicted, prediction, "bfloat16")
    rate("one sentence at a time", predicted, harness.predict(model, test, threads=0), "alone", 5)
    table.memory("peak memory", training, peer, target=4)
    if case.plugin == "bilstm":
        show_shares(table, threads, trained / training.seconds, predicted / prediction.seconds)


if __name__ == "__main__":
    for chosen_case in CASES:
        for thread_count in sorted({1, min(2, len(os.sched_getaffinity(0)))}):
            compare(chosen_case, thread_count)
