"""A result as pictures and captions, for the pages and the report alike."""

from markupsafe import Markup

from seglab.render import markup, pictures
from seglab.render.figures import Picture
from seglab.state.results import Result


def heading(result: Result) -> Markup:
    share = markup.tag("span", f"{markup.percent(result.small.share)} selected")
    return markup.tag("div", markup.tag("b", result.title), share, kind="heading")


def skin_clusters(result: Result) -> str:
    numbers = [str(cluster + 1) for cluster in result.model.skin]
    return f"cluster{'s' if numbers[1:] else ''} {', '.join(numbers)}" if numbers else "no cluster"


def overlay_picture(result: Result) -> bytes:
    return pictures.overlay(result.original.preview.picture, result.small.mask)


def overlay(result: Result, caption: object = None) -> Markup:
    return markup.figure(overlay_picture(result), f"{result.title}: mask over the photo", caption)


def mask_pictures(result: Result) -> tuple[Picture, Picture]:
    label = f"Mask · {markup.percent(result.small.share)}"
    return Picture(pictures.mask(result.small.mask), label), Picture(overlay_picture(result), "Overlay")
