"""Choose which of the pages' masks to alter or hand in."""

from markupsafe import Markup

from seglab.state.session import Session
from seglab.ui import controls

TITLES = {"gaussian": "Parametric", "histogram": "Non-parametric", "kmeans": "Skin clusters"}
SPATIAL = {"chromaticity": "Edge-aware cut-out", "kmeans": "Skin finder"}


def choose_method(session: Session) -> Markup:
    titles = {name: TITLES.get(name, SPATIAL[session.name]) for name in session.settings.METHODS}
    return controls.choice(
        "Mask", session.setting("method"), titles, session.settings.method, hide_label=True
    )
