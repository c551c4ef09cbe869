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
TITLES = {
    "": {CLASSES: "Classes taught here"},
    "From the Chromaticity page": {name: METHODS[name].title for name in methods_of("chromaticity")},
    "From the k-means page": {name: METHODS[name].title for name in methods_of("kmeans")}
    | {KMEANS_ANEW: "Each photo's own skin clusters"},
}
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
    parts: list[object] = [
        controls.choice("Answer", session.setting("answer"), ANSWERS, settings.answer, hide_label=True)
    ]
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


def teach(session: MeasureSession) -> None:
    settings = session.settings
    teaches = settings.method == "classes"
    tools = ["pan", *(["rect", "circle", "freedraw"] if teaches else []), "region", "edit"]
    above = _class_chooser(session) if teaches else ""
    with workbench.beside_the_photo(session, tools, (*CLASS_ROLES, "region"), above) as found:
        jobs = (controls.button(job, controls.replacing({"do": "choose_job", "value": job})) for job in JOBS)
        method = controls.select(
            "Method", {"do": "choose_method"}, TITLES, settings.method, hide_label=True, style="grow"
        )
        parts = _question(session)
        if found:
            areas, names = found[1].areas, _named(session)
            rows = [
                (name, f"{areas[i]:,}", markup.percent(areas[i] / max(sum(areas), 1)))
                for i, name in names.items()
            ]
            parts.append(markup.table(["Class", "Pixels", "Share"], rows))
        layout.panel(
            "question",
            *parts,
            workbench.taught_on(session),
            controls.row(method, (controls.menu("Set up for", "tune", *jobs) if teaches else "")),
        )
