"""Results as files. Each is built from bare arrays, so none carries the photo's EXIF or GPS data."""

import csv
import io
import itertools
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import IO, Any

import numpy as np
from PIL import Image

from segcore import checks
from segcore.checks import InputError
from segcore.kmeans.solutions import Solutions
from segcore.photo import Photo, PhotoLike, as_photo

# Okabe and Ito's color-blind-safe set, then five of Paul Tol's.
CLUSTER_COLORS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#F0E442", "#56B4E9", "#D55E00"),
    *("#332288", "#DDDDDD", "#882255", "#999933", "#117733"),
)
HIDDEN_LABEL = len(CLUSTER_COLORS)


def mask_png(mask: np.ndarray) -> bytes:
    """A bool (h, w) as an 8-bit PNG of 255 and 0, which ImageJ takes as binary."""
    return _png(Image.fromarray(checks.mask("mask", mask) * np.uint8(255)), compress_type=zlib.Z_RLE)


def cutout_png(photo: PhotoLike, mask: np.ndarray) -> bytes:
    """The selected pixels on a transparent ground. The others are erased, not just hidden."""
    photo = as_photo(photo)
    mask = checks.mask("mask", mask, photo.shape)
    rgba = np.empty((*photo.shape, 4), np.uint8)
    for channel in range(3):
        rgba[..., channel] = photo.rgb[..., channel]
    rgba[..., 3] = 255
    words = rgba.view(np.uint32)[..., 0]
    words *= mask
    photo.hide(words, 0)
    return _png(Image.fromarray(rgba))


def photo_png(photo: Photo) -> bytes:
    """Its visible pixels, which `read_photo` gives back exactly."""
    return _png(Image.fromarray(photo.rgb)) if photo.opaque else cutout_png(photo, photo.visible)


def labels_png(photo: PhotoLike, solutions: Solutions) -> bytes:
    """Each pixel's most probable cluster, as a palette PNG whose index is the cluster's."""
    photo = as_photo(photo)
    return clusters_png(photo, checks.instance("solutions", solutions, Solutions).verdict(photo).cluster)


def clusters_png(photo: Photo, clusters: np.ndarray) -> bytes:
    """`labels_png`, from the cluster of each color of the photo's table."""
    return indexed_png(photo.hide(photo.paint(clusters), HIDDEN_LABEL), CLUSTER_COLORS)


def indexed_png(labels: np.ndarray, colors: Sequence[str]) -> bytes:
    """uint8 (h, w), with a full palette and no transparency: ImageJ would otherwise turn it into RGB."""
    image = Image.fromarray(labels)
    image.putpalette(bytes.fromhex("".join(colors).replace("#", "")).ljust(768, b"\0"))
    return _png(image, compress_type=zlib.Z_RLE)


def maps_npz(photo: PhotoLike, solutions: Solutions) -> bytes:
    """An NPZ of `counts`, (k, h, w) integers, and `runs`. The probability maps are `counts / runs`."""
    photo, solutions = as_photo(photo), checks.instance("solutions", solutions, Solutions)
    votes = photo.table.map(solutions.votes)
    file = io.BytesIO()
    write_maps(file, photo, votes, solutions.runs)
    return file.getvalue()


def write_maps(file: IO[bytes], photo: Photo, votes: np.ndarray, runs: int) -> None:
    """`maps_npz`, from the (k, n) votes on the colors of the photo's table."""
    header = {"descr": votes.dtype.str, "fortran_order": False, "shape": (len(votes), *photo.shape)}
    # Not np.savez_compressed: that needs all k maps at once, and takes several times as long.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("counts.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            for cluster in votes:
                member.write(photo.paint(cluster).data)
        with archive.open("runs.npy", "w") as member:
            np.save(member, runs)


def table_csv(columns: Mapping[str, Any], *, decimal_comma: bool = False) -> bytes:
    """Named columns of equal length as CSV, in which no text can act as a spreadsheet formula.

    Where decimals have a comma, Excel parts the columns at semicolons.
    """
    if not isinstance(columns, Mapping):
        raise InputError(f"columns must map names to lists, got {checks.describe(columns)}.")
    values = [
        column if getattr(column, "ndim", 0) else checks.items(f"Column {name!r}", column)
        for name, column in columns.items()
    ]
    if len(set(map(len, values))) > 1:
        raise InputError(f"The columns must be equally long, got lengths {list(map(len, values))}.")
    file = io.BytesIO()
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # the mark tells Excel that it is UTF-8
    rows = itertools.chain([columns], zip(*values, strict=True))
    point, between = ",;" if checks.flag("decimal_comma", decimal_comma) else ".,"
    csv.writer(text, delimiter=between).writerows([_cell(value, point) for value in row] for row in rows)
    text.flush()
    return file.getvalue()


def _cell(value: object, point: str) -> object:
    if isinstance(value, float | np.floating):
        return f"{value:.10g}".replace(".", point)
    if isinstance(value, str):
        # Also after a separator: a spreadsheet that expects the other one starts a new cell there.
        return re.sub(r"(^|[,;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", value)
    return value


def safe_stem(name: str) -> str:
    """A user's file name without its folder or extension, reduced to letters, digits, - and _."""
    stem = unicodedata.normalize("NFC", PureWindowsPath(checks.instance("name", name, str)).stem)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "-" else " " for c in stem)
    return "_".join(kept.split())[:50].strip("-_") or "photo"


def distinct_stems(names: Sequence[str]) -> list[str]:
    """Each name's `safe_stem`, numbered only where a file system would take two for one."""
    stems, taken = [], {safe_stem(name).casefold(): 0 for name in names}
    for name in names:
        stem = first = safe_stem(name)
        while taken.get(stem.casefold(), 0) or (stem != first and stem.casefold() in taken):
            taken[first.casefold()] += 1
            stem = f"{first}_{taken[first.casefold()]}"
        taken[stem.casefold()] = max(1, taken.get(stem.casefold(), 0))
        stems.append(stem)
    return stems


def _png(image: Image.Image, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1, **options)
    return file.getvalue()
