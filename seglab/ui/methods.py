"""Choose which of the pages' masks to measure, alter or hand in."""

from markupsafe import Markup

from seglab.state.session import Session
from seglab.state.state import State
from seglab.ui import controls

TITLES = {"gaussian": "Parametric", "histogram": "Non-parametric", "kmeans": "Skin clusters"}
SPATIAL = {"chromaticity": "Edge-aware cut-out", "kmeans": "Skin finder"}
PAGES = {"chromaticity": "Chromaticity", "kmeans": "Repetitive k-means"}


def choose_method(session: Session, label: str = "Mask") -> Markup:
    titles = {name: TITLES.get(name, SPATIAL[session.name]) for name in session.settings.METHODS}
    return controls.choice(label, session.setting("method"), titles, session.settings.method, hide_label=True)


def measured_page(state: State) -> str:
    page = state.viewing("measured page", "")
    return page if page in PAGES else next(iter(PAGES))


def choose_page(session: Session) -> Markup:
    return controls.choice(
        "The mask of", controls.view("measured page"), PAGES, session.name, hide_label=True
    )
