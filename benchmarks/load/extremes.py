"""Single visitors who ask a lot."""

import io
import json
import time
import zipfile
from functools import partial

import numpy as np
from PIL import Image
from playwright.sync_api import Browser

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS, Visit
from benchmarks.load.bench import (
    Photos,
    Rows,
    empty_batch,
    mask_of,
    memory,
    problems,
    start_batch,
    started,
)
from benchmarks.timing import seconds
from benchmarks.tour import tour


def _encoded(pixels: np.ndarray, kind: str) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


def one_visitor(browser: Browser, photos: Photos) -> Rows:
    with started(browser) as (server, visit):
        list(tour(visit, photos.get(1).read_bytes(), second=photos.get(2).read_bytes()))
        yield "One visitor, every tab and download, two 12 MP photos", f"Peak {memory(server):.0f} MB"


def large_files(browser: Browser, photos: Photos) -> Rows:
    rgb = segcore.read_photo(photos.get(0, 50)).rgb
    rgb = rgb[: 98 * 10**6 // rgb[0].nbytes]
    kinds = ("BMP", "TIFF", "BMP", "TIFF")
    files = [
        photos.made(f"large{i}.{kind}", _encoded(np.roll(rgb, i, 1), kind)) for i, kind in enumerate(kinds)
    ]
    with started(browser) as (server, _):
        visits = [Visit(browser, server.url).open(KMEANS) for _ in files]
        for visit, file in zip(visits, files, strict=True):
            visit.hurried = True
            visit.upload(file)
        read = sum(
            visit.settle().chosen("Photo") == file.name for visit, file in zip(visits, files, strict=True)
        )
        masks = sum(mask_of(visit).shape == rgb.shape[:2] for visit in visits)
        yield "Four 98 MB files at once", f"{read} read, {masks} masks, peak {memory(server):.0f} MB"


def huge(browser: Browser, photos: Photos) -> Rows:
    file = photos.get(0, 50)
    with started(browser) as (server, visit):
        elapsed = seconds(partial(visit.upload, file), 1)
        exact = np.array_equal(
            mask_of(visit), segcore.repetitive_kmeans(segcore.read_photo(file), 5).skin_mask()
        )
        result = f"{elapsed:.1f} s, mask {'exact' if exact else 'wrong'}, peak {memory(server):.0f} MB"
        yield "One 50 MP JPEG", result
        report = visit.press("Hand in").download("Report")[1].split(b"<body>")[-1]
        refusals = report.count(b"notice warning") + len(problems(visit))
        yield "Its report", f"{refusals} parts refused, peak {memory(server):.0f} MB"


def long_jobs(browser: Browser, photos: Photos) -> Rows:
    with started(browser) as (server, other):
        uploads = (seconds(partial(other.upload, photos.get(number)), 1) for number in range(1, 99, 3))
        yield "An upload, to its result, on an idle server", f"{next(uploads):.1f} s"
        visit = Visit(browser, server.url).open(KMEANS).press("Settings").fill("Runs", "1000").press("12")
        start_batch(visit.press("k = 12"), (photos.get(number) for number in range(2, 12, 3)))
        clustering = visit.page.locator(".status", has_text="k = 12, 1,000 runs")
        clustering.wait_for()
        yield "Beside a batch at k = 12 with 1,000 runs", f"{next(uploads):.1f} s"
        empty_batch(visit)
        visit.press("Repetitive k-means").press("Experiments").press("What if").upload(photos.get(2))
        visit.page.wait_for_function("name => document.body.innerText.includes(name)", arg=photos.get(2).name)
        clustering.wait_for()
        yield "Beside What if with those settings", f"{next(uploads):.1f} s"


def heavy_work(browser: Browser, photos: Photos) -> Rows:
    file = photos.get(1)
    path = (np.random.default_rng(0).normal(0, 8, (20_000, 2)).cumsum(axis=0) + 1500).round(2)
    digest, page = segcore.file_digest(file), "chromaticity"
    marks = {digest: segcore.Marks((segcore.Patch("brush", points=path.tolist(), width=100),))}
    saved = segcore.save_work(
        segcore.Work(page, {page: segcore.Page(segcore.ChromaticitySettings(), (digest,))}, {}, marks)
    )
    text = zipfile.ZipFile(io.BytesIO(saved)).read("work.json")
    bloated = json.loads(text)
    bloated["marks"][digest]["patches"] = list(bloated["patches"].values()) * (18 * 10**6 // len(text))
    specks = np.full((3000, 4000, 3), (30, 60, 200), np.uint8)
    specks[::5, :3970:5] = specks[:200, :200] = 220, 40, 30
    with started(browser, CHROMATICITY) as (server, visit):
        visit.upload(file)
        for title, data in (
            ("a 20,000-point stroke", saved),
            ("18 MB", json.dumps(bloated, separators=(",", ":")).encode()),
        ):
            elapsed = seconds(partial(visit.upload, ("work.json", data), to="Open work"), 1)
            outcome = "refused" if problems(visit) else "opened"
            yield f"Saved work of {title}", f"{outcome} in {elapsed:.1f} s, peak {memory(server):.0f} MB"
        visit.upload(("specks.png", _encoded(specks, "PNG"))).drag((0.01, 0.01), (0.04, 0.05))
        began = time.perf_counter()
        visit.press("Measure").press("Set up for").choose("Measure by", "Colors near my patches (Gaussian)")
        visit.press("Objects and scale")
        yield (
            "Objects of a photo of specks",
            f"{time.perf_counter() - began:.1f} s, peak {memory(server):.0f} MB",
        )


def noise(browser: Browser, photos: Photos) -> Rows:
    pixels = np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)
    with started(browser) as (server, visit):
        visit.page.set_default_timeout(900_000)
        elapsed = seconds(partial(visit.upload, photos.made("noise.bmp", _encoded(pixels, "BMP"))), 1)
        yield "12 MP of noise, all three k", f"{elapsed:.0f} s, peak {memory(server):.0f} MB"


SCENARIOS = (one_visitor, large_files, huge, long_jobs, heavy_work, noise)
