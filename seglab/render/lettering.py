"""A line of text in any script, as a picture. It looks the same whatever fonts the server has."""

import math
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

import arabic_reshaper
from bidi import get_display
from PIL import Image, ImageDraw, ImageFont

HEIGHT, BASELINE, MOST_LETTERS = 40, 29, 500
# Unifont has nearly every script, but is drawn on a coarse grid, which this size keeps sharp.
USUAL, FALLBACK = ("DejaVuSans", 24), ("Unifont", 32)


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    path = Path(__file__).with_name("fonts") / f"{name}.woff2"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(1000)
def _font_for(letter: str) -> ImageFont.FreeTypeFont:
    usual = _font(*USUAL)
    is_lacking = bytes(usual.getmask(letter)) == bytes(usual.getmask("\uffff"))
    return _font(*FALLBACK) if is_lacking else usual


def line(text: str, room: float = math.inf) -> Image.Image:
    """How much ink each pixel gets. The letters shrink if they need more than `room`."""
    text = unicodedata.normalize(
        "NFC", " ".join(text[:MOST_LETTERS].encode(errors="replace").decode().split())
    )
    # Pillow joins and orders right-to-left letters only with a library that Windows and macOS lack.
    text = get_display(arabic_reshaper.reshape(text), base_dir="L")
    runs = [(font, "".join(letters)) for font, letters in groupby(text, _font_for)]
    ink, left = Image.new("L", (math.ceil(sum(font.getlength(run) for font, run in runs)) + 1, HEIGHT)), 0.0
    for font, run in runs:
        ImageDraw.Draw(ink).text((left, BASELINE), run, 255, font, "ls")
        left += font.getlength(run)
    ink.thumbnail((max(1, min(room, ink.width)), HEIGHT), Image.Resampling.LANCZOS)
    return ink
