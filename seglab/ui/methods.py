"""Choose among a page's methods."""

from markupsafe import Markup

from segcore.work.methods import METHODS, methods_of
from seglab.state.session import AnySession
from seglab.ui import controls


def method_choice(session: AnySession, act: controls.Act, chosen: str) -> Markup:
    titles = {name: METHODS[name].title for name in methods_of(session.name)}
    return controls.choice("Method", act, titles, chosen, hide_label=True)


def looked_at(session: AnySession, view: str) -> tuple[str, controls.Act]:
    """The method that a view shows, which is no part of the work, and the action that sets it."""
    name, ids = f"{view} method {session.name}", methods_of(session.name)
    chosen = session.state.viewing(name, "")
    return chosen if chosen in ids else ids[0], controls.view(name)
