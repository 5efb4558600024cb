"""Gradient descent (AdamW, with dropout) for `discovery.network`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from wordtide.discovery.network import Network, softmax


@dataclass(frozen=True)
class Recipe:
    hidden: tuple[int, ...]
    steps: int
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.1
    input_dropout: float = 0.1
    dropout: float = 0.2


def fit(
    evidence: np.ndarray,
    targets: Sequence[np.ndarray],
    weights: np.ndarray,
    recipe: Recipe,
    seed: int,
    characters: tuple[np.ndarray, np.ndarray] | None = None,
) -> Network:
    """Learn one softmax for each matrix of targets. A row of zeros there teaches nothing.

    Rows are drawn in proportion to `weights`. With `characters`, each row's slots and a table of
    vectors, the vectors are the first inputs, are learnt in place, and nothing is standardised.
    """
    random = np.random.default_rng(seed)
    slots, vectors = characters or (np.empty((len(evidence), 0), int), np.empty((0, 0), np.float32))
    looked_up = slots.shape[1] * vectors.shape[1]
    widths = [looked_up + evidence.shape[1], *recipe.hidden, sum(t.shape[1] for t in targets)]
    network = Network(
        centre=np.zeros(widths[0], np.float32),
        scale=np.ones(widths[0], np.float32),
        weights=[random.standard_normal(s, np.float32) / s[0] ** 0.5 for s in pairwise(widths)],
        biases=[np.zeros(width, np.float32) for width in widths[1:]],
    )
    if characters is None:
        network.centre = evidence.mean(axis=0).astype(np.float16).astype(np.float32)
        network.scale = (1 / (evidence.std(axis=0) + 0.05)).astype(np.float16).astype(np.float32)
        evidence = network.standardise(evidence)
    parameters = [*network.weights, *network.biases, vectors]
    moments = [(np.zeros_like(p), np.zeros_like(p)) for p in parameters]
    batches = random.choice(len(weights), (recipe.steps, recipe.batch), p=weights / weights.sum())
    for step, rows in enumerate(batches, start=1):
        inputs = np.hstack([vectors[slots[rows]].reshape(len(rows), looked_up), evidence[rows]])
        gradients, to_first = _gradients(
            network, inputs, [t[rows] for t in targets], recipe, random
        )
        used = slots[rows].ravel()
        spread = (np.ones(len(used), np.float32), used, np.arange(len(used) + 1))
        to_vectors = (to_first @ network.weights[0][:looked_up].T).reshape(
            len(used), vectors.shape[1]
        )
        gradients.append(sparse.csc_array(spread, (len(vectors), len(used))) @ to_vectors)
        rate = recipe.rate * min(step / 100, 1 - (step - 1) / recipe.steps)
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            # The small constant keeps idle weights' moments from decaying into slow denormals.
            square += 0.01 * (gradient * gradient + 1e-12 - square)
            mean += 1e-20
            if parameter.ndim == 2:
                parameter *= 1 - rate * recipe.decay
            parameter -= rate * mean / np.sqrt(square / (1 - 0.99**step))
    return network


def _gradients(
    network: Network,
    inputs: np.ndarray,
    targets: Sequence[np.ndarray],
    recipe: Recipe,
    random: np.random.Generator,
) -> tuple[list[np.ndarray], np.ndarray]:
    """Of the weights and the biases; and of the first layer's sums."""

    def thinned(values: np.ndarray, share: float) -> np.ndarray:
        return values * (random.random(values.shape, np.float32) >= share) / np.float32(1 - share)

    layers = [thinned(inputs, recipe.input_dropout)]
    for weights, biases in zip(network.weights[:-1], network.biases, strict=False):
        layers.append(thinned(np.maximum(layers[-1] @ weights + biases, 0), recipe.dropout))
    logits = layers[-1] @ network.weights[-1] + network.biases[-1]
    heads = np.split(logits, np.cumsum([t.shape[1] for t in targets[:-1]], dtype=int), axis=1)
    errors = [softmax(h) * t.sum(axis=1)[:, None] - t for h, t in zip(heads, targets, strict=True)]
    deltas = [np.hstack(errors).astype(np.float32) / len(inputs)]
    for weights, layer in zip(network.weights[:0:-1], layers[:0:-1], strict=True):
        deltas.insert(0, (deltas[0] @ weights.T) * (layer > 0) / np.float32(1 - recipe.dropout))
    of_weights = [layer.T @ delta for layer, delta in zip(layers, deltas, strict=True)]
    return [*of_weights, *(delta.sum(axis=0) for delta in deltas)], deltas[0]
