"""Forty students at once, with a batch of 200 beside them, and what is left afterwards."""

import csv
import io
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Download

import segcore
from benchmarks.driver import KMEANS, Visit
from benchmarks.load.bench import (
    Photos,
    Rows,
    batch_table,
    memory,
    problems,
    start_batch,
    temporary_files,
    woken,
)

STUDENTS, BATCH = 40, 200
PATIENCE_MS = 1_200_000


def _files_of(student: int, photos: Photos) -> list[Path]:
    """A third of all are 24 MP, and a tenth are HEIC."""
    numbers = range(3 * student, 3 * student + 3)
    return [
        photos.get(n, 24 if (n + student) % 3 == 0 else 12, "HEIF" if n % 10 == 7 else "JPEG")
        for n in numbers
    ]


def _appending_to(downloads: list[Download]) -> Callable[[Download], None]:
    return lambda download: downloads.append(download)  # Playwright cannot take a built-in method


def whole_class(browser: Browser, photos: Photos) -> Rows:
    files = [_files_of(student, photos) for student in range(STUDENTS)]
    given = [file for own in files for file in own if file.suffix == ".jpg" and "12mp" in file.name]
    batch = [
        photos.made(f"batch{i}.jpg", given[i % len(given)].read_bytes() + bytes(i + 1)) for i in range(BATCH)
    ]
    sizes = [file.stat().st_size / 1e6 for own in files for file in own]
    with woken() as (server, gauge):
        teacher, *students = (Visit(browser, server.url) for _ in range(STUDENTS + 1))
        for tab in (*students, teacher):
            tab.page.set_default_timeout(PATIENCE_MS)
            tab.page.goto(server.url + KMEANS, wait_until="commit")
        for tab in (*students, teacher):
            tab.page.locator(".viewer canvas").wait_for()
        idle = memory(server, "VmRSS")
        yield "All arrive", f"{idle:.0f} MB; {gauge}"
        downloads: list[list[Download]] = [[] for _ in students]
        for student, own in zip(students, downloads, strict=True):
            student.hurried = True
            student.page.on("download", _appending_to(own))

        def together(step: Callable[[Visit, list[Path]], object]) -> str:
            began = time.perf_counter()
            for student, own in zip(students, files, strict=True):
                step(student, own)
            for student in students:
                student.settle()
            return f"{time.perf_counter() - began:.0f} s; so far {gauge}"

        start_batch(teacher, batch)
        title = f"{STUDENTS} students upload two photos each, of {min(sizes):.1f} to {max(sizes):.1f} MB"
        yield title, together(lambda tab, own: tab.upload(own[0]).press("Photo 2").upload(own[1]))
        yield "All replace one", together(lambda tab, own: tab.upload(own[2]))
        yield "All reload", together(lambda tab, _: tab.page.reload())
        yield (
            "All take two masks and a report",
            together(
                lambda tab, _: (
                    tab.ask_for("Mask").press("Photo 1").ask_for("Mask").press("Hand in").ask_for("Report")
                )
            ),
        )
        rows = csv.DictReader(io.StringIO(batch_table(teacher).decode("utf-8-sig")))
        yield (
            f"The batch of {BATCH} beside them: rows with a result",
            str(sum(not row["error"] for row in rows)),
        )
        yield "All of it", str(gauge)
        errors = [problem for tab in (*students, teacher) for problem in problems(tab)]
        made = [{each.suggested_filename: each.path().read_bytes() for each in own} for own in downloads]
        for context in browser.contexts:
            context.close()
        closed = time.monotonic()

        exact = sum(
            _mask_file(file) in got.values()
            for own, got in zip(files, made, strict=True)
            for file in own[::2]
        )
        reports = [data for got in made for name, data in got.items() if name.endswith("html")]
        whole = sum(b"notice warning" not in report.split(b"<body>")[-1] for report in reports)
        yield (
            "Masks equal to segcore's; whole reports; errors",
            f"{exact} of {2 * STUDENTS}; {whole}; {errors or 0}",
        )
        while time.monotonic() - closed < 900 and (
            temporary_files(server) or memory(server, "VmRSS") > 1.1 * idle
        ):
            time.sleep(5)
        rest = memory(server, "VmRSS")
        left = f"{rest:.0f} MB ({rest / idle - 1:+.0%}), {temporary_files(server)} files"
        yield f"{(time.monotonic() - closed) / 60:.1f} minutes after the last tab closed", left


def _mask_file(file: Path) -> bytes:
    return segcore.mask_png(segcore.repetitive_kmeans(segcore.read_photo(file), 5).skin_mask())
