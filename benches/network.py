#!/usr/bin/env python3
"""Times `ictd.neu` of a `Network` beside the framework's own forward and backward passes on the same prompts.

    pip install . torch jax
    python3 benches/network.py

It needs Linux, to pin itself to one core. The exit status is 1 if a target is missed.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

from compare import CORES, Run, best, verdict

# Before the frameworks count the cores.
os.sched_setaffinity(0, CORES[:1])

import jax
import numpy as np
import torch

import ictd

TASKS: str = "boyan:states=10,d=4,count=100"
ROWS, LENGTH, WIDTH = 9, 30, 32
TARGET: float = 1.5

#: The parameters, `predict`, and the framework's own two passes on a batch of Z.
Model = tuple[Any, Callable[[Any, ictd.Prompts], Any], Callable[[Any], object]]


def in_pytorch() -> Model:
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(WIDTH, 2, 2 * WIDTH, dropout=0, batch_first=True)
    module = torch.nn.Sequential(torch.nn.Linear(ROWS, WIDTH), layer, torch.nn.Linear(WIDTH, 1))

    def outputs(Z: Any) -> Any:
        return module(Z.mT)[:, -1, 0]

    return module, lambda _, prompts: outputs(prompts.Z), lambda Z: outputs(Z).sum().backward()


def in_jax() -> Model:
    shapes = {"embed": (ROWS, WIDTH), "attention": (3, WIDTH, WIDTH), "mlp": (2, WIDTH, WIDTH), "value": (WIDTH,)}
    rng = np.random.default_rng(0)
    tree = {name: jax.numpy.asarray(rng.normal(size=shape) / 6, "float32") for name, shape in shapes.items()}

    @jax.jit
    def outputs(tree: Any, Z: Any) -> Any:
        x = Z.mT @ tree["embed"]
        keys, queries, values = (jax.nn.standardize(x) @ matrix for matrix in tree["attention"])
        x = x + jax.nn.softmax(queries @ keys.mT) @ values
        x = x + jax.nn.gelu(jax.nn.standardize(x) @ tree["mlp"][0]) @ tree["mlp"][1]
        return x[:, -1] @ tree["value"]

    def passes(Z: Any) -> object:
        found, back = jax.vjp(lambda tree: outputs(tree, Z), tree)
        return jax.block_until_ready(back(found))

    return tree, lambda tree, prompts: outputs(tree, prompts.Z), passes


def timed(work: Callable[[], object]) -> Run:
    began = time.perf_counter()
    work()
    return Run(time.perf_counter() - began, "")


def beside(name: str, model: Model) -> bool:
    parameters, predict, passes = model
    batches = []

    def recorded(parameters: Any, prompts: ictd.Prompts) -> Any:
        batches.append(prompts.Z)
        return predict(parameters, prompts)

    def call(predict: Callable[[Any, ictd.Prompts], Any]) -> object:
        return ictd.neu(ictd.Network(parameters, predict), TASKS, context=f"trajectory:{LENGTH}", samples=100)

    def alone() -> None:
        for batch in batches:
            passes(batch)

    # This first call also warms both sides up.
    call(recorded)
    mine, theirs = best(lambda: timed(lambda: call(predict)), lambda: timed(alone))
    ratio, prompts = mine.seconds / theirs.seconds, sum(map(len, batches))
    figures = f"ours {mine.seconds:.2f} s, its passes {theirs.seconds:.2f} s, {ratio:.2f}× (at most {TARGET}×)"
    return verdict(f"a Network in {name}, {prompts:,} prompts", figures, ratio <= TARGET)


if __name__ == "__main__":
    results = [beside("PyTorch", in_pytorch()), beside("JAX", in_jax())]
    sys.exit(0 if all(results) else 1)
