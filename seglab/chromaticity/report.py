"""The chromaticity exercise's questions, and the figures that bear on them."""

from segcore import Marks
from segcore.work.document import Question
from segcore.work.methods import CutOut, NonParametric, Parametric
from seglab.chromaticity import how_it_works, triangle
from seglab.chromaticity.results import Textbook, textbook
from seglab.exercise import what_if
from seglab.exercise.outline import Exercise
from seglab.render import markup, masks, pictures
from seglab.render.figures import Figure, Picture
from seglab.state.results import Result
from seglab.state.session import ChromaticitySession

CUT_OUT = (
    "The edge-aware cut-out is not part of the exercise. It is a small neural network that finds the marked "
    "object by its colors, its texture and its outline."
)


def _patches(result: Textbook | Result[CutOut], label: str) -> Picture:
    preview = result.original.preview
    return Picture(pictures.with_patches(preview.picture, result.method.patches, preview.shape), label)


def colors(session: ChromaticitySession) -> list[Figure]:
    (parametric, other), (height, width) = textbook(session), session.original.preview.shape
    plot = triangle.triangle(other.model.fitted.counts, triangle.contour(parametric)).png()
    shown = (
        _patches(parametric, f"The patches, on {width:,} × {height:,} pixels"),
        Picture(plot, "Their histogram, and the Gaussian's threshold"),
    )
    title = f"{session.original.label}: the patches and their colors in the rg triangle"
    return [Figure("patches", title, shown, 2, table=how_it_works.fit_table(parametric.model.fitted))]


def methods(session: ChromaticitySession) -> list[Figure]:
    shown = []
    for result in textbook(session):
        preview = result.original.preview
        values, visible = (
            result.model.fitted.raw_view(preview.photo, scale_to=preview.table),
            preview.photo.visible,
        )
        shown += [
            Picture(pictures.heat(values, 255, visible), f"{result.title}: raw view"),
            *masks.mask_pictures(result),
        ]
    parametric, other = textbook(session)
    count, density = sum(not patch.background for patch in session.marks.patches), parametric.model.threshold
    title = (
        f"{session.original.label}, {count} patch{'es' if count > 1 else ''}: "
        f"parametric (density > {density:.3g}, {parametric.model.fitted.sigmas_at(density):.2f} σ) "
        f"and non-parametric ({other.method.bins} bins, count > {other.method.threshold:,})"
    )
    return [Figure("both_methods", title, tuple(shown), 3, scale=("Raw views", "255"))]


def _first_and_all(
    session: ChromaticitySession,
) -> dict[str, tuple[Result[Parametric], Result[NonParametric]]]:
    """Both methods before and after the second patch, at the default thresholds, so only that differs."""
    patches = session.result(Parametric).method.patches
    objects = [patch for patch in patches if not patch.background]
    stages = {"The first patch": tuple(each for each in patches if each.background or each is objects[0])}
    if objects[1:]:
        stages[f"All {len(objects)} patches" if objects[2:] else "Both patches"] = patches
    return {
        label: (
            Result(session.original, Parametric.of(session.settings, Marks(some))),
            Result(session.original, NonParametric.of(session.settings, Marks(some))),
        )
        for label, some in stages.items()
    }


def histograms(session: ChromaticitySession) -> list[Figure]:
    if len(stages := _first_and_all(session)) == 1:
        return []
    counts = {label: other.model.fitted.counts for label, (_, other) in stages.items()}
    most = max(each.max() for each in counts.values())
    shown = tuple(
        Picture(
            triangle.triangle(counts[label], triangle.contour(parametric), most).png(),
            f"{label} · bins filled: {(counts[label] > 0).sum():,}",
        )
        for label, (parametric, _) in stages.items()
    )
    title = f"{session.original.label}: the histogram before and after the second patch"
    return [Figure("histograms", title, shown, 2, note="The line is the Gaussian's default threshold.")]


def one_and_all(session: ChromaticitySession) -> list[Figure]:
    stages, shown = _first_and_all(session), []
    for label, both in stages.items():
        shown.append(_patches(both[0], label))
        shown += [
            Picture(masks.overlay_picture(each), f"{each.title} · {markup.percent(each.small.share)}")
            for each in both
        ]
    more = " and with more" if len(stages) > 1 else ""
    title = f"{session.original.label}: both methods with one patch{more}, at the default thresholds"
    note = "" if more else "Only one patch was drawn. Add one on the differently lit side of the object."
    return [Figure("one_patch_and_more", title, tuple(shown), 3, note=note)]


def cut_out(session: ChromaticitySession) -> list[Figure]:
    result = session.result(CutOut)
    shown = _patches(result, "The patches"), *masks.mask_pictures(result)
    return [Figure("cut_out", f"{session.original.label}: edge-aware cut-out", shown, 3, note=CUT_OUT)]


EXERCISE = Exercise(
    "Chromaticity segmentation",
    lambda _: how_it_works.FORMULAS,
    {
        Question(
            "colors", "The patches and their histogram", "Does the histogram sit on the color of your region?"
        ): (colors,),
        Question("methods", "The two methods", "Which method finds your region better, and why?"): (methods,),
        Question(
            "thresholds",
            "The threshold",
            "How does the region fill in under uneven light as the threshold falls?",
        ): (how_it_works.ladder_figure,),
        Question(
            "patches",
            "One patch against two",
            "What does a second patch, on the differently lit side, change?",
        ): (histograms, one_and_all),
        Question("beyond", "Beyond the exercise", "What else did you try, and what did it show?"): (),
    },
    {
        "colors": (colors, "colors"),
        "methods": (methods, "patches"),
        **how_it_works.PINS,
        "what if": (what_if.figure, "beyond"),
        "cut_out": (cut_out, "beyond"),
    },
)
