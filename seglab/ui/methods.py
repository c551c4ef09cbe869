"""Choose which of a page's masks to measure and hand in."""

from seglab.state.results import Result
from seglab.state.session import Session
from seglab.ui import controls, layout

TITLES = {
    "gaussian": "Parametric",
    "histogram": "Non-parametric",
    "kmeans": "Skin clusters",
    "best": "Best mask",
}


def choose_method(session: Session) -> Result:
    titles, act = {name: TITLES[name] for name in session.settings.METHODS}, session.setting("method")
    layout.panel("method", controls.choice("Mask", act, titles, session.settings.method, hide_label=True))
    return session.result()
