"""The k-means assignment's questions, and the figures that bear on them."""

from collections.abc import Callable
from functools import partial

from segcore import InputError
from segcore.work.document import Question
from segcore.work.methods import SkinClusters
from seglab.exercise import what_if
from seglab.exercise.outline import Exercise
from seglab.kmeans import experiments, finder, how_it_works, skin
from seglab.render import markup, masks, pictures
from seglab.render.figures import Figure, Picture
from seglab.state import results
from seglab.state.originals import Original
from seglab.state.session import KMeansSession

MAP_SIDE = 520
STEPS = {
    "Start: a run takes the colors of k random pixels as its centroids, and no color twice": (
        r"c_1, \ldots, c_k = \text{random pixels}"
    ),
    "Assign: each pixel x goes to its nearest centroid": (
        r"\ell(x) = \underset{i}{\text{arg min}} \; \| x - c_i \|^2"
    ),
    "Move: each centroid goes to the mean of its pixels. Both steps repeat until no pixel changes cluster": (
        r"c_i = \frac{1}{n_i} \sum_{\ell(x) = i} x"
    ),
}
ALIGNMENTS = {
    "sort": {
        "Align: each run's clusters are renumbered by their centroids, lowest R first, then G, then B": (
            r"R(c_1) \le R(c_2) \le \ldots \le R(c_k)"
        )
    },
    "match": {
        "Align: each run's clusters are renumbered to match the centroids m of the commonest run": (
            r"\sum_i \| c_i - m_i \|^2 \text{ is least}"
        )
    },
}
COUNT = {
    "Count: a map is the share of the runs that chose its cluster": (
        r"P_i(x) = \frac{\text{runs with } \ell(x) = i}{\text{runs}}"
    )
}
OPTIONS = {
    "lab": "Less shading is not part of the assignment: it clusters in CIELAB, with lightness weighted down.",
    "match": (
        "Optimal matching is not part of the assignment: it numbers each "
        "run's clusters like the commonest run's."
    ),
}


def _options(session: KMeansSession) -> list[str]:
    return [
        text for name, text in OPTIONS.items() if name in (session.settings.space, session.settings.align)
    ]


def _maps(session: KMeansSession, original: Original, k: int) -> list[Figure]:
    solutions, votes = (
        results.runs(original, session.settings.clustering(k)).solutions,
        results.votes(original, session.settings.clustering(k)),
    )
    maps, visible = votes.maps(MAP_SIDE)
    shown = [Picture(original.preview.picture, "The photo")] if k % 3 else []  # where a row has room for it
    for cluster, counts in enumerate(maps):
        color = ", ".join(f"{level:.0f}" for level in solutions.swatches[cluster])
        label = f"Cluster {cluster + 1} · RGB {color} · {markup.percent(votes.shares[cluster])}"
        shown.append(Picture(pictures.heat(counts, solutions.runs, visible), label))
    title = (
        f"{original.label}: k-means probability maps, k = {k}, "
        f"{solutions.runs:,} runs, seed {session.settings.seed}"
    )
    note = " ".join([skin.swap_note(solutions), *_options(session)]).strip()
    return [
        Figure(
            f"maps_k{k}",
            title,
            tuple(shown),
            3,
            ("Probability", "1"),
            note=note,
        )
    ]


def _each(makers: list[Callable[[], list[Figure]]]) -> list[Figure]:
    """One that cannot be made leaves its reason, and the others stand."""
    made = []
    for make in makers:
        try:
            made += make()
        except InputError as error:
            made += [] if Figure("", "", note=str(error)) in made else [Figure("", "", note=str(error))]
    return made


def all_maps(session: KMeansSession) -> list[Figure]:
    return _each(
        [partial(_maps, session, original, k) for original in session.originals for k in session.settings.ks]
    )


def shown_maps(session: KMeansSession) -> list[Figure]:
    return _maps(session, session.original, session.settings.shown_k)


def both_pixels(session: KMeansSession) -> list[Figure]:
    return _each([partial(how_it_works.pixel_figure, session, original) for original in session.originals])


def shown_mask(session: KMeansSession) -> list[Figure]:
    result = session.result(SkinClusters)
    title = (
        f"{session.original.label}: k-means skin mask, k = {session.settings.shown_k}, "
        f"{masks.skin_clusters(result)}, probability over {result.model.threshold:g}"
    )
    return [Figure("skin_mask", title, masks.mask_pictures(result), 2, note=" ".join(_options(session)))]


def spoiled(session: KMeansSession) -> list[Figure]:
    return what_if.figure(session.with_settings(method=SkinClusters.id))


EXERCISE = Exercise(
    "Repetitive k-means",
    lambda settings: STEPS | ALIGNMENTS[settings.align] | COUNT,
    {
        Question(
            "maps", "Probability maps", "What do the maps show for each k, and where do the runs disagree?"
        ): (all_maps,),
        Question("pixel", "One pixel", "How does one pixel's cluster change from run to run?"): (
            both_pixels,
        ),
        Question("skin", "Skin masks", "How well is the hand found on each background?"): (
            experiments.masks_figure,
        ),
        Question(
            "easy", "What makes a photo easy", "How do resolution, distance, background and lighting matter?"
        ): (experiments.ease_figure, spoiled),
        Question("cost", "Computational cost", "What does the method cost in time and memory?"): (
            experiments.cost_figure,
        ),
        Question(
            "alternatives",
            "Alternative solutions",
            "What other methods could find the hand, and how do they compare?",
        ): (finder.finder_figure,),
    },
    {
        "maps": (shown_maps, "maps"),
        **how_it_works.PINS,
        "kmeans": (shown_mask, "skin"),
        "compare": (experiments.masks_figure, "skin"),
        "what if": (what_if.figure, "easy"),
        "cost": (experiments.cost_figure, "cost"),
        "find_skin": (finder.finder_figure, "alternatives"),
    },
    ("Light", "Background", "Distance"),
)
