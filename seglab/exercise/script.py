"""Programs that make the results again from the photos' files."""

import ast
import re
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

import segcore
import segcore.plain
from segcore import InputError, Patch
from segcore.io.export import distinct_stems
from segcore.networks.corrections import Correction
from segcore.work.methods import METHODS, CutOut, FindSkin, NonParametric, Parametric, SkinClusters
from seglab.runtime import cache
from seglab.state.originals import Original
from seglab.state.results import Result
from seglab.state.session import AnySession

PLAIN = Path(segcore.plain.__file__).parent
_FUTURE = "from __future__ import annotations"  # for a student's older Python
_PLAIN_IMPORTS = """import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps"""
_SEGCORE_IMPORTS = """from pathlib import Path

import numpy as np
from PIL import Image

import segcore"""
_PATCH_PIXELS = """inside = np.zeros(visible.shape, bool)
for top, left, bottom, right in PATCHES:
    inside[top:bottom, left:right] = True
patch = rgb[inside & visible]"""
_PLAIN_RUNS = """for name, (rgb, visible), skin in PHOTOS:
    for k in skin:
        maps, color_of = probability_maps(rgb[visible], k, runs={runs}, seed={seed})
        for number, probability in enumerate(maps, 1):
            save_picture(folder / f"{{name}}_k{{k}}_map{{number}}.png", probability[color_of], visible)
        mask = skin_mask(maps, skin[k], threshold={threshold!r})
        save_picture(folder / f"{{name}}_k{{k}}_mask.png", mask[color_of], visible)"""
_SEGCORE_RUNS = """for name, photo, skin in PHOTOS:
    visible = photo.visible
    for k in skin:
        clusters = segcore.repetitive_kmeans(
            photo, k, runs={runs}, seed={seed}, space={space!r}, align={align!r}
        )
        for number, probability in enumerate(clusters.probability_maps(), 1):
            save_picture(folder / f"{{name}}_k{{k}}_map{{number}}.png", probability[visible], visible)
        mask = clusters.skin_mask(skin[k], threshold={threshold!r})
        save_picture(folder / f"{{name}}_k{{k}}_mask.png", mask[visible], visible)"""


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


def name_of(session: AnySession) -> str:
    """Of the script and of the folder that it writes, which two methods never share."""
    method = segcore.safe_stem(METHODS[session.settings.method].title.lower())
    return session.handed_in().original.file_name(method)


def script(session: AnySession) -> str:
    """Of the handed-in method. The exercises' own are spelled out, and any other is a call of segcore."""
    if session.settings.method == SkinClusters.id:
        return _assignment(session)
    result = session.handed_in().chosen()
    match method := result.method:
        case Parametric(patches) | NonParametric(patches):
            return _chromaticity(session, [result], _boxes(result.original, patches))
        case CutOut(patches):
            options = "".join(f", {name}=True" for name, chosen in vars(method).items() if chosen is True)
            steps = [
                _listed("patches", patches),
                "inside = segcore.rasterize(patches, photo.shape)",
                "outside = segcore.rasterize(patches, photo.shape, background=True)",
                f"mask = segcore.cut_out(photo, inside, outside{options})",
            ]
        case FindSkin(corrections):
            listed = _listed("corrections", corrections)
            steps = [listed, "mask = segcore.find_skin(photo, corrections=corrections)"]
        case _:
            steps = ["from segcore.work.methods import *", f"mask = {method!r}.mask(photo)"]
    save = f"save_picture(folder / {result.original.file_name('mask.png')!r}, mask[visible], visible)"
    read = f"photo = {_reading(result.original, is_plain=False)}\nvisible = photo.visible"
    return _program(result.title, "", [read, *steps, _folder(session), save])


def listing(session: AnySession) -> str:
    """The exercise's own methods, for the report. It needs no full-size photo."""
    if session.name == SkinClusters.page:
        return _assignment(session.with_settings(method=SkinClusters.id))
    patches = "PATCHES = [...]  # the boxes of pixels under the patches, which the app's Script button lists"
    return _chromaticity(session, [session.result(Parametric), session.result(NonParametric)], patches)


def _chromaticity(session: AnySession, results: Iterable[Result], patches: str) -> str:
    steps = [patches, f"rgb, visible = {_reading(session.original)}", _PATCH_PIXELS, _folder(session)]
    for result in results:
        if isinstance(method := result.method, Parametric):
            threshold = None if method.tolerance is None else result.model.threshold
            name, options = "parametric", f"threshold={threshold!r}"
        else:
            name, options = "non_parametric", f"bins={method.bins}, threshold={method.threshold}"
        file = session.original.file_name(f"{name}_mask.png")
        steps += [f"mask = {name}(rgb[visible], patch, {options})"]
        steps += [f"save_picture(folder / {file!r}, mask, visible)"]
    return _program("Chromaticity segmentation", "chromaticity", steps)


def _assignment(session: AnySession) -> str:
    """Each photo that is at hand, at each k that it has enough colors for."""
    settings, skins = session.settings, dict[Original, dict[int, list[int]]]()
    for original in session.originals:
        for k in settings.required_ks:
            with suppress(InputError):
                skin = session.with_settings(k=k).result(SkinClusters, original).model.skin
                skins.setdefault(original, {})[k] = list(skin)
    if not skins:
        _ = session.result(SkinClusters).model  # raises the reason
    is_plain = (settings.space, settings.align) == ("rgb", "sort")
    names = distinct_stems([original.name for original in skins])
    steps = [
        "# A name, a photo, and its skin clusters for each k. They count from 0, and the app's from 1.",
        "PHOTOS = [",
        *(
            f"    ({name!r}, {_reading(original, is_plain)}, {skin}),"
            for name, (original, skin) in zip(names, skins.items(), strict=True)
        ),
        "]",
        _folder(session),
        (_PLAIN_RUNS if is_plain else _SEGCORE_RUNS).format_map(vars(settings)),
    ]
    return _program("Repetitive k-means", "kmeans" if is_plain else "", steps)


def _reading(original: Original, is_plain: bool = True) -> str:
    if not is_plain:
        return f"segcore.read_photo({photo_name(original)!r})"
    to_srgb = bool(original.preview.notes) and not needs_copy(original)
    return f"read_photo({photo_name(original)!r}, to_srgb={to_srgb})"


def _folder(session: AnySession) -> str:
    return f"folder = new_folder({name_of(session)!r})"


def _functions(module: str, code: str) -> list[str]:
    """The source of those functions of a plain module that this code needs."""
    source, needed = (PLAIN / f"{module}.py").read_text(encoding="utf-8"), list[str]()
    for node in reversed(ast.parse(source).body):  # each calls only those above it
        if isinstance(node, ast.FunctionDef) and re.search(rf"(?<![\w.]){node.name}\(", code):
            needed.insert(0, ast.get_source_segment(source, node) or "")
            code += needed[0]
    return needed


def _program(title: str, module: str, steps: list[str]) -> str:
    """With no plain `module`, the steps call segcore."""
    main = "\n".join(steps)
    if module:
        needs, imports = "only NumPy and Pillow: pip install numpy pillow", _PLAIN_IMPORTS
    else:
        needs, imports = (
            "segcore: in a copy of Color Segmentation Lab's code, run pip install .",
            _SEGCORE_IMPORTS,
        )
    functions = (_functions(module, main) if module else []) + _functions("files", main)
    return "\n\n\n".join(
        [f'"""{title}. This needs {needs}"""\n\n{_FUTURE}\n\n{imports}', *functions, f"{main}\n"]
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
            f"bottom and right.\nPATCHES = [\n{lines}\n]"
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
