"""One history for a work. Whatever changes a result is one step of it."""

from dataclasses import replace

from seglab.state import changes
from seglab.state.changes import Change
from seglab.state.state import MAX_STEPS, State, Step

MAX_CHARACTERS = 300_000  # of all steps but the last, so that a browser can store several works
VIEWS = ("tab", "experiment", "how")  # a page's, which tell where a step was made


def _way_back(now: State, then: State) -> tuple[Change, ...]:
    parts = ("work", "files", "references")
    return tuple(
        c for name in parts for c in changes.between(getattr(now, name), getattr(then, name), (name,))
    )


def step(state: State, what: str, page: str) -> Step:
    """One with no changes yet, made where this state's tab is."""
    view = {name: state.viewing(name, "") for name in (f"{view} {page}" for view in VIEWS)}
    return Step(what, page, state.work.pages[page].shown, state.work.pages["kmeans"].settings.k, view, ())


def recorded(before: State, after: State, new: Step) -> State:
    """`after`, in which Undo leads back to `before`."""
    new = replace(new, changes=_way_back(after, before))
    if not (new.changes or new.arrival):
        return after
    steps, room = [new], MAX_CHARACTERS
    for earlier in after.undo[:-MAX_STEPS:-1]:
        if (room := room - sum(len(change.text) for change in earlier.changes)) < 0:
            break
        steps.append(earlier)
    return replace(after, undo=tuple(steps[::-1]), redo=())


def take_waiting(state: State, file: str) -> tuple[State, Step | None]:
    """Without the step that waited for this file."""
    waiting = next((each for each in state.undo if each.arrival == file), None)
    undo = tuple(each for each in state.undo if each is not waiting)
    return replace(state, undo=undo), waiting and replace(waiting, arrival="")


def retraced(state: State, backwards: bool) -> State:
    """Undo or Redo, which also turns the tab to where the step was made."""
    taken_from, added_to = (state.undo, state.redo) if backwards else (state.redo, state.undo)
    if not taken_from:
        return state
    last = taken_from[-1]
    if last.arrival:  # an upload still joins the list of photos, since it may be the only copy
        others = tuple(each for each in state.arrivals if each.file.id != last.arrival)
        uploads = (
            replace(each, slot=None) for each in state.arrivals if each not in others and not each.crop
        )
        after = replace(state, arrivals=(*others, *uploads))
    else:
        after = _with_pinned_photos(changes.applied(state, last.changes), state)
        added_to += (replace(last, changes=_way_back(after, state)),)
    undo, redo = (taken_from[:-1], added_to) if backwards else (added_to, taken_from[:-1])
    after = replace(after, undo=undo, redo=redo)
    if last.page == "kmeans":
        after = after.with_page("kmeans", shown=last.shown).with_settings("kmeans", k=last.k)
    return after.with_tab(
        view=after.own_tab.view | last.view,
        told=f"{'Undid' if backwards else 'Redid'} {last.what}.",
        go_to=last.page,
    )


def _with_pinned_photos(state: State, before: State) -> State:
    """Undoing a crop takes its photo away, unless a pin shows it."""
    pinned = {digest for page in state.work.pages.values() for pin in page.pins for digest in pin.photos}
    kept = pinned & (before.files.keys() - state.files.keys())
    state = state.with_work(names=state.work.names | {digest: before.work.names[digest] for digest in kept})
    return replace(state, files=state.files | {digest: before.files[digest] for digest in kept})


def without_photo(state: State, digest: str) -> State:
    def cleared(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        left = (replace(s, changes=tuple(c for c in s.changes if digest not in c.text)) for s in steps)
        return tuple(each for each in left if each.changes or each.arrival)

    return replace(state, undo=cleared(state.undo), redo=cleared(state.redo))
