"""Screen-sized pictures of photos, masks and maps."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor
from plotly.colors import sequential

import segcore
from segcore.io.export import CLUSTER_COLORS
from segcore.overlay import veil, veiled
from seglab.state import fabric

SCALE_COLORS = sequential.Viridis
CLUSTER_RGB = np.array([*map(ImageColor.getrgb, CLUSTER_COLORS)])
HIDDEN = (128, 128, 128)
OUTLINE, BACKGROUND = (ImageColor.getrgb(fabric.COLORS[side, ""]) for side in (False, True))
ERROR_COLORS = {"Right": "#ffffff", "Extra": "#e69f00", "Missed": "#0072b2", "Not scored": "#808080"}


def jpeg(rgb: np.ndarray, quality: int = 85) -> bytes:
    return _encode(Image.fromarray(rgb), "JPEG", quality=quality)


def decoded(picture: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(picture)))


def aspect(picture: bytes) -> float:
    width, height = Image.open(io.BytesIO(picture)).size
    return width / height


def data_uri(picture: bytes) -> str:
    """Inline, a picture needs no second request, and has no address that another visitor could open."""
    kind = "png" if picture.startswith(b"PNG", 1) else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def with_patches(picture: bytes, patches: Sequence[segcore.Patch], shape: tuple[int, int]) -> bytes:
    """A JPEG of a photo of `shape`, with its patches tinted."""
    rgb = decoded(picture).copy()
    patches = [patch.resized(shape, rgb.shape[:2]) for patch in patches]
    for background, color in ((True, BACKGROUND), (False, OUTLINE)):
        under = segcore.rasterize(patches, rgb.shape[:2], background=background)
        rgb[under] = 0.4 * rgb[under] + 0.6 * np.array(color)
    return jpeg(rgb)


def mask(selected: np.ndarray) -> bytes:
    """One bit a pixel, which is quicker to make and to send than a download's eight."""
    return _encode(Image.fromarray(selected), "PNG", compress_level=1)


def overlay(picture: bytes, mask: np.ndarray) -> bytes:
    return jpeg(veiled(decoded(picture), mask))


def veil_over(mask: np.ndarray) -> bytes:
    """To lay over a picture. It is clear where the mask selects."""
    return _encode(Image.fromarray(veil(mask.shape) * ~mask[..., None]).quantize(4), "PNG")


def scale_colors(count: int) -> np.ndarray:
    """(count, 3) along the heat maps' scale."""
    stops = np.array([ImageColor.getrgb(color) for color in SCALE_COLORS])
    at = np.linspace(0, len(stops) - 1, count)
    return np.stack([np.interp(at, range(len(stops)), channel) for channel in stops.T], axis=1).round()


def heat(values: np.ndarray, top: float, visible: np.ndarray) -> bytes:
    """Values from 0 to `top` on the heat maps' scale."""
    return _indexed(np.where(visible, np.rint(values * (254 / top)), 255), [*scale_colors(255), HIDDEN])


def ink_on(color: str) -> str:
    return "white" if sum(ImageColor.getrgb(color)) < 380 else "black"


def labels(clusters: np.ndarray, visible: np.ndarray, colors: np.ndarray = CLUSTER_RGB) -> bytes:
    return _indexed(np.where(visible, clusters, len(colors)), [*colors.round(), HIDDEN])


def errors(mask: np.ndarray, reference: np.ndarray) -> bytes:
    wanted, unwanted = reference == 255, reference == 0
    kinds = np.select([mask & wanted, mask & unwanted, wanted, ~unwanted], [0, 1, 2, 3], 4)
    return _indexed(kinds, [*map(ImageColor.getrgb, ERROR_COLORS.values()), (0, 0, 0)])


def _indexed(indices: np.ndarray, palette: Sequence[Sequence[float]]) -> bytes:
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.array(palette, np.uint8).tobytes())
    return _encode(image, "PNG", compress_level=1)


def _encode(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(pixels: np.ndarray) -> bytes:
    return _encode(Image.fromarray(pixels), "PNG")
