"""A part of the default posterior that trains a copy of the encoder's network on the labels."""

import copy
import itertools
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch
from scipy.special import logit

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml._util.errors import UserError
from tverskyml.estimators.posterior.examples import Examples
from tverskyml.estimators.progress import report
from tverskyml.features.network import Network
from tverskyml.features.text_encoder import Pretrained

_BATCH_TEXTS, _BATCH_CHARACTERS = 16, 8000
_STEPS, _PASSES = 600, (2.5, 15)  # so many steps, as far as the passes over the rows allow
_LATER_SHARE = 0.25  # of the steps come after the held-out rows have been scored
_RATE, _HEAD_RATE = 2e-4, 1e-2
_RATE_SIZE = 6 * 384  # the layers × width that _RATE suits; a larger network learns more gently
_NAME_WEIGHT = 2.0


class FineTuning:
    """Its view is the texts. Cross-fitting would cost five times as much, so it trains once: first
    without one fold, which it then scores for the blend, and then a little more on all rows.
    """

    name = "the fine-tuned network"
    _tuned: "TokenScorer | None" = None

    def __init__(self, pretrained: Pretrained, label_vectors: FloatArray) -> None:
        self.pretrained, self.label_vectors = pretrained, label_vectors

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def announce(self, texts: Sequence[str]) -> None:
        """Say how long training will take, from a few steps on a copy."""
        distinct, rng = np.array(list(dict.fromkeys(texts)), object), np.random.RandomState(0)
        trial, lengths = self._untrained(), _lengths(distinct)
        batches = list(_shuffled_batches(np.arange(len(distinct)), lengths, 4, rng))
        blank = np.zeros((len(distinct), len(self.label_vectors)), np.float32)
        times = [time.perf_counter() for _ in trial.learn(distinct, blank, blank, batches, 1, 0)]
        steps = _n_steps(lengths)
        # The first step, which is slow, is not timed.
        minutes = steps * (times[-1] - times[0]) / (len(times) - 1) / 60
        print(
            f"Fine-tuning will take about {max(1, round(minutes)):,} min on "
            f"{trial.network.model.device.type}, for {steps:,} steps.",
            file=sys.stderr,
            flush=True,
        )

    def fit(self, examples: Examples, rng: np.random.RandomState) -> FloatArray:
        """Returns the ``features`` of the first fold, from before it saw those rows."""
        texts, fold, lengths = examples.X, examples.folds[0], _lengths(examples.X)
        everyone, self.offset = np.arange(len(texts)), logit(examples.prior)
        self._tuned = tuned = self._untrained()
        tuned.head.bias.data += torch.tensor(self.offset).to(tuned.head.bias)
        n_steps, done = _n_steps(lengths), itertools.count(1)
        n_later = round(_LATER_SHARE * n_steps)

        def train(rows: IntArray, steps: int, pace: float) -> None:
            batches = list(_shuffled_batches(rows, lengths, steps if len(rows) else 0, rng))
            cells = examples.truth, examples.cell_weight
            for _ in tuned.learn(texts, *cells, batches, pace, rng.randint(2**30)):
                if (step := next(done)) % max(50, n_steps // 50) == 0:
                    report(f"fine-tuning: step {step:,} of {n_steps:,}")

        train(np.setdiff1d(everyone, fold), n_steps - n_later, 1)
        held_out = self.features(texts[fold])
        train(np.r_[everyone, fold], n_later, 0.5)  # twice, to let the fold catch up
        self.weights = safetensors.torch.save(tuned.trained())
        return held_out

    def features(self, X: Any) -> FloatArray:
        if self._tuned is None or self._tuned.origin is not self.pretrained.network():
            tuned = self._untrained()
            tuned.restore(safetensors.torch.load(self.weights))
            self._tuned = tuned
        texts, place = np.unique(X, return_inverse=True)
        logits = np.empty((len(texts), len(self.offset)))
        with torch.inference_mode():
            for batch in _batches(np.argsort(_lengths(texts)), _lengths(texts)):
                logits[batch] = self._tuned(texts[batch]).cpu().numpy()
        if not np.isfinite(logits).all():
            raise UserError("fine-tuning diverged. Choose another encoder, or do not fine-tune.")
        return (logits - self.offset)[None, place]

    def _untrained(self) -> "TokenScorer":
        return TokenScorer(self.pretrained.network(), self.label_vectors)


class TokenScorer(torch.nn.Module):
    """Scores every token for every label. A text gets its best token's score, in any piece."""

    def __init__(self, origin: Network, label_vectors: FloatArray) -> None:
        super().__init__()
        self.origin, self.network = origin, copy.deepcopy(origin)
        self.body = self.network.model[0]
        with torch.no_grad():
            if not (layers := origin.forward(["text"]).get("all_layer_embeddings")):
                raise UserError("this encoder is no transformer, so it cannot be fine-tuned.")
        # Most words are in no training text, and the others would drift away from them.
        self.body.auto_model.get_input_embeddings().requires_grad_(False)
        width = layers[-1].shape[-1]
        self.rate = _RATE * min(1, _RATE_SIZE / ((len(layers) - 1) * width))
        self.head = torch.nn.utils.skip_init(torch.nn.Linear, width, len(label_vectors))
        self.head.bias.data.zero_()
        self.head.weight.data.zero_()
        if label_vectors.shape[1] == width:  # a label starts out looking for its own name
            start = _NAME_WEIGHT * (label_vectors - label_vectors.mean(axis=0))
            self.head.weight.data.copy_(torch.tensor(start))
        self.to(origin.model.device).eval()

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        split = [self.network.pieces(text) for text in texts]
        output = self.network.forward([piece for pieces in split for piece in pieces])
        is_padding = output["attention_mask"][..., None] == 0
        scores = self.head(output["token_embeddings"]).masked_fill(is_padding, -1e4).amax(1)
        return torch.stack([of_text.amax(0) for of_text in scores.split(list(map(len, split)))])

    def learn(
        self,
        texts: Any,
        truth: FloatArray,
        weight: FloatArray,
        batches: Sequence[IntArray],
        pace: float,
        seed: int,
    ) -> Iterator[None]:
        """Yields after each step. The rate rises for a tenth of them, and then falls to zero."""
        body = [weights for weights in self.body.parameters() if weights.requires_grad]
        groups = [{"params": body}, {"params": self.head.parameters(), "lr": pace * _HEAD_RATE}]
        optimiser, n = torch.optim.AdamW(groups, pace * self.rate, fused=True), len(batches) + 1
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.1 * n), (n - step) / (0.9 * n))
        )
        with torch.random.fork_rng(), torch.enable_grad():
            torch.manual_seed(seed)
            self.train()
            for rows in batches:
                logits = self(texts[rows])
                cells = (torch.tensor(each[rows]).to(logits) for each in (truth, weight))
                torch.nn.functional.binary_cross_entropy_with_logits(logits, *cells).backward()
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                yield
            self.eval()

    def trained(self) -> dict[str, torch.Tensor]:
        return {name: each.data for name, each in self.named_parameters() if each.requires_grad}

    def restore(self, saved: dict[str, torch.Tensor]) -> None:
        if saved.keys() != self.trained().keys():
            raise UserError(
                "the installed transformers names the fine-tuned weights otherwise than the "
                "version that trained them. Install that version, or fit again."
            )
        self.load_state_dict(saved, strict=False)


def _lengths(texts: Iterable[str]) -> IntArray:
    return np.array([len(text) + 1 for text in texts])


def _n_steps(lengths: IntArray) -> int:
    in_a_pass = sum(1 for _ in _batches(np.argsort(lengths), lengths))
    return round(np.clip(_STEPS / in_a_pass, *_PASSES) * in_a_pass)


def _batches(rows: IntArray, lengths: IntArray) -> Iterator[IntArray]:
    """Runs of ``rows``, which are in order of length, so that they need little padding."""
    start = 0
    while start < len(rows):
        size = np.clip(_BATCH_CHARACTERS // lengths[rows[start]], 1, _BATCH_TEXTS)
        yield rows[start : start + size]
        start += size


def _shuffled_batches(
    rows: IntArray, lengths: IntArray, n_batches: int, rng: np.random.RandomState
) -> Iterator[IntArray]:
    while n_batches > 0:
        roughly = lengths[rows] * rng.lognormal(0, 0.15, len(rows))
        batches = list(_batches(rows[np.argsort(roughly)], lengths))
        yield from (batches[i] for i in rng.permutation(len(batches))[:n_batches])
        n_batches -= len(batches)
