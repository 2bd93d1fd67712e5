"""Fine-tunes a Hugging Face token classifier, with each word's label on its first piece."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from lidkit_plugin import Batch, Classifier, ConfigError, Integer, Real, State, Text, Training
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

WINDOW = 126  # pieces; a longer sentence is read in several windows
WORD_PIECES = 16  # the rest of a longer word is dropped

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Window(NamedTuple):
    pieces: list[int]
    firsts: list[int]  # where each word starts in `pieces`
    items: list[int]  # and which item of the batch it is


def cut_into_windows(tokenizer: Tokenizer, batch: Batch) -> list[Window]:
    """Shortest first, so that neighbours need little padding."""
    opening, closing = tokenizer.encode("").ids
    words = [[text] for text in batch.texts]
    encoded = tokenizer.encode_batch(words, is_pretokenized=True, add_special_tokens=False)
    windows: list[Window] = []
    for sentence in batch.sentences:
        for item in range(sentence.start, sentence.stop):
            pieces = encoded[item].ids[:WORD_PIECES] or [closing]
            if item == sentence.start or len(windows[-1].pieces) + len(pieces) > WINDOW:
                windows.append(Window([opening], [], []))
            windows[-1].firsts.append(len(windows[-1].pieces))
            windows[-1].items.append(item)
            windows[-1].pieces.extend(pieces)
    for window in windows:
        window.pieces.append(closing)
    return sorted(windows, key=lambda window: len(window.pieces))


def in_groups(windows: list[Window], size: int) -> Iterator[list[Window]]:
    return (windows[first : first + size] for first in range(0, len(windows), size))


def score(network: Any, group: list[Window]) -> tuple[list[int], torch.Tensor]:
    """The items of the windows, and a row of logits for each."""
    pieces = [torch.tensor(window.pieces) for window in group]
    ids = torch.nn.utils.rnn.pad_sequence(pieces, batch_first=True)
    mask = torch.nn.utils.rnn.pad_sequence(list(map(torch.ones_like, pieces)), batch_first=True)
    logits = network(input_ids=ids, attention_mask=mask).logits
    rows = [logits[index, window.firsts] for index, window in enumerate(group)]
    return [item for window in group for item in window.items], torch.cat(rows)


def as_array(text: str) -> Any:
    return np.frombuffer(text.encode(), np.uint8)


class Transformer(Classifier):
    """a pretrained transformer, fine-tuned to label words"""

    model = Text(
        "a BERT-like model, by its name on the Hugging Face Hub or its folder",
        "FacebookAI/xlm-roberta-base",
    )
    epochs = Integer("passes over the training data", 8, min=1)
    rate = Real("the highest learning rate", 5e-5, above=0)
    batch_size = Integer("sentences in a mini-batch", 16, min=1)

    def fit(self, train: Training) -> State:
        if self.unit != "word":
            raise ConfigError("labels words, so it needs tagged sentences")
        torch.manual_seed(train.seed)
        tokenizer = AutoTokenizer.from_pretrained(self.model, add_prefix_space=True)
        tokenizer = tokenizer.backend_tokenizer
        tokenizer.no_padding()
        network = AutoModelForTokenClassification.from_pretrained(
            self.model, num_labels=len(self.labels), ignore_mismatched_sizes=True
        ).float()
        # Most weights are in this table. Frozen, it costs no time, and pieces that training lacks
        # stay comparable with the rest.
        network.get_input_embeddings().requires_grad_(False)
        groups = list(in_groups(cut_into_windows(tokenizer, train), self.batch_size))
        self.tune(network.train(), groups, train)

        weights = {name: value.half().numpy() for name, value in network.state_dict().items()}
        config = network.config.to_json_string()
        return {"config": as_array(config), "tokenizer": as_array(tokenizer.to_str()), **weights}

    def tune(self, network: Any, groups: list[list[Window]], train: Training) -> None:
        steps = self.epochs * len(groups)
        optimizer = torch.optim.AdamW(network.parameters(), self.rate, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        gold, weights = torch.tensor(train.gold).long(), torch.tensor(train.weights)
        # Groups differ in length, so a word weighs the same only under one divisor for all.
        weights *= len(groups) / weights.sum()
        curve = []
        for epoch in range(1, self.epochs + 1):
            total = 0.0
            for index in torch.randperm(len(groups)).tolist():
                items, logits = score(network, groups[index])
                losses = torch.nn.functional.cross_entropy(logits, gold[items], reduction="none")
                loss = losses @ weights[items]
                loss.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
                total += loss.item()
                train.progress(schedule.last_epoch / steps, f"epoch {epoch}")
            curve.append((epoch, total / len(groups)))
        train.report.table("Training", ["epoch", "loss"], curve, style="curves")

    def load(self) -> None:
        """Everything comes from the model file, and nothing from the Hub."""
        self.tokenizer = Tokenizer.from_str(self.state.pop("tokenizer").tobytes().decode())
        saved = json.loads(self.state.pop("config").tobytes())
        # The file may come from anyone, and private settings can name code to download.
        usual = AutoConfig.for_model(saved.pop("model_type"))
        public = {key: saved[key] for key in usual.to_diff_dict() if key in saved and key[0] != "_"}
        config = type(usual)(**public, num_labels=len(self.labels))
        self.network = AutoModelForTokenClassification.from_config(config, trust_remote_code=False)
        self.network.load_state_dict({name: torch.tensor(a) for name, a in self.state.items()})
        self.network.eval().requires_grad_(False)
        self.state.clear()

    def predict(self, batch: Batch) -> Any:
        scores = np.zeros((len(batch), len(self.labels)))
        for group in in_groups(cut_into_windows(self.tokenizer, batch), self.batch_size):
            items, logits = score(self.network, group)
            scores[items] = logits.softmax(dim=1).numpy()
        return scores
