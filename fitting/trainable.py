"""The layers of `segcore.networks.network` in PyTorch, and their first weights."""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from torch.nn import functional

from segcore.networks.network import CEILING, STAGES

PRETRAINED = "timm/mobilenetv2_100.ra_in1k"
FROZEN = ("trunk.stem", "trunk.0", "trunk.1", "trunk.2")  # general enough, and the dearest to train
BATCH_NORM_EPSILON = 1e-5

Weights = dict[str, np.ndarray]


def pretrained_trunk() -> Weights:
    """MobileNetV2 as ImageNet left it, with each batch normalization folded into its convolution."""
    saved = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))

    def folded(prefix: str, convolution: str, norm: str) -> np.ndarray:
        kernel, norm = saved[f"{prefix}{convolution}.weight"], prefix + norm
        gain = saved[f"{norm}.weight"] / np.sqrt(saved[f"{norm}.running_var"] + BATCH_NORM_EPSILON)
        matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
        return np.vstack([matrix * gain, saved[f"{norm}.bias"] - gain * saved[f"{norm}.running_mean"]])

    weights = {
        "trunk.stem": folded("", "conv_stem", "bn1"),
        "trunk.0.0.filter": folded("blocks.0.0.", "conv_dw", "bn1"),
        "trunk.0.0.project": folded("blocks.0.0.", "conv_pw", "bn2"),
    }
    parts = {"expand": ("conv_pw", "bn1"), "filter": ("conv_dw", "bn2"), "project": ("conv_pwl", "bn3")}
    for stage, (_, blocks, _) in enumerate(STAGES, 1):
        for block in range(blocks):
            for part, names in parts.items():
                weights[f"trunk.{stage}.{block}.{part}"] = folded(f"blocks.{stage}.{block}.", *names)
    return weights


class Trainable:
    """A layer that `start` lacks gets random weights on its first use."""

    xp = torch

    def __init__(self, start: Weights) -> None:
        self.matrices: dict[str, torch.Tensor] = {}
        self.biases: dict[str, torch.Tensor] = {}
        for name, matrix in start.items():
            self._keep(name, torch.tensor(matrix, dtype=torch.float32))

    def weights(self) -> Weights:
        return {
            name: torch.vstack([each, self.biases[name]]).detach().numpy()
            for name, each in self.matrices.items()
        }

    def mix(self, name: str, x: torch.Tensor, channels: int, ceiling: float | None = None) -> torch.Tensor:
        return self._apply(name, x, (1, 1, x.shape[-1], channels), 1, ceiling)

    def convolve(
        self, name: str, x: torch.Tensor, channels: int, stride: int = 1, ceiling: float | None = None
    ) -> torch.Tensor:
        return self._apply(name, x, (3, 3, x.shape[-1], channels), stride, ceiling)

    def filter(self, name: str, x: torch.Tensor, stride: int, channels: int | None = None) -> torch.Tensor:
        x = self.mix(f"{name}.expand", x, channels, CEILING) if channels else x
        if x.requires_grad and stride > 1:  # PyTorch's gradient of the strided filter is ten times slower
            return self.filter(name, x, 1)[:, ::stride, ::stride].contiguous()
        return self._apply(f"{name}.filter", x, (3, 3, 1, x.shape[-1]), stride, CEILING)

    def rectify(self, x: torch.Tensor) -> torch.Tensor:
        return x.relu()

    def enlarge(self, x: torch.Tensor) -> torch.Tensor:
        return functional.interpolate(x.permute(0, 3, 1, 2), scale_factor=2, mode="bilinear").permute(
            0, 2, 3, 1
        )

    def _apply(
        self, name: str, x: torch.Tensor, shape: tuple[int, int, int, int], stride: int, ceiling: float | None
    ) -> torch.Tensor:
        if name not in self.matrices:
            inputs = shape[0] * shape[1] * shape[2]
            gain = 0.3 if ".refine" in name else 1  # what is added to its own input starts small
            self._keep(name, functional.pad(gain * torch.randn(inputs, shape[3]) / inputs**0.5, (0, 0, 0, 1)))
        kernel, groups = self.matrices[name].view(shape).permute(3, 2, 0, 1), x.shape[-1] // shape[2]
        x = functional.conv2d(
            x.permute(0, 3, 1, 2), kernel, self.biases[name], stride, shape[0] // 2, 1, groups
        )
        return (x if ceiling is None else functional.hardtanh_(x, 0, ceiling)).permute(0, 2, 3, 1)

    def _keep(self, name: str, matrix: torch.Tensor) -> None:
        learns = not name.startswith(FROZEN) and not name.endswith(".filter")
        self.matrices[name] = matrix[:-1].clone().requires_grad_(learns)
        self.biases[name] = matrix[-1].clone().requires_grad_(learns)
