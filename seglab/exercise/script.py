"""A program that reproduces a result's mask from the photo's file."""

import ast
import re
import textwrap
from pathlib import Path

import numpy as np
from PIL import Image

import segcore
import segcore.plain
from segcore import Patch
from segcore.networks.corrections import Correction
from segcore.work.methods import CutOut, FindSkin, NonParametric, Parametric, SkinClusters
from seglab.runtime import cache
from seglab.state.originals import Original
from seglab.state.results import Result

PLAIN = Path(segcore.plain.__file__).parent
_IMPORT_ALL = "from segcore.work.methods import *"
_PATCH_PIXELS = """inside = np.zeros(visible.shape, bool)
for top, left, bottom, right in PATCHES:
    inside[top:bottom, left:right] = True
patch = rgb[inside & visible]"""


def needs_copy(original: Original) -> bool:
    """Whether Pillow alone would misread the file, so that the script gets a PNG of it."""
    notes = original.preview.notes
    with original.open() as file:
        if not (start := file.read(2**12)).startswith((b"\xff\xd8", b"\x89PNG", b"BM")):
            return True
        image = Image.open(file)
    is_deep = image.format == "PNG" and (start[24] != 8 or b"cICP" in start)
    by_profile = (
        image.mode == "RGB" and "icc_profile" in image.info and not any("HDR" in note for note in notes)
    )
    return (
        is_deep
        or image.mode not in ("RGB", "RGBA", "L", "P")
        or not all(by_profile and note.startswith("Converted") for note in notes)
    )


def photo_name(original: Original) -> str:
    return original.file_name("srgb.png") if needs_copy(original) else original.name


def script(result: Result) -> str:
    """The exercises' own methods are spelled out. Any other is a call of segcore."""
    match method := result.method:
        case Parametric(patches, tolerance):
            threshold = None if tolerance is None else result.model.threshold
            call = f"{_PATCH_PIXELS}\nmask = parametric(rgb, patch, threshold={threshold!r}) & visible"
            return _plain(result, "chromaticity", "parametric", _boxes(result.original, patches) + call)
        case NonParametric(patches, bins, threshold):
            call = (
                f"{_PATCH_PIXELS}\nmask = non_parametric(rgb, patch, "
                f"bins={bins}, threshold={threshold}) & visible"
            )
            return _plain(result, "chromaticity", "non_parametric", _boxes(result.original, patches) + call)
        case SkinClusters(how, _, threshold) if (how.space, how.align) == ("rgb", "sort"):
            options = (
                f"k={how.k}, runs={how.runs}, seed={how.seed}, "
                f"skin={list(result.model.skin)}, threshold={threshold!r}"
            )
            call = f"mask = np.zeros(visible.shape, bool)\nmask[visible] = skin_mask(rgb[visible], {options})"
            return _plain(result, "kmeans", "skin_mask", call)
        case SkinClusters(how, _, threshold):
            options = ", ".join(f"{name}={value!r}" for name, value in vars(how).items())
            return _with_segcore(
                result,
                f"clusters = segcore.repetitive_kmeans(photo, {options})\n"
                "# Indices start at 0, where the app's cluster numbers start at 1.\n"
                f"mask = clusters.skin_mask({list(result.model.skin)}, threshold={threshold!r})",
            )
        case CutOut(patches):
            options = "".join(f", {name}=True" for name, chosen in vars(method).items() if chosen is True)
            inside = "inside = segcore.rasterize(patches, photo.shape)"
            outside = "outside = segcore.rasterize(patches, photo.shape, background=True)"
            call = f"mask = segcore.cut_out(photo, inside, outside{options})"
            return _with_segcore(result, "\n".join([_listed("patches", patches), inside, outside, call]))
        case FindSkin(corrections):
            call = "mask = segcore.find_skin(photo, corrections=corrections)"
            return _with_segcore(result, f"{_listed('corrections', corrections)}\n{call}")
    return _with_segcore(result, f"{_IMPORT_ALL}\nmask = {method!r}.mask(photo)")


def _functions(module: str, *wanted: str) -> list[str]:
    """The source of these functions of a plain module, and of those that they call."""
    source = (PLAIN / f"{module}.py").read_text(encoding="utf-8")
    defined = {
        node.name: ast.get_source_segment(source, node) or ""
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }
    needed = set(wanted)
    for name, text in reversed(defined.items()):  # each calls only those above it
        needed |= {other for other in defined if name in needed and re.search(rf"\b{other}\(", text)}
    return [text for name, text in defined.items() if name in needed]


def _program(result: Result, needs: str, imports: str, functions: list[str], steps: str) -> str:
    head = f'"""{result.title}. {needs}"""\n\nfrom __future__ import annotations\n\n{imports}'
    save = f"save_mask(mask, {result.original.file_name('mask.png')!r})"
    return "\n\n\n".join([head, *functions, *_functions("files", "save_mask"), f"{steps}\n{save}\n"])


def _plain(result: Result, module: str, function: str, steps: str) -> str:
    original = result.original
    to_srgb = bool(original.preview.notes) and not needs_copy(original)
    steps = f"rgb, visible = read_photo({photo_name(original)!r}, to_srgb={to_srgb})\n{steps}"
    imports = "import io\n\nimport numpy as np\nfrom PIL import Image, ImageCms, ImageOps"
    functions = _functions(module, function) + _functions("files", "read_photo")
    return _program(
        result, "This needs only NumPy and Pillow: pip install numpy pillow", imports, functions, steps
    )


def _with_segcore(result: Result, steps: str) -> str:
    needs = "This needs segcore: in a copy of Color Segmentation Lab's code, run pip install ."
    imports = "import numpy as np\nfrom PIL import Image\n\nimport segcore"
    return _program(
        result, needs, imports, [], f"photo = segcore.read_photo({photo_name(result.original)!r})\n{steps}"
    )


def _boxes(original: Original, patches: tuple[Patch, ...]) -> str:
    """The pixels under the patches as upright boxes, which any shape comes down to exactly."""

    def find() -> str:
        with original.full_size("Listing the patches' pixels") as photo:
            inside = segcore.rasterize(patches, photo.shape)
        boxes, growing = [], dict[tuple[int, int], int]()
        for row in range(len(inside) + 1):
            ends = (
                np.flatnonzero(np.diff(inside[row], prepend=False, append=False)).tolist()
                if inside[row : row + 1].any()
                else []
            )
            spans = dict.fromkeys(zip(ends[::2], ends[1::2], strict=True), row)
            boxes += [
                (top, left, row, right)
                for (left, right), top in growing.items()
                if (left, right) not in spans
            ]
            growing = {span: growing.get(span, row) for span in spans}
        lines = textwrap.fill(
            " ".join(f"({','.join(map(str, box))})," for box in boxes),
            100,
            initial_indent="    ",
            subsequent_indent="    ",
        )
        return (
            "# The pixels under your patches, as boxes of top, left, "
            f"bottom and right.\nPATCHES = [\n{lines}\n]\n"
        )

    return cache.remember(("boxes", original.key, patches), find)


def _listed(name: str, marks: tuple[Correction, ...]) -> str:
    """The statement that makes a list of patches and clicks."""

    def written(mark: Correction) -> str:
        if not isinstance(mark, Patch):
            return repr(mark)
        given = ", ".join(f"{field}={value!r}" for field, value in vars(mark).items() if value)
        return f"segcore.Patch({given})"

    return "\n".join([f"{name} = [", *(f"    {written(mark)}," for mark in marks), "]"])
