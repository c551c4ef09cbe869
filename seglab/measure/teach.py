"""Name the classes, draw their patches, and choose the number that is wanted."""

from markupsafe import Markup

from segcore.classes.labelling import MAX_CLASSES
from segcore.measuring.measurement import CLASS_COLORS
from segcore.patches import CLASS_ROLES
from seglab.measure import workbench
from seglab.render import markup
from seglab.state import measuring
from seglab.state.measure_actions import JOBS
from seglab.state.session import Session
from seglab.ui import controls, layout

HINT = "Choose a class and draw a few patches on it. The rest follows."
METHODS = {
    "": {"classes": "Classes taught here"},
    "From the Chromaticity page": {
        "gaussian": "Parametric",
        "histogram": "Non-parametric",
        "cut-out": "Edge-aware cut-out",
    },
    "From the k-means page": {
        "kmeans": "That photo's skin clusters",
        "own clusters": "Each photo's own skin clusters",
        "skin finder": "Skin finder",
    },
}
ANSWERS = {"percent": "Percentage", "area": "Area", "count": "Count"}


def _named(session: Session) -> dict[int, Markup]:
    return {
        i: markup.swatch(CLASS_COLORS[i]) + name for i, name in enumerate(session.settings.in_force.classes)
    }


def _class_chooser(session: Session) -> Markup:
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
            controls.button(
                f"Remove {name}",
                {"do": "remove_class", "index": i, "name": name},
                icon="delete",
                style="icon",
                confirm=f"Remove {name} and its patches from all photos?",
            )
            * (i > 0 and len(names) > 2),
        )
        for i, name in enumerate(names)
    ]
    add = controls.button("Add a class", {"do": "add_class"}, icon="add") * (len(names) < MAX_CLASSES)
    chosen = min(session.state.viewing("class", 1), len(names) - 1)
    choice = controls.choice(
        "Class", controls.view("class"), _named(session), chosen, hide_label=True, style="tool-role"
    )
    return controls.row(choice, controls.menu("Classes", "edit", *rows, add), style="apart")


def _question(session: Session) -> list[object]:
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


def _taught_on(session: Session) -> Markup:
    sources = measuring.teachers(session.state, session.page.photo)
    names = ", ".join(source.label for source in sources[:4]) + f" and {len(sources) - 4} more" * (
        len(sources) > 4
    )
    if any(source.file is None for source in sources) and "classes" in session.page.models:
        text = f"Taught on {names}, as saved. Upload all of these to teach more."
        return markup.notice(text, "warning")
    if not sources:
        return controls.caption("Taught as in the opened work.") * ("classes" in session.page.models)
    return controls.caption(f"Taught on {names}.")


def teach(session: Session) -> None:
    settings = session.settings
    teaches = settings.method == "classes"
    tools = ["pan", *(["rect", "circle", "freedraw"] * teaches), "region", "edit"]
    above = _class_chooser(session) if teaches else ""
    with workbench.beside_the_photo(session, tools, (*CLASS_ROLES, "region"), above) as found:
        jobs = (controls.button(job, {"do": "choose_job", "value": job}) for job in JOBS)
        method = controls.select(
            "Method", {"do": "choose_method"}, METHODS, settings.method, hide_label=True, style="grow"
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
            _taught_on(session) * teaches,
            controls.row(method, controls.menu("Set up for", "tune", *jobs) * teaches),
        )
