"""The best masks: color and spatial coherence together. docs/best-masks.md explains the method."""

from segcore.best.cutout import cut_out
from segcore.best.skin import find_skin

__all__ = ["cut_out", "find_skin"]
