"""One run, step by step: the photo in the centroids' colors, the RGB cube, and the falling error."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from segcore import Photo
from segcore.io.export import CLUSTER_COLORS
from segcore.kmeans.explaining import Trace, alike, histories
from segcore.photo import resample
from segcore.spaces import into_space, out_of_space
from seglab.kmeans.voting import first_run, shown_runs
from seglab.render import markup, pictures, sketch
from seglab.render.figures import Figure, Picture
from seglab.render.markup import tag
from seglab.render.sketch import Sketch
from seglab.runtime import cache, queues, status
from seglab.state.session import KMeansSession
from seglab.state.state import starts_view, step_view
from seglab.ui import book, controls, layout, scene

SIDE, CLOUD_SIDE = 360, 44
MOST_LABELS = 6_000_000  # in all steps together, so that a long run still loads quickly
LINES = sketch.BLUE, sketch.PINK
QUESTION = (
    "How does one run find its clusters?",
    "Press Next, or click the photo to start from your own pixels.",
)


@dataclass(frozen=True, eq=False)
class _Run:
    """Frame 0 is the start. Then come an assignment and a move in turn, and a last assignment."""

    title: str
    places: np.ndarray  # the starts' rows and columns in the full-size photo
    centroids: np.ndarray  # (frames, starts, 3) in sRGB
    trace: Trace | None  # None until all starts have been clicked

    @property
    def last(self) -> int:
        return len(self.centroids) - 1


def _number(session: KMeansSession, name: str, default: int = 1) -> int:
    return max(1, book.frame(session, name, session.settings.runs, default))


def _run(session: KMeansSession, number: int, own: tuple[float, ...] = ()) -> _Run:
    original, clustering = session.original, session.settings.clustering(session.settings.shown_k)
    preview, space = original.preview, clustering.space
    small, starts = preview.photo, shown_runs(session).starts[number - 1]
    scale = np.divide(small.shape, preview.shape)

    def make() -> _Run:
        if own:
            places = np.reshape(own[: len(own) // 2 * 2], (-1, 2))[: clustering.k].clip(
                0, np.add(preview.shape, -1)
            )
            start = into_space(small.rgb[tuple((places * scale).astype(int).T)], space).astype(float)
        else:
            start, places = (
                starts,
                (np.array([_nearest(small, each, space) for each in starts]) + 0.5) / scale,
            )
        title = "Your start" if own else f"Run {number}"
        if len(start) < clustering.k:
            return _Run(title, places, out_of_space(start, space)[None], None)
        with queues.color_work(len(preview.table), clustering.k).turn(), status.working("Replaying the run"):
            trace = Trace.of(preview.table, start, space)
        return _Run(title, places, out_of_space(trace.steps.centroids, space).repeat(2, axis=0), trace)

    return cache.remember(("run", original.key, clustering, own or number), make)


def _nearest(small: Photo, point: np.ndarray, space: str) -> np.ndarray:
    """A pixel of the preview that has this color, or the most like it."""
    squares = ((into_space(small.table.colors, space) - point) ** 2).sum(axis=1)
    apart = small.hide(small.paint(squares), np.inf)
    places = np.argwhere(apart == apart.min())
    return places[len(places) // 2]


def _runs(session: KMeansSession) -> list[_Run]:
    runs = [_run(session, _number(session, "run"), session.state.numbers(starts_view(session.page.photo)))]
    if book.frame(session, "side by side", 1):
        runs.append(_run(session, _other(session)))
    return runs


def _other(session: KMeansSession) -> int:
    """By default a run that ends elsewhere, if there is one."""
    runs = shown_runs(session)
    own = runs.solution_of_run[_number(session, "run") - 1]
    others = (first_run(runs, group) for group in alike(runs.solutions, runs.errors) if own not in group)
    return _number(session, "other run", next(others, 2))


def _film(run: _Run, preview: Photo) -> dict[str, object]:
    small = preview.sampled(min(SIDE, int((2 * MOST_LABELS / len(run.centroids)) ** 0.5)))
    table, which = np.zeros((1, 1), np.uint8), np.zeros(small.shape, int)
    if run.trace:
        table, of_color = histories(run.trace.steps, small.table.colors)
        which = small.paint(of_color)
    track = [((frame - 1) // 2, frame // 2) if frame else None for frame in range(run.last + 1)]
    grid = small.sampled(CLOUD_SIDE)
    cloud: dict[str, object] = {
        "points": grid.rgb[grid.visible].tolist(),
        "centroids": run.centroids.round().astype(int).tolist(),
    }
    cloud |= {"which": resample(which, grid.shape)[grid.visible].tolist(), "colors": CLUSTER_COLORS}
    cloud["inks"] = [*map(pictures.ink_on, CLUSTER_COLORS)]
    return book.film(which, small.visible, table, run.centroids[::2], {"": track}) | {"cloud": cloud}


def _step(run: _Run, frame: int) -> str:
    if frame == 0:
        return "Start: the marked pixels' colors are the first centroids."
    if frame >= run.last:
        return f"Done: assignment {(run.last + 1) // 2} changed nothing."
    if frame % 2:
        return f"Assign {frame // 2 + 1}: each pixel joins its nearest centroid, and takes on its color."
    return f"Move {frame // 2}: each centroid goes to the mean of its pixels."


def _errors(runs: list[_Run], last: int, is_wide: bool = False) -> Sketch:
    traces = {color: run.trace for color, run in zip(LINES, runs, strict=False) if run.trace}
    top = max([1, *(trace.errors[0] for trace in traces.values())])
    drawn = Sketch((900, 150) if is_wide else (330, 330), (0, max(last, 1) / 2), (0, top), (58, 32, 14, 46))
    steps = {x: text for x, text in sketch.ticks(0, max(last, 2) / 2, 4).items() if x % 1 == 0}
    drawn.axes(steps, sketch.ticks(0, top, 3), "Steps", "Error: mean squared distance")
    curves = {
        color: np.c_[np.arange(1, len(each.errors) + 1) / 2, each.errors] for color, each in traces.items()
    }
    for color, points in curves.items():
        drawn.line(points, color, 3)
    for frame in range(last):  # what is still to come is covered
        corners = [(frame / 2 + last / 400, top / 200)], [(last / 2 * 1.02, top * 1.02)]
        drawn.boxes(*corners, "none", class_="to-come", data_on=book.on("step", [frame]))
    for color, points in curves.items():
        for frame, point in enumerate(points, 1):
            drawn.dot(
                point,
                color,
                8,
                data_on=book.on("step", range(frame, 1 + (last if frame == len(points) else frame))),
            )
    return drawn


def _panes(session: KMeansSession, runs: list[_Run], last: int) -> Markup:
    preview, k, panes = session.original.preview, session.settings.shown_k, []
    for index, (run, color) in enumerate(zip(runs, LINES, strict=False)):
        name, errors = f"run {index}", run.trace.errors if run.trace else [0]
        told = ["", *(f"error {errors[min(frame, len(errors) - 1)]:,.0f}" for frame in range(last))]
        heading = tag(
            "div",
            tag("b", markup.swatch(color), run.title),
            book.captions("step", told if run.trace else []),
            kind="heading",
        )
        photo = controls.pointer(
            preview.picture,
            f"Photo: click {k} pixels to start from",
            session.act_on_photo("place_start", k=k),
            preview.shape,
            dots=[((x, y), color) for (y, x), color in zip(run.places, CLUSTER_COLORS, strict=False)],
            numbered=True,
            over=book.canvas("step", name, "", "The photo in the centroids' colors"),
        )
        cube = book.canvas(
            "step", name, "", "The colors and centroids in the RGB cube", data_cube="on", title="Drag to turn"
        )
        panes += [tag("div", heading, photo), cube]
    chart = _errors(runs, last, len(runs) > 1 and not session.is_narrow).svg("The error after each step")
    return tag("div", *panes, chart, kind=f"one-run {'two' if runs[1:] else ''}")


def one_run(session: KMeansSession) -> None:
    runs, photo, most = _runs(session), session.page.photo, session.settings.runs
    last, lacking = max(run.last for run in runs), session.settings.shown_k - len(runs[0].places)
    key = (
        session.original.key,
        session.settings.shown_k,
        [(run.title, run.places.tobytes(), run.centroids.tobytes()) for run in runs],
    )
    films, panes = cache.remember(
        ("one run", key, session.is_narrow, photo),
        lambda: (
            {f"run {i}": _film(run, session.original.preview.photo) for i, run in enumerate(runs)},
            _panes(session, runs, last),
        ),
    )
    scene.send(session, {}, films=films)
    view = step_view(photo, session.settings.shown_k)
    choices = [controls.number("Run", controls.view("run"), _number(session, "run"), 1, most, style="inline")]
    if session.state.numbers(starts_view(photo)):
        choices = [controls.button("Use a random start", controls.views({starts_view(photo): [], view: 0}))]
    choices.append(controls.checkbox("Beside another", controls.view("side by side"), len(runs) > 1))
    if runs[1:]:
        choices.append(
            controls.number("With", controls.view("other run"), _other(session), 1, most, style="inline")
        )
    steps = [_step(max(runs, key=lambda run: run.last), frame) for frame in range(last + 1)]
    told = (
        f"Click {markup.count(lacking, 'more pixel')} on the photo."
        if lacking
        else book.captions("step", steps)
    )
    slider = book.slider("step", "Step", book.frame(session, view, last), last, 110, view)
    layout.panel("steps", controls.row(slider, *choices), tag("p", told, kind="told"))
    layout.panel("one-run", panes)


def figure(session: KMeansSession) -> list[Figure]:
    runs, preview, shown = _runs(session), session.original.preview, []
    small = preview.photo.sampled(SIDE)
    for run in runs:
        if run.trace is None:
            return [Figure("", "", note="This run was pinned before all of its starts were clicked.")]
        steps = run.trace.steps
        for step, name in ((0, "the first assignment"), (len(steps) - 1, f"the end, step {len(steps)}")):
            labels = small.paint(steps.labels(small.table.colors, step))
            picture = pictures.labels(labels, small.visible, run.centroids[2 * step])
            shown.append(Picture(picture, f"{run.title} at {name} · error {run.trace.errors[2 * step]:,.0f}"))
        shown.append(Picture(_errors([run], run.last).png(), f"{run.title}: the falling error"))
    title = f"{session.original.label}, k = {session.settings.shown_k}: k-means step by step"
    return [Figure("one_run", title, tuple(shown), 3)]
