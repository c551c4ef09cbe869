"""From a mask to separate objects."""

from collections.abc import Iterable

import numpy as np

from segcore import checks
from segcore.objects import sizes
from segcore.objects.clumps import WHOLE, Hills, bolder_cuts, readings, split_clump
from segcore.objects.copies import Copy, with_runs
from segcore.objects.ovals import LEAST_PIXELS, moments, ovalness
from segcore.objects.specimens import LINK, Kind, are_specks, traits
from segcore.runlengths import RunLengths
from segcore.threads import Progress

LEAST_SHARE = 1e-5  # of the photo, for any object
MOST_OBJECTS, MOST_RUNS = 20_000, 2_000_000
# What one mask may take to part. An oval has about two hills, and a large, thin clump many pixels.
MOST_HILLS, MOST_COPIED, MOST_CHAINS = 8_000, 6_000_000, 1_000
GRAZED, MOST_SPECIMENS = 0.3, 100  # the first is against the marked pixels of the usual piece
WORKING_RADIUS = 24  # thicker clumps are split on a reduced copy
NO_SPECIMENS = np.empty((0, 3))
_ADVICE = "Add patches where the result is speckled, or raise the smallest area"


def split_objects(
    mask: np.ndarray, *, min_area: int | None = None, touching: bool = True, progress: Progress | None = None
) -> np.ndarray:
    """int32 (h, w): 0 is nothing, and objects are 1 to n from the top. `touching` ones are parted.

    Objects under `min_area` pixels are dropped. By default only specks are.
    """
    runs = RunLengths.of(checks.mask("mask", mask))
    if min_area is not None:
        checks.integer("min_area", min_area, 1)
    return counted(
        find_objects(runs, min_area, checks.flag("touching", touching), NO_SPECIMENS, progress)
    ).image()


def counted(numbers: RunLengths) -> RunLengths:
    return numbers.with_values(np.maximum(numbers.values, 0))


def least_area(shape: tuple[int, int]) -> int:
    return max(LEAST_PIXELS, round(LEAST_SHARE * shape[0] * shape[1]))


def find_objects(
    mask: RunLengths,
    min_area: int | None,
    touching: bool,
    specimens: np.ndarray = NO_SPECIMENS,
    progress: Progress | None = None,
    of_wholes: bool = False,
) -> RunLengths:
    """Objects are 1 to n. What is left out, as a speck or as unlike the `specimens`, is -1 to -m."""
    if len(mask.starts) > MOST_RUNS:
        raise checks.InputError(f"This mask is too speckled to tell objects in it. {_ADVICE}.")
    least, clumps = min_area or least_area(mask.shape), mask.parts()
    clumps = renumbered(clumps, clumps.counts()[1:] >= least)
    if (count := int(clumps.values.max())) > MOST_OBJECTS:
        raise checks.InputError(f"There are {count:,} separate objects, over {MOST_OBJECTS:,}. {_ADVICE}.")
    pieces = parted(clumps, progress) if touching else clumps
    kind = Kind.of(specimens, traits(sizes.moments(*sizes.grouped(pieces)))) if len(specimens) else None
    pieces = _unchained(pieces, kind) if touching and kind else pieces
    sums = sizes.moments(*sizes.grouped(pieces))
    clump_of = np.zeros(len(sums) + 1, np.int32)
    clump_of[pieces.values] = clumps.at_places(pieces.starts)
    is_kept = sums[:, 0] >= least
    if not min_area:
        is_kept &= ~are_specks(sums[:, 0], least, of_wholes)
    if kind:
        is_kept &= kind.keeps(traits(sums), clump_of[1:])
    # A clump that is left out altogether is one thing again.
    is_whole = np.bincount(clump_of[1:], is_kept, count + 1)[clump_of] == 0
    others = -np.where(is_whole, clump_of, count + np.arange(len(clump_of)))
    return in_order(
        pieces.with_values(np.where(np.r_[True, is_kept], range(len(others)), others)[pieces.values])
    )


def marked_objects(mask: RunLengths, marks: RunLengths) -> np.ndarray:
    """The `traits` of the objects under some marks. A piece that they only graze is none of them."""
    if len(mask.starts) > MOST_RUNS:
        return NO_SPECIMENS

    def under(numbers: RunLengths) -> np.ndarray:
        cut, is_marked = numbers.beside(marks)
        return np.bincount(cut.values, cut.lengths * is_marked, numbers.values.max() + 1)[1:]

    clumps = mask.parts()
    try:
        pieces = parted(renumbered(clumps, (under(clumps) > 0) & (clumps.counts()[1:] >= LEAST_PIXELS)))
    except checks.InputError:  # what is too ragged to part tells nothing of objects
        return NO_SPECIMENS
    marked = under(pieces)
    is_meant = marked >= GRAZED * (np.median(marked[marked > 0]) if marked.any() else np.inf)
    return traits(sizes.moments(*sizes.grouped(renumbered(pieces, is_meant))))[:MOST_SPECIMENS]


def renumbered(numbers: RunLengths, is_kept: np.ndarray) -> RunLengths:
    """With only the objects that are kept, still in their order."""
    return numbers.with_values(np.r_[0, is_kept.cumsum() * is_kept].astype(np.int32)[numbers.values])


def in_order(numbers: RunLengths) -> RunLengths:
    """Numbered as they are met from the top, from 1 up, and from -1 down if they are left out."""
    values, firsts, inverse = np.unique(numbers.values, return_index=True, return_inverse=True)
    new = np.zeros(len(values), np.int32)
    for sign in (1, -1):
        own = np.flatnonzero(values * sign > 0)
        new[own[np.argsort(firsts[own])]] = sign * np.arange(1, len(own) + 1)
    return numbers.with_values(new[inverse])


def parted(clumps: RunLengths, progress: Progress | None = None) -> RunLengths:
    """All clumps are looked at before any is cut, so that a refusal comes early."""
    spans, ends = sizes.grouped(clumps)
    sums = sizes.moments(spans, ends)
    radii = 2 * sums[:, 0] / sizes.perimeters(spans, ends)  # of a disk, and of each in a heap of disks
    waiting, hills, copied = [], 0, 0
    for index in np.flatnonzero((ovalness(sums) < WHOLE) & (sums[:, 0] >= 2 * LEAST_PIXELS)):
        copy, own = _hills(spans[:, ends[index] : ends[index + 1]], radii[index] / WORKING_RADIUS)
        hills, copied = hills + max([1, *(each.count for each in own)]), copied + copy.image.size * len(own)
        if hills > MOST_HILLS or copied > MOST_COPIED:
            raise checks.InputError(f"This mask is too ragged to part. {_ADVICE}, or leave it unparted.")
        waiting += [(index + 1, copy, own)] if own else []
        if progress:
            progress(0)
    cuts = (
        (int(number), copy, split_clump(own, lambda: progress and progress(done / len(waiting))))  # noqa: B023
        for done, (number, copy, own) in enumerate(waiting)
    )
    return _with_cuts(clumps, cuts)


def _unchained(pieces: RunLengths, kind: Kind) -> RunLengths:
    """Colonies that have grown together have hardly a neck. The specimens show that they are several."""
    spans, ends = sizes.grouped(pieces)
    cuts = []
    for index in np.flatnonzero(kind.may_be_several(traits(sizes.moments(spans, ends))))[:MOST_CHAINS]:
        copy = Copy.of(spans[:, ends[index] : ends[index + 1]], (kind.area / np.pi) ** 0.5 / WORKING_RADIUS)
        for links in (
            bolder_cuts(Hills.of(copy.image), LINK * kind.area / copy.step**2) if copy.image.any() else ()
        ):
            found = traits(moments(links, links.max())[1:]) * (copy.step**2, 1, 1)
            if len(found) > 1 and kind.fits(found).all() and found[:, 0].min() > LINK * kind.area:
                cuts.append((index + 1, copy, links))
                break
    return _with_cuts(pieces, cuts)


def _with_cuts(numbers: RunLengths, cuts: Iterable[tuple[int, Copy, np.ndarray]]) -> RunLengths:
    """Each is an object's number, its copy, and that copy's pieces."""
    new, count = [], int(numbers.values.max())
    for number, copy, pieces in cuts:
        if (more := int(pieces.max()) - 1) > 0:
            starts, values = copy.runs(pieces, numbers.shape[1])
            new.append((starts, np.where(values == 1, number, values + count - 1).astype(np.int32)))
            count += more
    return in_order(with_runs(numbers, new))


def _hills(spans: np.ndarray, step: float) -> tuple[Copy, list[Hills]]:
    """Of each reading, on a copy that is no finer than the clump's shape needs."""
    while True:
        shapes = readings((copy := Copy.of(spans, step)).image)
        if not shapes or not (first := Hills.of(shapes[0])).is_fuzzy:
            return copy, [first, *map(Hills.of, shapes[1:])] if shapes else []
        step = 3 * copy.step
