"""Which pieces of a mask are objects, going by those that the user marked."""

from dataclasses import dataclass

import numpy as np

from segcore.objects.ovals import elongation, ovalness

SPECK, DUST = 0.03, 4  # a speck is under this share of the typical area, and under this many least areas
# How far beyond the marked ones an object may be: in area, in length over width, and in `ovalness`.
SIZES, LENGTHS, ROUGHER = 4.0, 1.9, 0.85
CRUMB = 0.07  # of the usual whole
FEW = 4
CHAIN, LINK = (1.2, 8), 0.4  # against the typical area: of a few that have grown together, and of one of them
CLOSELY = 0.4  # the leeway beyond which a piece may be such a chain


def traits(sums: np.ndarray) -> np.ndarray:
    """(n, 3): the area, the length over the width, and the `ovalness`."""
    return np.c_[sums[:, 0], elongation(sums), ovalness(sums)]


def _typical(values: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Objects count by their width, so that dust is not the typical one."""
    return np.quantile(values, 0.5, axis=0, weights=np.sqrt(areas), method="inverted_cdf")


def are_specks(areas: np.ndarray, least: int, of_wholes: bool) -> np.ndarray:
    """What is large enough to have a shape is no speck, except beside wholes, such as leaves on a tray."""
    if of_wholes and len(areas):
        return areas < CRUMB * np.quantile(areas, 0.5, weights=areas, method="inverted_cdf")
    return areas < min(SPECK * _typical(areas, areas) if len(areas) else 0, DUST * least)


@dataclass(frozen=True, eq=False)
class Kind:
    """What an object looks like on one photo. All methods take the pieces' `traits`."""

    specimens: np.ndarray
    area: float  # the typical one
    leeway: float = 1

    @classmethod
    def of(cls, specimens: np.ndarray, pieces: np.ndarray) -> Kind:
        kind = cls(specimens, float(np.median(specimens[:, 0])))
        # A few objects tell little of how much they may differ.
        kind = cls(specimens, kind.area, 1 + FEW / (len(specimens) + kind.fits(pieces).sum()))
        if len(shaped := pieces[kind.has_shape(pieces, kind.leeway)]) <= FEW:
            return kind
        # The photo's own typical object is a specimen too. From another distance, it has only the shape.
        own = _typical(shaped, shaped[:, 0])[None]
        if kind.fits(own)[0] or shaped[:, 0].sum() > pieces[:, 0].sum() / 4:
            return cls(np.r_[specimens, own], own[0, 0], kind.leeway)
        return kind

    def has_shape(self, pieces: np.ndarray, leeway: float) -> np.ndarray:
        (_, shortest, roughest), longest = self.specimens.min(axis=0), self.specimens[:, 1].max()
        _, lengths, ovals = pieces.T
        is_as_long = (lengths > shortest / LENGTHS**leeway) & (lengths < longest * LENGTHS**leeway)
        return is_as_long & (ovals > roughest * ROUGHER**leeway)

    def is_large_enough(self, pieces: np.ndarray) -> np.ndarray:
        return pieces[:, 0] > self.specimens[:, 0].min() / SIZES**self.leeway

    def fits(self, pieces: np.ndarray) -> np.ndarray:
        is_small_enough = pieces[:, 0] < self.specimens[:, 0].max() * SIZES**self.leeway
        return self.has_shape(pieces, self.leeway) & self.is_large_enough(pieces) & is_small_enough

    def may_be_several(self, pieces: np.ndarray) -> np.ndarray:
        is_large = (pieces[:, 0] > CHAIN[0] * self.area) & (pieces[:, 0] < CHAIN[1] * self.area)
        return is_large & ~self.has_shape(pieces, CLOSELY * self.leeway)

    def keeps(self, pieces: np.ndarray, clumps: np.ndarray) -> np.ndarray:
        """A rim or a tape has a few bits that happen to fit. In a heap, even a misfit is an object."""
        fitting, whole = (np.bincount(clumps, pieces[:, 0] * each) for each in (self.fits(pieces), 1))
        return (fitting > whole / 2)[clumps] & self.is_large_enough(pieces)
