"""Gradient descent on the built-in network. The only module that needs PyTorch.

Every setting here was chosen by leaving one source out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch.nn import functional

from retrieval.concepts.built_in import CONCEPTS, FIGURES
from retrieval.concepts.grid import PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.network import NEIGHBOURS, Branch, Layer, Network
from retrieval.concepts.training.examples import Examples
from retrieval.vision.features import COMPONENTS
from retrieval.vision.projection import DEVIATION, frozen

HIDDEN = 128
BATCH = 32
STEPS = 2400
LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.2
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.1, 0.3
TRACE_WEIGHT, PRESENCE_WEIGHT = 0.5, 0.25

# Outdoors, "none of the concepts" is the least reliable label: it holds playing fields and walls.
TRUST_IN_OTHER = 0.25
# In a first network's sure guesses at the concepts that a source says nothing about.
TRUST_IN_GUESSES = 0.5
# Added to the logits of cover, which drop on an unfamiliar collection. A value for each concept
# would only learn one source's habits of labelling.
SCENERY_BOLDNESS, FIGURE_BOLDNESS = 1.5, 1.0

_SCENERY = np.array([concept not in FIGURES for concept in CONCEPTS])


@dataclass(frozen=True)
class Group:
    """Pictures, and how often they are drawn compared with other groups."""

    examples: Examples
    weight: float


def fit(groups: Sequence[Group]) -> Network:
    """Train once on the labels, then again with that network's guesses where there are none."""
    return _train(groups, STEPS, guesser=_train(groups, STEPS // 3, guesser=None))


def _train(groups: Sequence[Group], steps: int, guesser: Network | None) -> Network:
    torch.manual_seed(0)
    columns = zip(*(_arrays(group.examples, guesser) for group in groups), strict=True)
    tensors = [torch.from_numpy(np.concatenate(parts)) for parts in columns]
    sizes = [len(group.examples.patches) for group in groups]
    chances = np.repeat(np.array([group.weight for group in groups]) / sizes, sizes)
    draws = torch.multinomial(torch.from_numpy(chances), steps * BATCH, replacement=True)

    model = _Model()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1
    )
    for batch in draws.split(BATCH):
        patches, *targets = (tensor[batch] for tensor in tensors)
        optimiser.zero_grad()
        _loss(model(patches), *targets).backward()
        optimiser.step()
        schedule.step()
    return model.network()


def _arrays(examples: Examples, guesser: Network | None) -> tuple[np.ndarray, ...]:
    """Patch features, the share of each patch covered, the trust in that share, and presence."""
    known, shares = examples.patches != UNKNOWN, examples.shares.astype(np.float32)
    # A source that names only people still shows that a patch full of people is not sky.
    taken = (shares * known).sum(axis=1, keepdims=True) > 0.6
    trust = (known | taken).astype(np.float32)
    if (examples.patches[:, _SCENERY] == POSITIVE).any():
        trust[_SCENERY[:, None] & ~taken & (shares < 0.25)] *= TRUST_IN_OTHER
    if guesser:
        guesses = guesser.detect(examples.features).patches
        guessed = (trust == 0) & (abs(guesses - 0.5) > 0.2)
        shares[guessed], trust[guessed] = guesses[guessed] > 0.5, TRUST_IN_GUESSES
    return examples.features.patches, shares, trust, examples.presence


def _loss(
    logits: torch.Tensor, shares: torch.Tensor, trust: torch.Tensor, presence: torch.Tensor
) -> torch.Tensor:
    """Soft targets tell the network more about borders than the labels cut at one half do."""
    entropy = functional.binary_cross_entropy_with_logits
    cover, trace = logits.chunk(2, dim=1)
    present, presence_known = (presence == POSITIVE).float(), (presence != UNKNOWN).float()
    return (
        entropy(cover, (2 * shares - 0.5).clamp(0, 1), trust)
        + TRACE_WEIGHT * entropy(trace, (5 * shares).clamp(0, 1), trust)
        + PRESENCE_WEIGHT * entropy(trace.amax(dim=2), present, presence_known)
    )


class _Layer(torch.nn.Module):
    """`Layer`, trainable. `start` is a part of the bias that weight decay leaves alone."""

    def __init__(self, inputs: int, width: int, start: float) -> None:
        super().__init__()
        self.own = torch.nn.Linear(inputs, width)
        self.around = torch.nn.Linear(inputs, width, bias=False)
        self.bias = torch.nn.Parameter(torch.zeros(PATCHES, width))
        self.start = start

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        around = torch.from_numpy(NEIGHBOURS) @ self.around(values)
        return self.own(values) + around + (self.bias + self.start)

    def frozen(self) -> Layer:
        tensors = (self.own.weight.T, self.around.weight.T, self.bias + self.own.bias + self.start)
        return Layer(*(tensor.detach().contiguous().numpy() for tensor in tensors))


class _Model(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = _Layer(COMPONENTS, HIDDEN, start=0)
        self.output = _Layer(HIDDEN, 2 * len(CONCEPTS), start=-3)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        inputs = _drop_channels(
            patches * torch.from_numpy(frozen().spreads / DEVIATION), INPUT_DROPOUT
        )
        hidden = _drop_channels(self.hidden(inputs).relu(), HIDDEN_DROPOUT)
        return self.output(hidden).transpose(1, 2)

    def network(self) -> Network:
        output = self.output.frozen()
        boldness = np.zeros(2 * len(CONCEPTS), np.float32)
        boldness[: len(CONCEPTS)] = np.where(_SCENERY, SCENERY_BOLDNESS, FIGURE_BOLDNESS)
        layers = (
            self.hidden.frozen().scaled(frozen().spreads),
            replace(output, bias=output.bias + boldness),
        )
        return Network(CONCEPTS, (Branch(layers, tuple(range(len(CONCEPTS)))),))


def _drop_channels(values: torch.Tensor, rate: float) -> torch.Tensor:
    """The same channels throughout a picture, or its other patches would give them away."""
    return values * functional.dropout(torch.ones_like(values[:, :1]), rate)
