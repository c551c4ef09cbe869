"""Remake the home page's pictures and those of the docs: `python -m docs.make_pictures`."""

import io

import numpy as np
from PIL import Image

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS, MEASURE, ROOT, Visit, chromium, serve
from segcore.measuring.overlay import overlay_jpeg
from segcore.overlay import veiled
from segcore.photo import resample
from seglab.render import pictures
from seglab.state import measuring
from seglab.state.samples import opening_marks, sample
from seglab.state.session import MeasureSession, Session
from seglab.state.state import first_state
from seglab.ui.assets import FRONTEND

SIDE, THIRD, GAP = 360, 240, 6


def strip(name: str, rgb: np.ndarray, heat: bytes, mask: np.ndarray, marked: np.ndarray) -> None:
    """The photo and its map, small, beside the large result."""
    canvas = Image.new("RGB", (3 * THIRD + GAP, 2 * THIRD), "#10141c")
    small = (THIRD, THIRD - GAP // 2)
    canvas.paste(Image.fromarray(marked).resize(small), (0, 0))
    canvas.paste(Image.open(io.BytesIO(heat)).convert("RGB").resize(small), (0, THIRD + GAP // 2))
    large = 2 * THIRD, 2 * THIRD
    result = veiled(np.asarray(Image.fromarray(rgb).resize(large)), resample(mask, large))
    canvas.paste(Image.fromarray(result), (THIRD + GAP, 0))
    canvas.save(FRONTEND / name, quality=72)


def home_pictures() -> None:
    photo = segcore.read_photo(sample("astronaut").open())
    patches = segcore.rasterize(opening_marks(sample("astronaut").digest).patches, photo.shape)
    gaussian = segcore.fit_gaussian(photo, patches)
    marked = np.where(patches[..., None], np.array(pictures.OUTLINE, np.uint8), photo.rgb)
    heat = pictures.heat(gaussian.raw_view(photo), 255, photo.visible)
    strip("home_chromaticity.jpg", photo.rgb, heat, gaussian.mask(photo, gaussian.density_at(5)), marked)

    rgb = segcore.read_photo(sample("hand_on_teal").open()).rgb
    photo = segcore.Photo.from_array(rgb[:, : len(rgb)])
    clusters = segcore.repetitive_kmeans(photo, 5)
    heat = pictures.heat(clusters.count_maps()[clusters.suggested_skin[-1]], clusters.runs, photo.visible)
    strip("home_kmeans.jpg", photo.rgb, heat, clusters.skin_mask(), photo.rgb)

    session: MeasureSession = Session(first_state(), "measure")
    photo, result = segcore.read_photo(session.original.open()), measuring.measured(session)[1]
    leaf = Image.open(io.BytesIO(overlay_jpeg(photo, result, 3 * THIRD, of_objects=False)))
    canvas = Image.new("RGB", (3 * THIRD, 2 * THIRD), "#10141c")
    canvas.paste(leaf, (0, THIRD - leaf.height // 2))
    canvas.save(FRONTEND / "home_measure.jpg", quality=82)


def best_masks() -> None:
    wood, parrot = (
        segcore.read_photo(sample(name).open()).reduced(SIDE) for name in ("hand_over_wood", "parrot")
    )
    stroke = segcore.Patch("brush", points=((0.3 * SIDE, 0.25 * SIDE), (0.65 * SIDE, 0.7 * SIDE)), width=4)
    inside = segcore.rasterize([stroke], parrot.shape)
    marked = np.where(inside[..., None], np.uint8(255), parrot.rgb)
    pairs = (wood.rgb, wood, segcore.find_skin(wood)), (marked, parrot, segcore.cut_out(parrot, inside))
    parts = [part for rgb, photo, mask in pairs for part in (rgb, photo.rgb * mask[..., None])]
    Image.fromarray(np.hstack(parts)).save(ROOT / "docs" / "images" / "best-masks.jpg", quality=88)


def screenshots() -> None:
    with serve() as server, chromium() as browser:
        for name, path in (("chromaticity", CHROMATICITY), ("kmeans", KMEANS), ("measure", MEASURE)):
            visit = Visit(browser, server.url).open(path).settle(1500)
            visit.page.screenshot(path=ROOT / "docs" / "images" / f"{name}.jpg", quality=88)


if __name__ == "__main__":
    home_pictures()
    best_masks()
    screenshots()
