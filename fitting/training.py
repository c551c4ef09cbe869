"""Gradient descent on batches of examples."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from fitting.light import photographed
from fitting.stock import Stock
from fitting.strokes import patches
from fitting.trainable import Trainable, Weights
from segcore.networks import network, planes
from segcore.networks.fitted import inputs

GRIDS = (
    [(256, 256)] * 5 + [(224, 288)] * 6 + [(288, 224)] * 4 + [(192, 352), (352, 192), (128, 512), (512, 128)]
)
BATCH = 8
RATE, BIAS_RATE = 1.5e-3, 1e-3
# There are few people to learn skin from, and a trunk that moves far forgets all others.
TRUNK_RATES = {"cut_out": 1.5e-4, "find_skin": 4e-5}
WARM_UP, COOL_DOWN = 100, 0.6  # steps, and the share of all steps
DRAFT_WEIGHT = 0.3
REPORT_EVERY = 500


def example(task: str, stock: Stock, grid: tuple[int, int]) -> list[np.ndarray]:
    """The mask and where it is known, and then the network's inputs."""
    while True:
        scene = stock.scene(grid)
        rgb, truth = photographed(stock.rng, scene.rgb), np.array([scene.mask, scene.known])[None]
        if task == "find_skin":
            return [truth, *inputs(rgb, planes.skin_planes(rgb))]
        if (scene.mask > 0.8).any():
            marked = patches(stock.rng, rgb, scene)
            return [truth, *inputs(rgb, planes.object_planes(rgb, *marked))]


def loss_of(layers: Trainable, batch: list[list[np.ndarray]]) -> torch.Tensor:
    """Cross-entropy and a soft IoU, of the verdict and of both drafts."""
    truth, *given = (torch.from_numpy(np.concatenate(part)) for part in zip(*batch, strict=True))
    with torch.autocast("cpu", enabled=torch.backends.cpu.get_cpu_capability() == "AVX512"):
        maps = network.log_odds(layers, *given)
    total = torch.zeros(())
    for odds, weight in zip(maps, (DRAFT_WEIGHT, DRAFT_WEIGHT, 1), strict=True):
        factor = truth.shape[2] // odds.shape[1]
        mask, known = (functional.avg_pool2d(truth, factor) if factor > 1 else truth).unbind(1)
        odds = odds[..., 0].float()
        chance = odds.sigmoid()
        wrong = ((chance - mask).abs() * known).mean((1, 2))
        either = (torch.maximum(chance, mask) * known).mean((1, 2))
        entropy = functional.binary_cross_entropy_with_logits(odds, mask, known)
        total = total + weight * (2 * entropy + (wrong / (either + 0.01)).mean())
    return total


def train(task: str, stock: Stock, start: Weights, steps: int, pace: float = 1) -> Iterator[Weights]:
    """Yields the weights so far now and then, and at the end. `pace` scales the learning rates."""
    layers = Trainable(start)

    def batch() -> list[list[np.ndarray]]:
        grid = GRIDS[stock.rng.integers(len(GRIDS))]
        return [example(task, stock, grid) for _ in range(BATCH)]

    loss_of(layers, batch())  # makes the missing layers
    matrices = {name: matrix for name, matrix in layers.matrices.items() if matrix.requires_grad}
    biases = [layers.biases[name] for name in matrices]
    trunk = [matrices.pop(name) for name in list(matrices) if name.startswith("trunk")]
    optimizers = [
        torch.optim.Muon(matrices.values(), RATE, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(
            [{"params": trunk, "lr": TRUNK_RATES[task]}, {"params": biases}], BIAS_RATE, fused=True
        ),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            each, lambda step: pace * min((step + 1) / WARM_UP, 1, (1 - step / steps) / COOL_DOWN)
        )
        for each in optimizers
    ]
    losses, began = [], time.monotonic()
    for step in range(1, steps + 1):
        loss = loss_of(layers, batch())
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*matrices.values(), *trunk, *biases], 2)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        losses.append(loss.item())
        if step % REPORT_EVERY == 0 or step == steps:
            seconds = time.monotonic() - began
            print(f"Step {step}: loss {np.mean(losses[-REPORT_EVERY:]):.3f}, {seconds:.0f} s", flush=True)
            yield layers.weights()
