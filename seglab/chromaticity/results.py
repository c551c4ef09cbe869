"""The chromaticity page's main flow: the photo to draw on, and both methods beside it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from segcore import InputError
from segcore.chromaticity import MAX_BINS
from segcore.work.methods import METHODS, CutOut, NonParametric, Parametric
from seglab.exercise.score import score
from seglab.exercise.what_if import what_if
from seglab.render import markup
from seglab.state.results import Result
from seglab.state.session import ChromaticitySession
from seglab.ui import controls, drawing, layout, picker, scene
from seglab.ui.methods import looked_at

Textbook = Result[Parametric] | Result[NonParametric]

HINT = "Choose a shape and drag it over the color you want. Both methods find the rest."
LOOKS = {"heat": "Heat map", "mask": "Mask", "overlay": "Overlay"}
SLIDERS = {
    "gaussian": (
        "Tolerance",
        "tolerance",
        "How far a color may lie from the patches' mean, in standard deviations.",
    ),
    "histogram": (
        "Patch pixels in a bin",
        "count_threshold",
        "A pixel is selected when that many patch pixels share its bin.",
    ),
}


def textbook(session: ChromaticitySession) -> tuple[Result[Parametric], Result[NonParametric]]:
    return session.result(Parametric), session.result(NonParametric)


def columns(session: ChromaticitySession, views: object = "", *, leads: bool = True) -> list[DeltaGenerator]:
    """For the photo and a view. On a phone the choice of `views` is on top, then the photo if it `leads`."""
    above = st.container() if views and session.is_narrow else None
    both = st.container(key="photo-first" if leads else "view-first").columns([38, 62], gap="medium")
    if views:
        with above or both[1]:
            layout.panel("views", views)
    return list(both)


@contextmanager
def beside_the_photo(
    session: ChromaticitySession,
    places: list[DeltaGenerator],
    *methods: str,
    backgrounds: bool = False,
    bins: int = 0,
) -> Iterator[None]:
    """Draw the photo on the left, under the first method's mask. The block fills the right."""
    left, right = places
    with left:
        picker.choose_photo(session)
        with suppress(InputError):  # the block will say why there is no photo
            picker.reading_notes(session)
            drawing.draw_patches(session, methods[0], backgrounds=backgrounds)
            shown = {}
            with suppress(InputError):  # or no result
                shown = {name: result for name in methods if (result := session.chosen(name)).small}
            scene.send(session, shown, drawing=True, bins=bins)
    with right:
        yield


def textbook_order(session: ChromaticitySession) -> list[str]:
    """With the one that the photo shows first."""
    return sorted(SLIDERS, key=lambda name: name != looked_at(session, "photo")[0])


def photo_method(session: ChromaticitySession) -> Markup:
    titles = {name: f"On the photo: {METHODS[name].title.lower()}" for name in SLIDERS}
    act, chosen = looked_at(session, "photo")[1], textbook_order(session)[0]
    return controls.select("On the photo", act, {"": titles}, chosen, hide_label=True)


def _advice(parametric: Result[Parametric]) -> str:
    gaussian = parametric.model.fitted  # which says why, if the patches give none
    if parametric.original.preview.table.is_gray:
        return (
            "This photo is gray, so there is no color to go by: every pixel has r = g = 1/3. "
            "K-means and the cut-out under Experiments can still use its brightness."
        )
    if gaussian.is_nearly_gray:
        return (
            "These patches are nearly gray. Chromaticity drops brightness, so white, gray and near-black all "
            "lie at r = g = 1/3 and cannot be told apart. The cut-out under Experiments also uses brightness."
        )
    return ""


def result(session: ChromaticitySession) -> None:
    order = textbook_order(session)
    with beside_the_photo(session, columns(session), *order), layout.explained():
        parametric, other = textbook(session)
        both: dict[str, Textbook] = {"gaussian": parametric, "histogram": other}
        advice, (look, switch) = _advice(parametric), scene.look_switch(session, LOOKS)
        scale = markup.scale("Match", 255) if look == "heat" else ""
        top = controls.row(
            controls.row(switch, scale),
            controls.row(photo_method(session), controls.pin(session.name, "methods")),
            style="apart",
        )
        layout.panel("looks", top, (markup.notice(advice, "warning") if advice else ""))
        for column, (name, each) in zip(st.container(key="methods").columns(2), both.items(), strict=True):
            with column:
                _method(session, name, each.title, look)


def _method(session: ChromaticitySession, name: str, title: str, look: str) -> None:
    label, mark, about = SLIDERS[name]
    act = session.act_on_photo("set_mark", name=mark)
    if name == "gaussian":
        about_auto = "Follow the patches: use the contour that holds 99.73% of the Gaussian."
        extra = controls.button(
            "Auto", act | {"value": None}, idle=session.marks.tolerance is None, help=about_auto
        )
    else:
        extra = controls.slider(
            "Bins", session.setting("bins"), session.settings.bins, 2, MAX_BINS, style="grow"
        )
    layout.panel(f"heading-{name}", scene.heading(name, title))
    with st.container(key=f"stack-{name}"):
        layout.panel(f"viewer-{name}", scene.viewer(name, title))
        if look == "heat":
            layout.heat_map(name, 255, "of 255", f"{title}: heat map")
    buttons = controls.download("Mask", session.name, "mask", method=name), controls.live(session.name, name)
    layout.panel(
        f"threshold-{name}",
        scene.slider(name, label, act, about),
        controls.row(*buttons, extra),
        scene.why(name),
    )


def experiments(session: ChromaticitySession) -> None:
    views = {"What if": what_if, "Edge-aware cut-out": _cut_out, "Score": score}
    chosen, control = layout.choose_view(session, "experiment", views)
    places = columns(session, control, leads=chosen != "Score")
    if chosen == "What if":
        with places[0]:
            picker.choose_photo(session)
        what_if(session)
        return
    method = textbook_order(session)[0] if chosen == "Score" else CutOut.id
    with beside_the_photo(session, places, method, backgrounds=True), layout.explained():
        views[chosen](session)


def _cut_out(session: ChromaticitySession) -> None:
    title, _ = CutOut.title, session.result(CutOut).small  # which says why, if there is no mask
    left, right = st.container(key="methods").columns([3, 2])
    with left:
        layout.panel(
            "cut-out",
            scene.heading("cut_out", title),
            scene.viewer("cut_out", title, "overlay"),
            scene.why("cut_out"),
        )
    with right:
        options = {
            "touched_only": "Only touched regions",
            "fill_holes": "Fill holes",
            "drop_specks": "Drop specks",
        }
        layout.panel(
            "cut-out-options",
            markup.tag("p", "This goes beyond the exercise: it also uses brightness, texture and outline."),
            *(
                controls.checkbox(text, session.setting(name), getattr(session.settings, name))
                for name, text in options.items()
            ),
            controls.row(
                controls.download("Mask", session.name, "mask", method="cut_out"),
                controls.pin(session.name, "cut_out"),
            ),
            controls.caption(
                "To correct it, draw an Object patch on what it missed, or "
                "a Background patch on what it added. A later patch covers an earlier one."
            ),
        )
