"""The table of distinct colors and their pixel counts, on which both methods work."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segcore.threads import PIXELS_WORTH_A_THREAD, frozen, in_bands, kernel, slices

# Counters come in blocks of 8 x 8 x 8 colors, handed out on first use: a photo needs few of them.
BLOCK_BITS = 9
BLOCK = 1 << BLOCK_BITS
BLOCKS = 1 << (24 - BLOCK_BITS)
CHUNK = 2048  # pixels encoded in one vector loop
GLANCE = 256  # weights checked for zeros in one vector loop
SLAB = 1 << 18  # colors per NumPy step, so that temporaries stay small


@dataclass(frozen=True, eq=False)
class ColorTable:
    """Distinct `colors`, uint8 (n, 3) in Morton order, and their pixel `counts`, uint32 (n,)."""

    colors: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<ColorTable of {len(self):,} colors in {self.pixels:,} pixels>"

    @property
    def pixels(self) -> int:
        return int(self.counts.sum(dtype=np.int64))

    @property
    def is_gray(self) -> bool:
        """Whether no color differs from a gray by more than rounding."""
        red, green, blue = self.colors[:4096].T.astype(np.int16)  # there are fewer such colors than that
        return len(self) < 4096 and bool(max(abs(red - green).max(), abs(green - blue).max()) <= 1)

    @property
    def codes(self) -> np.ndarray:
        """The colors' Morton codes, ascending. Colors with a common prefix share a box of RGB space."""
        codes = np.empty(len(self), np.uint32)
        _encode(self.colors.ravel(), codes)
        return codes

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """`function(colors)`, computed a slab at a time and joined along its last axis."""
        return np.concatenate([function(self.colors[part]) for part in slices(len(self), SLAB)], axis=-1)

    def share(self, selected: np.ndarray) -> float:
        """The share of the pixels whose colors are selected by a bool (n,)."""
        return int((self.counts * selected).sum(dtype=np.int64)) / self.pixels

    def paint(self, values: np.ndarray, rgb: np.ndarray) -> np.ndarray:
        """Give each pixel of (h, w, 3) its color's entry of (..., n), as (..., h, w).

        A pixel whose color is not in the table gets an arbitrary entry.
        """
        if not len(self):  # of a copy that missed every visible pixel
            return np.zeros(values.shape[:-1] + rgb.shape[:2], values.dtype)
        pixels = frozen(rgb).reshape(-1, 3)
        if values.dtype == bool and values.ndim == 1:  # a mask needs no rows, which is far quicker
            chosen, mask = _index(frozen(self.codes[values]))[0], np.empty(len(pixels), bool)
            in_bands(lambda band: _are_present(pixels[band].ravel(), chosen, mask[band]), len(pixels))
            return mask.reshape(rgb.shape[:2])
        present, before = _index(frozen(self.codes))
        layers = values.reshape(-1, len(self))
        painted = np.empty((len(layers), len(pixels)), values.dtype)

        def paint_band(band: slice) -> None:
            for part in slices(band.stop - band.start, SLAB // 4):
                rows = _rows_of(pixels[band][part].ravel(), present, before)
                for layer, out in zip(layers, painted, strict=True):
                    layer.take(rows, out=out[band][part], mode="clip")

        in_bands(paint_band, len(pixels))
        return painted.reshape(values.shape[:-1] + rgb.shape[:2])


def recolor(rgb: np.ndarray, convert: Callable[[np.ndarray], np.ndarray]) -> ColorTable:
    """Apply a slow function of (n, 3) colors to (h, w, 3) in place, once per color. Gives the new table."""
    table = count_colors(rgb)
    converted = frozen(table.map(lambda colors: convert(colors).T).T)
    present, before = _index(frozen(table.codes))
    pixels = rgb.reshape(-1, 3)
    in_bands(lambda band: _recolor(pixels[band].ravel(), present, before, converted), len(pixels))
    return count_colors(converted, table.counts)


def count_colors(rgb: np.ndarray, weights: np.ndarray | None = None) -> ColorTable:
    """Tabulate uint8 (..., 3). `weights` (...) is a bool that picks pixels, or a uint32 count for each."""
    pixels = frozen(rgb).reshape(-1, 3)
    flat = frozen(np.empty(0, bool) if weights is None else weights).ravel()
    counted = len(pixels) if weights is None else int(np.count_nonzero(flat))

    def count_band(band: slice) -> tuple[np.ndarray, np.ndarray]:
        slots = np.zeros(BLOCKS, np.uint16)
        counters = np.empty((min(BLOCKS, counted) + 1, BLOCK), np.uint32)
        _count(pixels[band].ravel(), flat[band], slots, counters)
        return slots, counters

    # Two bands at most: on pure noise, each one's counters take 64 MB.
    tallies = in_bands(count_band, len(pixels), most=2 if counted > PIXELS_WORTH_A_THREAD else 1)
    (slots, counters), (other_slots, others) = (*tallies, (np.zeros(BLOCKS, np.uint16), tallies[0][1]))[:2]
    blocks = np.flatnonzero((slots | other_slots) != 0)
    colors, counts = _collect(blocks, slots, counters, other_slots, others)
    return ColorTable(frozen(colors), frozen(counts))


@kernel
def _spread(level: np.uint32) -> np.uint32:
    """Put two zeros between each of eight bits."""
    level = np.uint32(level | level << 8) & np.uint32(0x00F00F)
    level = np.uint32(level | level << 4) & np.uint32(0x0C30C3)
    return np.uint32(level | level << 2) & np.uint32(0x249249)


@kernel
def _squeeze(code: int) -> int:
    """The inverse of `_spread`."""
    code &= 0x249249
    code = (code | code >> 2) & 0x0C30C3
    code = (code | code >> 4) & 0x00F00F
    return (code | code >> 8) & 0xFF


@kernel
def _encode(rgb: np.ndarray, codes: np.ndarray) -> None:
    for i in range(len(rgb) // 3):
        red, green, blue = np.uint32(rgb[3 * i]), np.uint32(rgb[3 * i + 1]), np.uint32(rgb[3 * i + 2])
        codes[i] = _spread(red) << 2 | _spread(green) << 1 | _spread(blue)


@kernel
def _count(rgb: np.ndarray, weights: np.ndarray, slots: np.ndarray, counters: np.ndarray) -> None:
    """Row 0 of `counters` stays empty, so that slot 0 can mean a block with no pixel."""
    codes, size = np.empty(CHUNK, np.uint32), GLANCE if len(weights) else CHUNK
    counters[0], used = 0, 0
    for start in range(0, len(rgb) // 3, size):
        if start + GLANCE <= len(weights):
            wanted = False
            for i in range(GLANCE):
                wanted |= weights[np.uint64(start + i)] != 0
            if not wanted:
                continue
        pixels = rgb[3 * start : 3 * (start + size)]
        _encode(pixels, codes)
        for i in range(len(pixels) // 3):
            weight = np.uint32(weights[np.uint64(start + i)]) if len(weights) else np.uint32(1)
            block = np.uint32(codes[i] >> BLOCK_BITS)
            if slots[block] == 0 and weight:
                used += 1
                slots[block], counters[used] = used, 0
            counters[slots[block], np.uint32(codes[i] & (BLOCK - 1))] += weight


@kernel
def _collect(
    blocks: np.ndarray, slots: np.ndarray, counters: np.ndarray, other_slots: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Add up two tallies into colors and counts."""
    found = 0
    for block in blocks:
        first, second = slots[block], other_slots[block]
        for i in range(BLOCK):
            found += (counters[first, i] | others[second, i]) != 0
    # Writing every cell and advancing only past the used ones avoids a branch, and needs a spare row.
    codes, counts = np.empty(found + 1, np.uint32), np.empty(found + 1, np.uint32)
    row = np.uint64(0)
    for block in blocks:
        first, second = slots[block], other_slots[block]
        for i in range(BLOCK):
            count = counters[first, i] + others[second, i]
            codes[row], counts[row] = block * BLOCK + i, count
            row += np.uint64(count != 0)
    colors = np.empty((found, 3), np.uint8)
    for i in range(found):
        for channel in range(3):
            colors[i, channel] = _squeeze(codes[i] >> (2 - channel))
    return colors, counts[:found]


def _index(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One bit per possible color, and for each word of bits the table row of its first color."""
    present, before = np.zeros(1 << 19, np.uint32), np.zeros(1 << 19, np.uint32)
    _fill_index(codes, present, before)
    return present, before


@kernel
def _fill_index(codes: np.ndarray, present: np.ndarray, before: np.ndarray) -> None:
    for row in range(len(codes) - 1, -1, -1):
        present[codes[row] >> 5] |= 1 << (codes[row] & 31)
        before[codes[row] >> 5] = row


@kernel
def _are_present(rgb: np.ndarray, present: np.ndarray, mask: np.ndarray) -> None:
    codes = np.empty(CHUNK, np.uint32)
    for start in range(0, len(mask), CHUNK):
        part = mask[start : start + CHUNK]
        _encode(rgb[3 * start : 3 * (start + CHUNK)], codes)
        for i in range(len(part)):
            part[i] = present[np.uint32(codes[i] >> 5)] >> (codes[i] & 31) & 1


@kernel
def _rows_of(rgb: np.ndarray, present: np.ndarray, before: np.ndarray) -> np.ndarray:
    codes = np.empty(len(rgb) // 3, np.uint32)
    rows = np.empty(len(codes), np.intp)
    _encode(rgb, codes)
    for i in range(len(codes)):
        word = np.uint32(codes[i] >> 5)
        bits = present[word] & ((1 << (codes[i] & 31)) - 1)
        bits -= bits >> 1 & 0x55555555  # count the set bits
        bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
        rows[i] = before[word] + (((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF)
    return rows


@kernel
def _recolor(rgb: np.ndarray, present: np.ndarray, before: np.ndarray, colors: np.ndarray) -> None:
    for start in range(0, len(rgb), 3 * CHUNK):
        pixels = rgb[start : start + 3 * CHUNK]
        for i, row in enumerate(_rows_of(pixels, present, before)):
            for channel in range(3):
                pixels[3 * i + channel] = colors[np.uint64(row), channel]
