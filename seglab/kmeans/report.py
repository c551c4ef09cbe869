"""The k-means exercise's sections of the report."""

from collections.abc import Iterator
from functools import partial

from markupsafe import Markup

from seglab.kmeans import inside, sidebar, skin
from seglab.render import figures, markup, pictures, report
from seglab.state import results
from seglab.state.photos import Source
from seglab.state.session import Session

FORMULAS = {
    "Each pixel x goes to its nearest centroid": r"\ell(x) = \arg\min_i \| x - c_i \|^2",
    "Each centroid moves to the mean of its pixels": r"c_i = \frac{1}{n_i} \sum_{\ell(x) = i} x",
    "After alignment, a map is the share of the runs that chose its cluster": (
        r"P_i(x) = \frac{\text{runs with } \ell(x) = i}{\text{runs}}"
    ),
}


def sections(session: Session) -> Iterator[Markup]:
    settings, sources = session.settings, session.sources
    rows = [("k", ", ".join(map(str, settings.ks))), ("Runs", settings.runs), ("Seed", str(settings.seed))]
    rows += [
        ("Color space", sidebar.SPACES[settings.space]),
        ("Alignment", sidebar.ALIGNMENTS[settings.align]),
    ]
    rows += [("Skin threshold", settings.threshold)]

    def best() -> Iterator[object]:
        yield markup.gallery([figures.overlay(session.result("best", source)) for source in sources], 2)

    yield report.section("Photos", lambda: [markup.gallery(map(figures.photo, sources), 2)])
    yield report.section("Settings", lambda: [markup.table(["Setting", "Value"], rows)])
    yield report.section("Formulas", lambda: [report.formulas(FORMULAS)])
    for source in sources:
        for k in settings.ks:
            yield report.section(f"{source.label}, k = {k}", partial(_clustering, session, source, k))
    yield report.section("Skin masks", lambda: [skin.skin_row(session, source) for source in sources])
    yield report.section("Separation and stability", lambda: [inside.ease_tables(session)])
    yield report.section("Cost", lambda: [inside.cost_table(session)])
    yield report.section("Beyond the exercise", best)


def _clustering(session: Session, source: Source, k: int) -> Iterator[object]:
    runs, votes = results.runs(source, session.clustering(k)), results.votes(source, session.clustering(k))
    maps = [
        markup.figure(
            pictures.heat(counts, runs.runs, votes.visible),
            f"Map {i + 1}",
            skin.cluster_label(runs.solutions, votes, i),
        )
        for i, counts in enumerate(votes.maps)
    ]
    yield markup.gallery(maps, 5) + markup.scale("Probability", 1)
    if note := skin.swap_note(runs.solutions):
        yield markup.notice(note, "quiet")
    row, column = session.chosen_pixel(source)
    color = results.color_at(source, row, column)
    yield markup.tag("h3", "One pixel") + sidebar.pixel_caption(row, column, color, k)
    yield report.chart(sidebar.pixel_chart(runs.labels_of(color), k))
