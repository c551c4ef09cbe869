"""The k-means exercise as the shared tabs see it: its methods, its saved colors and its report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from segcore import KMeansSettings
from seglab import markup, pictures, probe, report
from seglab.clustering import inside, model, results, sidebar
from seglab.methods import Method
from seglab.photos import Source
from seglab.session import Desk
from seglab.tabs.exercise import Exercise, Methods

FORMULAS = {
    "Each pixel x goes to its nearest centroid": r"\ell(x) = \arg\min_i \| x - c_i \|^2",
    "Each centroid moves to the mean of its pixels": r"c_i = \frac{1}{n_i} \sum_{\ell(x) = i} x",
    "After alignment, a map is the share of the runs that chose its cluster": (
        r"P_i(x) = \frac{\text{runs with } \ell(x) = i}{\text{runs}}"
    ),
}


def exercise(desk: Desk[KMeansSettings]) -> Exercise:
    methods: Methods = {
        "kmeans": ("Skin clusters", model.cluster_skin),
        "best": (model.FoundSkin.title, model.found_skin),
    }
    return Exercise("Repetitive k-means", desk, methods, _fitted, _sections, _other_ks)


def _other_ks(desk: Desk[KMeansSettings]) -> list[Method]:
    others = [k for k in desk.settings.ks if k != model.shown_k(desk.settings)]
    return [model.cluster_skin(desk, k=k) for k in others if k <= len(desk.source.view.table)]


def _fitted(desk: Desk[KMeansSettings]) -> dict[str, Any]:
    return {"solutions": model.cluster_skin(desk).solutions}


def _sections(desk: Desk[KMeansSettings]) -> list[object]:
    settings, sources = desk.settings, [slot.source for slot in desk.slots]
    rows = [("k", ", ".join(map(str, settings.ks))), ("Runs", settings.runs), ("Seed", str(settings.seed))]
    rows += [
        ("Color space", sidebar.SPACES[settings.space]),
        ("Alignment", sidebar.ALIGNMENTS[settings.align]),
    ]
    rows += [("Skin threshold", settings.threshold)]

    def best() -> Iterator[object]:
        methods = [model.found_skin(desk, source) for source in sources]
        yield markup.gallery([method.overlay_figure(method.sketch()) for method in methods], 2)

    return [
        report.section("Photos", lambda: [markup.gallery(map(report.photo_figure, sources), 2)]),
        report.section("Settings", lambda: [markup.table(["Setting", "Value"], rows)]),
        report.section("Formulas", lambda: [report.formulas(FORMULAS)]),
        *(
            report.section(f"{source.label}, k = {k}", partial(_clustering, desk, source, k))
            for source in sources
            for k in settings.ks
        ),
        report.section("Skin masks", lambda: [results.skin_row(desk, source) for source in sources]),
        report.section("Separation and stability", lambda: [inside.ease_tables(desk)]),
        report.section("Cost", lambda: [inside.cost_table(desk)]),
        report.section("Beyond the exercise", best),
    ]


def _clustering(desk: Desk[KMeansSettings], source: Source, k: int) -> Iterator[object]:
    runs = model.Recipe.of(desk.settings, k).on(source)
    votes = model.tally(source, runs.solutions)
    maps = [
        markup.figure(
            pictures.heat(counts, runs.runs, votes.visible),
            f"Map {i + 1}",
            results.cluster_label(runs.solutions, votes, i),
        )
        for i, counts in enumerate(votes.maps)
    ]
    yield markup.gallery(maps, 5) + markup.scale("Probability", 1)
    if note := results.swap_note(runs.solutions):
        yield markup.notice(note, "quiet")
    row, column = probe.chosen_pixel(desk, source)
    color = probe.color_at(source, row, column)
    yield markup.tag("h3", "One pixel") + sidebar.pixel_caption(row, column, color, k)
    yield report.chart(sidebar.pixel_chart(runs.labels_of(color), k))
