"""The chromaticity exercise's questions, and the figures that bear on them."""

from dataclasses import replace

from seglab.chromaticity import inside, triangle
from seglab.chromaticity.results import raw_view, textbook
from seglab.exercise import what_if
from seglab.exercise.outline import Exercise, Question
from seglab.render import figures, markup, pictures, plots
from seglab.render.sheets import Figure, Picture
from seglab.state.photos import PREVIEW_SIDE
from seglab.state.results import Result
from seglab.state.session import Session

CUT_OUT = (
    "The edge-aware cut-out is not part of the exercise. It is a small neural network that finds the marked "
    "object by its colors, its texture and its outline."
)


def _patches(result: Result, label: str) -> Picture:
    preview, method = result.source.preview, result.method
    return Picture(
        pictures.with_patches(preview.picture, getattr(method, "patches", ()), preview.shape), label
    )


def _setting(result: Result) -> str:
    fitted, threshold = result.model.fitted, result.model.threshold
    if result.title == "Parametric":
        return f"density > {threshold:.3g}, {fitted.sigmas_at(threshold):.2f} σ"
    return f"{fitted.bins} bins, count > {threshold:,}"


def colors(session: Session) -> list[Figure]:
    (parametric, other), (height, width) = textbook(session), session.source.preview.shape
    plot = plots.rg_histogram(other.model.fitted.counts, triangle.contour(parametric))
    shown = (
        _patches(parametric, f"The patches, on {width:,} × {height:,} pixels"),
        Picture(plot, "Their histogram, and the Gaussian's threshold"),
    )
    title = f"{session.source.label}: the patches and their colors in the rg triangle"
    return [Figure("patches", title, shown, 2, table=inside.fit_table(parametric.model.fitted))]


def methods(session: Session) -> list[Figure]:
    shown = []
    for result in textbook(session):
        values, visible = raw_view(result, PREVIEW_SIDE)
        shown += [
            Picture(pictures.heat(values, 255, visible), f"{result.title}: raw view"),
            *figures.mask_pictures(result),
        ]
    parametric, other = textbook(session)
    count = len(getattr(parametric.method, "patches", ()))
    title = (
        f"{session.source.label}, {count} patch{'es' * (count > 1)}: parametric "
        f"({_setting(parametric)}) and non-parametric ({_setting(other)})"
    )
    return [Figure("both_methods", title, tuple(shown), 3, scale=("Raw views", "255"))]


def one_and_all(session: Session) -> list[Figure]:
    """The first patch alone beside all of them, at the default thresholds, so that only they differ."""
    patches, shown = getattr(session.result("gaussian").method, "patches", ()), []
    for some in dict.fromkeys([patches[:1], patches]):
        both = [
            Result(
                session.source,
                session.settings.method_for(
                    replace(session.marks, log10_threshold=None, count_threshold=0, patches=some), name
                ),
            )
            for name in ("gaussian", "histogram")
        ]
        shown.append(_patches(both[0], "The first patch" if len(some) == 1 else f"All {len(some)} patches"))
        shown += [
            Picture(figures.overlay_picture(each), f"{each.title} · {markup.percent(each.small.share)}")
            for each in both
        ]
    title = (
        f"{session.source.label}: both methods with one "
        f"patch{' and with more' * (len(patches) > 1)}, at the default thresholds"
    )
    note = "Only one patch was drawn. Add one on the differently lit side of the object." * (
        len(patches) == 1
    )
    return [Figure("one_patch_and_more", title, tuple(shown), 3, note=note)]


def cut_out(session: Session) -> list[Figure]:
    result = session.result("best")
    shown = _patches(result, "The patches"), *figures.mask_pictures(result)
    return [Figure("cut_out", f"{session.source.label}: edge-aware cut-out", shown, 3, note=CUT_OUT)]


EXERCISE = Exercise(
    "Chromaticity segmentation",
    inside.FORMULAS,
    {
        "colors": Question(
            "The patches and their histogram",
            "Does the histogram sit on the color of your region?",
            (colors,),
        ),
        "methods": Question("The two methods", "Which method finds your region better, and why?", (methods,)),
        "thresholds": Question(
            "The threshold",
            "How does the region fill in under uneven light as the threshold falls?",
            (inside.ladder_figure,),
        ),
        "patches": Question(
            "One patch against two",
            "What does a second patch, on the differently lit side, change?",
            (one_and_all,),
        ),
        "beyond": Question("Beyond the exercise", "What else did you try, and what did it show?", ()),
    },
    {
        "colors": (colors, "colors"),
        "pixel": (inside.pixel_figure, "methods"),
        "methods": (methods, "patches"),
        "ladder": (inside.ladder_figure, "thresholds"),
        "what if": (what_if.figure, "beyond"),
        "best": (cut_out, "beyond"),
    },
)
