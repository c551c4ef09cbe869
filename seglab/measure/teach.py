"""Name the classes, draw their patches, and choose the number that is wanted."""

from markupsafe import Markup

from segcore.classes.labelling import MAX_CLASSES
from segcore.measuring.measurement import CLASS_COLORS
from segcore.patches import CLASS_ROLES
from segcore.work.methods import CLASSES, KMEANS_ANEW, METHODS, methods_of
from seglab.measure import workbench
from seglab.render import markup
from seglab.state.measure_actions import JOBS
from seglab.state.session import MeasureSession
from seglab.ui import controls, layout

HINT = "Choose a class and draw a few patches on it. The rest follows."
PLAIN_NAMES = {
    "gaussian": "Colors near my patches (Gaussian)",
    "histogram": "Colors in my patches (histogram)",
    "cut_out": "The object under my patches (cut-out)",
    "kmeans": "Colors of my skin clusters",
    "find_skin": "Skin (skin finder)",
}
PAGES = {"chromaticity": "From the Chromaticity page", "kmeans": "From the k-means page"}
ANSWERS = {"percent": "Percentage", "area": "Area", "count": "Count"}


def _named(session: MeasureSession) -> dict[int, Markup]:
    return {
        i: markup.swatch(CLASS_COLORS[i]) + name for i, name in enumerate(session.settings.in_force.classes)
    }


def _class_chooser(session: MeasureSession) -> Markup:
    names = session.settings.classes
    rows = [
        controls.row(
            markup.swatch(CLASS_COLORS[i]),
            controls.text(
                f"Name of class {i + 1}",
                {"do": "name_class", "index": i},
                name,
                hide_label=True,
                style="grow",
            ),
            (
                controls.button(
                    f"Remove {name}",
                    {"do": "remove_class", "index": i, "name": name},
                    icon="delete",
                    style="icon",
                    confirm=f"Remove {name} and its patches from all photos?",
                )
                if i > 0 and len(names) > 2
                else ""
            ),
        )
        for i, name in enumerate(names)
    ]
    add = controls.button("Add a class", {"do": "add_class"}, icon="add") if len(names) < MAX_CLASSES else ""
    chosen = min(session.state.viewing("class", 1), len(names) - 1)
    choice = controls.choice(
        "Class", controls.view("class"), _named(session), chosen, hide_label=True, style="tool-role"
    )
    return controls.row(choice, controls.menu("Classes", "edit", *rows, add), style="apart")


def _question(session: MeasureSession) -> list[object]:
    settings, names = session.settings, _named(session)
    answer = controls.choice("Answer", session.setting("answer"), ANSWERS, settings.answer, hide_label=True)
    parts: list[object] = [controls.row(answer, _set_up(session), style="apart")]
    if settings.method == "classes":
        parts.append(
            controls.choices("Of", session.setting("measured"), names, settings.measured, style="beside")
        )
        if settings.answer == "percent":
            about = "With none chosen, it is a percentage of the whole photo."
            among = controls.choices(
                "Out of", session.setting("among"), names, settings.among, help=about, style="beside"
            )
            parts.append(among)
    return parts


def _set_up(session: MeasureSession) -> Markup:
    jobs = (controls.button(job, controls.replacing({"do": "choose_job", "value": job})) for job in JOBS)
    titles = {"": {CLASSES: "The classes taught here"}} | {
        heading: {name: PLAIN_NAMES.get(name, METHODS[name].title) for name in methods_of(page)}
        for page, heading in PAGES.items()
    }
    titles[PAGES["kmeans"]][KMEANS_ANEW] = "Each photo's own skin clusters"
    method = controls.select("Measure by", {"do": "choose_method"}, titles, session.settings.method)
    return controls.menu("Set up for", "tune", *jobs, method)


def teach(session: MeasureSession) -> None:
    settings = session.settings
    teaches = settings.method == "classes"
    tools = ["pan", *(["rect", "circle", "freedraw"] if teaches else []), "region", "edit"]
    above = _class_chooser(session) if teaches else ""
    with workbench.beside_the_photo(session, tools, (*CLASS_ROLES, "region"), above) as found:
        parts = _question(session)
        if found:
            areas, names = found[1].areas, _named(session)
            rows = [
                (name, f"{areas[i]:,}", markup.percent(areas[i] / max(sum(areas), 1)))
                for i, name in names.items()
            ]
            parts.append(markup.table(["Class", "Pixels", "Share"], rows))
        layout.panel("question", *parts, workbench.taught_on(session))
