"""A result as pictures and captions, for the pages and the report alike."""

from markupsafe import Markup

from seglab.render import markup, pictures
from seglab.state.photos import Source
from seglab.state.results import Result


def heading(result: Result) -> Markup:
    share = markup.tag("span", f"{markup.percent(result.small.share)} selected")
    return markup.tag("div", markup.tag("b", result.title), share, kind="heading")


def overlay_picture(result: Result) -> bytes:
    return pictures.overlay(result.source.preview.picture, result.small.mask)


def overlay(result: Result, caption: object = None) -> Markup:
    return markup.figure(overlay_picture(result), f"{result.title}: mask over the photo", caption)


def mask(result: Result, caption: object = None) -> Markup:
    return markup.figure(pictures.mask(result.small.mask), f"{result.title}: mask", caption)


def photo(source: Source) -> Markup:
    preview = source.preview
    (height, width), notes = preview.shape, " ".join(preview.notes)
    facts = f"{width:,} × {height:,} pixels, {len(preview.table):,} colors. {notes}"
    return markup.figure(preview.picture, source.label, f"{source.label}: {facts}")
