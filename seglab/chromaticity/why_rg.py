"""Why rg? A shadow or colored light crosses the photo, and a Gaussian in RGB competes with the one in rg."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

import segcore
from segcore import shading
from segcore.work.methods import Parametric
from seglab.render import pictures
from seglab.render.figures import Figure, Picture
from seglab.render.markup import element, tag
from seglab.runtime import cache
from seglab.state.results import Result
from seglab.state.session import ChromaticitySession
from seglab.ui import book, controls, layout

SIDE, LAST = 480, 100
LIGHTS = {"Shadow": (0.35, 0.35, 0.35), "Blue light": (0.4, 0.7, 1.0)}  # the gains of R, G and B
REACHES = (22, 19, 16)  # of the light's ever stronger bands, from its middle, in percent of the width
TITLES = "The Gaussian in RGB", "The Gaussian in rg"
BARS = {"R": "#e5484d", "G": "#30a46c", "B": "#3e7bfa", "r": "#e5484d", "g": "#30a46c"}
QUESTIONS = (
    ("Why rg, and not RGB?", "On the right, brightness is removed. Drag the shadow across the object."),
    ("Where does rg fail?", "Drag the blue light across the object: it changes r and g too."),
)


@dataclass(frozen=True, eq=False)
class _Scene:
    """The small photo under no band and under each, with both methods' masks."""

    photos: np.ndarray  # (bands, h, w, 3)
    masks: np.ndarray  # (2, bands, h, w)
    pixel: tuple[int, int]  # a typical one of the patches

    @classmethod
    def of(cls, result: Result[Parametric], light: int) -> _Scene:
        gaussian, patches, preview = result.model.fitted, result.method.patches, result.original.preview
        in_rgb, small = shading.RgbGaussian.fit(result.colors.under(patches)), preview.photo.sampled(SIDE)
        gains = np.linspace((1, 1, 1), [*LIGHTS.values()][light], len(REACHES) + 1)
        photos = np.array([shading.relit(small.rgb * small.visible[..., None], each) for each in gains])
        colors = photos.reshape(-1, 3)
        masks = np.array([in_rgb.selects(colors), gaussian.selects(colors)]).reshape(2, *photos.shape[:3])
        under = segcore.rasterize([each.resized(preview.shape, small.shape) for each in patches], small.shape)
        typical = np.argsort(in_rgb.squared_sigmas(small.rgb) + 1e6 * ~(under & masks[1, 0]), axis=None)[:50]
        # Whole levels make r and g waver by a few thousandths, which would flip some pixels' last digit.
        shown = segcore.rg(photos.reshape(len(photos), -1, 3)[:, typical]).round(2)
        best = typical[(shown == shown[0]).all(axis=(0, 2)).argmax()]
        return cls(photos, masks & small.visible, divmod(int(best), small.shape[1]))

    @property
    def first_place(self) -> int:
        """With the pixel in the deepest band, and the nearer edge of the photo too."""
        across = round(LAST * (self.pixel[1] + 0.5) / self.photos.shape[2])
        return int(np.clip(across + (REACHES[-1] - 3) * (1 if across > LAST / 2 else -1), 0, LAST))

    def bands(self, place: int) -> np.ndarray:
        """Of each column."""
        middles = LAST * (np.arange(self.photos.shape[2]) + 0.5) / self.photos.shape[2]
        return (abs(middles - place) < np.c_[REACHES].T).sum(axis=0)

    def kept(self, side: int) -> list[str]:
        """At each place of the light."""
        hits = (self.masks[side] & self.masks[side, 0]).sum(axis=1)
        shares = (
            np.choose(self.bands(place), hits).sum() / max(1, hits[0].sum()) for place in range(LAST + 1)
        )
        return [f"keeps {share:.0%} of its mask" for share in shares]

    def seen(self, side: int) -> np.ndarray:
        return shading.without_brightness(self.photos) if side else self.photos

    def levels(self, band: int) -> list[tuple[str, float, str]]:
        """The pixel's R, G, B, r and g, as shares of their ranges and as text."""
        color = self.photos[band][self.pixel]
        rows = [(level / 255, str(level)) for level in color]
        rows += [(x, f"{x:.2f}") for x in np.nan_to_num(segcore.rg(color[None])[0])]
        return [(name, *row) for name, row in zip(BARS, rows, strict=True)]


def _light(session: ChromaticitySession) -> int:
    return book.frame(session, "light", len(LIGHTS) - 1)


def _side(scene: _Scene, side: int) -> Markup:
    height, width = scene.photos.shape[1:3]
    bands = (
        element(
            "div",
            element("img", src=pictures.data_uri(pictures.jpeg(rgb, 70)), alt=""),
            element("img", src=pictures.data_uri(pictures.veil_over(mask)), alt="", class_="veil"),
            style=f"--reach: {reach}",
        )
        for rgb, mask, reach in zip(scene.seen(side), scene.masks[side], (LAST, *REACHES), strict=True)
    )
    place = f"top: {(scene.pixel[0] + 0.5) / height:.2%}; left: {(scene.pixel[1] + 0.5) / width:.2%}"
    look = {
        "class_": "lamp",
        "style": f"--aspect: {width / height}",
        "role": "img",
        "aria_label": TITLES[side],
    }
    picture = element("div", *bands, element("i", style=place), element("b"), data_drags="lamp", **look)
    heading = tag("div", tag("b", TITLES[side]), book.captions("lamp", scene.kept(side)), kind="heading")
    return tag("div", heading, picture)


def _bars(scene: _Scene) -> Markup:
    at = np.array([scene.bands(place)[scene.pixel[1]] for place in range(LAST + 1)])
    charts = []
    for band in range(len(scene.photos)):
        bars = (
            element(
                "div",
                tag("b", name),
                element("i", style=f"--now: {now:.3f}; --lit: {lit:.3f}; color: {BARS[name]}"),
                text,
            )
            for (name, now, text), (_, lit, _) in zip(scene.levels(band), scene.levels(0), strict=True)
        )
        charts.append(
            element(
                "span", tag("div", *bars, kind="bars"), data_on=book.on("lamp", np.flatnonzero(at == band))
            )
        )
    return tag("div", tag("b", "The ringed pixel"), *charts)


def question(session: ChromaticitySession) -> tuple[str, str]:
    return QUESTIONS[_light(session)]


def why_rg(session: ChromaticitySession) -> None:
    result, light = session.result(Parametric), _light(session)

    def draw() -> tuple[int, Markup]:
        scene = _Scene.of(result, light)
        return scene.first_place, tag("div", _side(scene, 0), _side(scene, 1), _bars(scene), kind="why-rg")

    first, drawn = cache.remember(("why rg", result.key, light), draw)
    is_veiled = session.state.viewing("veils", True)
    layout.panel("why-rg", drawn)
    layout.panel(
        "lamp",
        controls.row(
            controls.choice("Light", controls.view("light"), dict(enumerate(LIGHTS)), light, hide_label=True),
            book.slider("lamp", "Place", book.frame(session, "lamp", LAST, first), LAST),
            tag(
                "span",
                controls.checkbox("Cover what is not selected", controls.view("veils"), is_veiled),
                kind="veils",
            ),
        ),
    )


def figure(session: ChromaticitySession) -> list[Figure]:
    scene, light = _Scene.of(session.result(Parametric), _light(session)), [*LIGHTS][_light(session)]
    bands = scene.bands(place := book.frame(session, "lamp", LAST, scene.first_place))
    plain = [pictures.jpeg(np.choose(bands[:, None], scene.seen(side))) for side in (0, 1)]
    shown = [Picture(plain[0], light), Picture(plain[1], "With brightness removed")]
    for side, space in enumerate(("RGB", "rg")):
        picture = pictures.overlay(plain[side], np.choose(bands, scene.masks[side]))
        shown.append(Picture(picture, f"The Gaussian in {space} {scene.kept(side)[place]}"))
    rows = [
        (name, *(text for *_, text in scene.levels(band))) for name, band in (("As taken", 0), (light, -1))
    ]
    title = f"{session.original.label}: the same patches' Gaussian in RGB and in rg"
    return [Figure("why_rg", title, tuple(shown), 2, table=(("One pixel", *BARS), *rows))]
