"""Two small networks that go by color, texture and outline together. docs/networks.md explains them."""

from segcore.networks.cutout import cut_out
from segcore.networks.skin import find_skin

__all__ = ["cut_out", "find_skin"]
