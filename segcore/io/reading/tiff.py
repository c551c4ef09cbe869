"""TIFF through tifffile. Pillow gets only palettes, print colors and the like, at 8 bits or fewer."""

import io
import math
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from segcore.checks import InputError
from segcore.io.reading import errors, tags
from segcore.io.reading.errors import decoding
from segcore.io.reading.header import SEVERAL_FRAMES, Decoded, Header, Samples
from segcore.io.reading.pictures import open_picture

_INVERTED, _GRAY, _RGB, _CMYK, _MOSAIC, _LINEAR_RAW = 0, 1, 2, 5, 32803, 34892  # photometric interpretations
_MODES = {_INVERTED: "L", _GRAY: "L", _RGB: "RGB", _CMYK: "CMYK"}
_UNCOMPRESSED, _OLD_JPEG, _PREMULTIPLIED, _UNSPECIFIED = 1, 6, 1, 0
# ImageJ's order: red, green, blue, gray, cyan, magenta, yellow.
_CHANNEL_COLORS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0)])


def open_tiff(file: BinaryIO) -> Header:
    import tifffile  # slow to import, and seldom needed

    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    with decoding():
        tiff = tifffile.TiffFile(file, name="photo.tif", _multifile=False)
        first, series = tiff.pages.first, tiff.series[0]
        page = series.keyframe
    # Most RAW files are TIFFs whose first page is a thumbnail.
    if first.is_dng or (first.subifds and first.is_reduced) or first.photometric in (_MOSAIC, _LINEAR_RAW):
        raise InputError(errors.RAW)
    stack = {axis: n for axis, n in zip(series.axes, series.shape, strict=True) if axis not in page.axes}
    channels, axes = stack.get("C", 1), list(stack)
    step = math.prod(stack[axis] for axis in axes[axes.index("C") + 1 :]) if channels > 1 else 1
    with decoding():
        pages: list[Any] = [series[channel * step] for channel in range(channels)]
        ends = [np.add(each.dataoffsets, each.databytecounts).max() for each in pages]
        promised = (tiff.imagej_metadata or {}).get("channels", 1)
        has_more = len(tiff.pages) > channels
    if max(ends) > size or promised > channels:
        raise InputError(errors.DAMAGED)

    bits = np.max(page.bitspersample)
    if bits < 8 or (bits == 8 and (page.photometric not in _MODES or page.compression == _OLD_JPEG)):
        return open_picture(file)
    if page.photometric not in _MODES or page.dtype is None or page.dtype.kind == "c" or page.imagedepth > 1:
        raise errors.unidentified(b"II*\0")
    stored = channels * page.samplesperpixel * page.dtype.itemsize
    # Beside the samples stand either the photo, or a copy of them and the bytes that it was unpacked from.
    peak = stored + max(6, stored * (1 if page.compression == _UNCOMPRESSED else 2))
    return Header((page.imagelength, page.imagewidth), peak, partial(_decode, tiff, page, pages, has_more))


def _decode(tiff: Any, page: Any, pages: list[Any], has_more: bool) -> Decoded:
    with decoding():
        planes = [each.asarray(maxworkers=2).reshape(page.shaped)[:, 0] for each in pages]
        luts = (tiff.imagej_metadata or {}).get("LUTs", ())
        profile, orientation = page.tags.valueof("InterColorProfile"), page.tags.valueof("Orientation")
    values = np.moveaxis(planes[0] if len(planes) == 1 else np.concatenate(planes), 0, 2)
    values = values.reshape(page.imagelength, page.imagewidth, -1)
    mode, notes = _MODES[page.photometric], [SEVERAL_FRAMES] * has_more
    if values.shape[2] < len(mode):
        raise InputError(errors.DAMAGED)
    kinds = [*page.extrasamples] or ([2] if mode == "RGB" and page.samplesperpixel == 4 else [])
    has_alpha = (
        len(pages) == 1 and values.shape[2] > len(mode) and any(kind != _UNSPECIFIED for kind in kinds[:1])
    )

    mixing = None
    if mode == "L" and not has_alpha and (count := min(values.shape[2], len(_CHANNEL_COLORS))) > 1:
        mixing = _CHANNEL_COLORS[:count]
        if np.shape(luts)[:1] == (count,) and np.shape(luts)[1:] == (3, 256):
            own = np.array(luts)[..., -1] / 255
            mixing = own if np.ptp(own, axis=1).any() else mixing  # all gray is how a stack looks unmerged
        mode, values = "RGB", values[..., :count]
        notes.append(f"This file's {count} channels were merged into one color photo.")
    is_small_integer = values.dtype.kind in "ui" and page.bitspersample <= 16
    white = 2 ** (page.bitspersample - (values.dtype.kind == "i")) - 1 if is_small_integer else 65535
    samples = Samples(
        values if mixing is not None else values[..., : len(mode)],
        mode,
        1.0 if values.dtype.kind == "f" else white,
        values[..., len(mode)] if has_alpha else None,
        premultiplied=has_alpha and kinds[0] == _PREMULTIPLIED,
        inverted=page.tags.valueof("PhotometricInterpretation") == _INVERTED,  # not where the tag is missing
        mixing=mixing,
    )
    return Decoded(samples, tags.resolve(profile, None), orientation, notes)
