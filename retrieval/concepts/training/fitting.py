"""Gradient descent on the built-in network. The only module that needs PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch.nn import functional

from retrieval.concepts.built_in import CONCEPTS
from retrieval.concepts.grid import PATCHES, POSITIVE, UNKNOWN
from retrieval.concepts.network import NEIGHBOURS, Layer, Network, scene_inputs
from retrieval.concepts.training.examples import Examples
from retrieval.vision.features import COMPONENTS, TOKEN_WIDTH
from retrieval.vision.projection import DEVIATION, spreads


@dataclass(frozen=True)
class Recipe:
    """Settings, chosen by leaving one source out."""

    hidden: tuple[int, ...] = (128,)
    steps: int = 2000
    batch: int = 32
    learning_rate: float = 4e-3
    weight_decay: float = 0.5
    dropout: float = 0.2
    input_dropout: float = 0.1
    scene_gain: float = 0.2
    trace_weight: float = 0.5
    presence_weight: float = 0.05
    positive_weight: float = 2.5
    emphasis: float = 1.0
    other_weight: float = 1.0
    guess_weight: float = 0.0


def fit(groups: Sequence[Examples], weights: Sequence[float], recipe: Recipe, teacher: Network | None = None) -> Network:
    """Train on pictures drawn from the groups in proportion to the weights."""
    torch.manual_seed(0)
    tensors = [
        torch.from_numpy(np.concatenate(parts)) for parts in zip(*(_arrays(group, recipe, teacher) for group in groups), strict=True)
    ]
    sizes = np.array([len(group.patches) for group in groups])
    chances = torch.from_numpy(np.repeat(np.array(weights) / sizes, sizes))
    draws = torch.multinomial(chances, recipe.steps * recipe.batch, replacement=True)

    emphasis = spreads() ** recipe.emphasis
    scale = torch.from_numpy(emphasis / DEVIATION)
    model = _Model(recipe)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, total_steps=recipe.steps, pct_start=0.1
    )
    for batch in draws.split(recipe.batch):
        patches, scene, *targets = (tensor[batch] for tensor in tensors)
        optimiser.zero_grad()
        _loss(recipe, model(patches * scale, scene), *targets).backward()
        optimiser.step()
        schedule.step()
    first, *rest = (layer.frozen() for layer in model.layers)
    return Network(CONCEPTS, ((first.scaled(emphasis), *rest),))


def _arrays(group: Examples, recipe: Recipe, teacher: Network | None) -> tuple[np.ndarray, ...]:
    known = group.patches != UNKNOWN
    shares = group.shares.astype(np.float32)
    # A source that names only people still shows that a patch full of people is not sky.
    taken = (shares * known).sum(axis=1, keepdims=True) > 0.6
    trust = (known | taken).astype(np.float32)
    if (group.patches[:, 0] == POSITIVE).any():
        trust[:, :7] *= np.where(taken | (shares[:, :7] > 0.25), 1, recipe.other_weight)
    if teacher:
        guesses = teacher.detect(group.features).patches
        unknown = trust == 0
        shares[unknown] = (guesses > 0.5)[unknown]
        trust[unknown] = recipe.guess_weight * (abs(guesses - 0.5) > 0.2)[unknown]
    features = group.features
    return features.patches, scene_inputs(features), shares, trust, group.presence


def _loss(
    recipe: Recipe,
    logits: torch.Tensor,
    shares: torch.Tensor,
    known: torch.Tensor,
    presence: torch.Tensor,
) -> torch.Tensor:
    """Soft targets tell the network more about borders than the labels cut at one half do."""
    entropy = functional.binary_cross_entropy_with_logits
    cover, trace = logits.chunk(2, dim=1)
    shares, known = shares.float(), known.float()
    present, presence_known = (presence == POSITIVE).float(), (presence != UNKNOWN).float()
    favour = torch.tensor(recipe.positive_weight)
    return (
        entropy(cover, (2 * shares - 0.5).clamp(0, 1), known, pos_weight=favour)
        + recipe.trace_weight * entropy(trace, (5 * shares).clamp(0, 1), known)
        + recipe.presence_weight * entropy(trace.amax(dim=2), present, presence_known)
    )


class _Layer(torch.nn.Module):
    """`Layer`, trainable."""

    def __init__(self, inputs: int, width: int, scene_gain: float, start: float) -> None:
        super().__init__()
        self.own = torch.nn.Linear(inputs, width)
        self.around = torch.nn.Linear(inputs, width, bias=False)
        self.scene = torch.nn.Linear(TOKEN_WIDTH, width, bias=False)
        self.bias = torch.nn.Parameter(torch.zeros(PATCHES, width))
        self.scene_gain, self.start = scene_gain, start

    def forward(self, values: torch.Tensor, scene: torch.Tensor) -> torch.Tensor:
        around = torch.from_numpy(NEIGHBOURS) @ self.around(values)
        whole = self.scene_gain * self.scene(scene)[:, None] + self.start
        return self.own(values) + around + whole + self.bias

    def frozen(self) -> Layer:
        scene = self.scene_gain * self.scene.weight.T
        bias = self.bias + self.own.bias + self.start
        tensors = (self.own.weight.T, self.around.weight.T, scene, bias)
        return Layer(*(tensor.detach().contiguous().numpy() for tensor in tensors))


class _Model(torch.nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        widths = (COMPONENTS, *recipe.hidden)
        hidden = [_Layer(*pair, recipe.scene_gain, start=0) for pair in pairwise(widths)]
        # Most patches show any one concept's absence, so the outputs start there.
        last = _Layer(widths[-1], 2 * len(CONCEPTS), scene_gain=0, start=-3)
        self.layers = torch.nn.ModuleList([*hidden, last])

    def forward(self, values: torch.Tensor, scene: torch.Tensor) -> torch.Tensor:
        first, *rest = self.layers
        scene = functional.dropout(scene, 0.3)
        values = first(_drop_channels(values, self.recipe.input_dropout), scene)
        for layer in rest:
            values = layer(_drop_channels(values.relu(), self.recipe.dropout), scene)
        return values.transpose(1, 2)


def _drop_channels(values: torch.Tensor, rate: float) -> torch.Tensor:
    """The same channels throughout a picture, or its other patches would give them away."""
    return values * functional.dropout(torch.ones_like(values[:, :1]), rate)
