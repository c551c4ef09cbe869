"""Between a state and a file of saved work."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import segcore
from segcore import Classes, InputError, Model, Work
from segcore.io.stripping import stripped
from segcore.work.document import MAX_TITLE
from segcore.work.file import read_work
from segcore.work.methods import METHODS, ColorMethod, methods_of
from seglab.runtime import lessons
from seglab.runtime.files import store
from seglab.state import library, measuring, samples
from seglab.state.originals import Original, make_room
from seglab.state.session import AnySession, Session
from seglab.state.state import SLOTS, Held, State, Tab, first_state


class _Copies(Mapping[str, bytes]):
    """The photos' files without their metadata, made one at a time as they are written."""

    def __init__(self, originals: list[Original]) -> None:
        self._originals = {original.digest: original for original in originals}

    def __getitem__(self, digest: str) -> bytes:
        original = self._originals[digest]
        with original.open() as file:
            make_room(3 * file.seek(0, 2))
            file.seek(0)
            if copy := stripped(file.read()):
                return copy
        return original.png()

    def __iter__(self) -> Iterator[str]:
        return iter(self._originals)

    def __len__(self) -> int:
        return len(self._originals)


def saved(state: State, page: str) -> tuple[Work, list[str]]:
    """The work with its photos, and the names of any that cannot be had. Unused pages are left out."""
    names = [name for name in state.work.pages if name in (page, *library.used_pages(state))]
    shown = {digest: state.marks(digest) for name in names for digest in state.work.pages[name].photos}
    marks, at_hand, missing = state.work.marks | shown, [], []
    originals = [state.original(digest) for digest in state.work.names | marks]
    for original in originals:
        try:
            original.open().close()
            at_hand.append(original)
        except InputError:
            missing.append(original)
    lost = {original.digest for original in missing}
    state = replace(state, files={digest: held for digest, held in state.files.items() if digest not in lost})
    pages = {name: replace(state.work.pages[name], models=_models(Session(state, name))) for name in names}
    file_names = {each.digest: each.name for each in originals if each.title} | state.work.names
    work = Work(page, pages, file_names, marks, state.work.title, _Copies(at_hand))
    return work, [original.label for original in missing]


def _models(session: AnySession) -> dict[str, Model | Classes]:
    """Those that the page shows now. Where its photo is missing, those that it was opened with."""
    if session.name == "measure":
        return measuring.models(session.state)
    if session.original.file is None:
        return session.page.models if session.page == session.handed_in().page else {}
    found: dict[str, Model | Classes] = {}
    for name in methods_of(session.name):
        if issubclass(method := METHODS[name], ColorMethod):
            with suppress(InputError):
                found[name] = session.result(method).model
    return found


def opened(work: Work, file_name: str, beside: State) -> State:
    """A state of its own. A file from before format 4 has no photos, and takes those that `beside` has."""
    pages = dict(first_state().work.pages)
    for name, page in work.pages.items():
        slots = SLOTS[name]
        photos = (page.photos if page.shown < slots else page.photos[page.shown :])[:slots]
        photos += pages[name].photos[len(photos) :]
        pages[name] = replace(page, photos=photos, shown=page.shown if page.shown < slots else 0)
    names: dict[str, str] = {}
    for digest, name in (beside.work.names | work.names).items():
        if digest not in samples.by_digest() and (digest in work.names or digest in work.marks):
            names[digest] = library.distinct_name(name, names.values())
    state = State(Work(work.page, pages, names, work.marks, work.title), origin=file_name[-255:])
    if "measure" not in work.pages or not work.files:
        state = library.with_teaching_settled(state, pages["measure"].photo)
    files = {}
    for digest in (photo.digest for photo in state.own_photos()):
        if digest in work.files:
            store.put(file := secrets.token_hex(16), data := work.files[digest])
            files[digest] = Held(file, segcore.file_digest(data))
        elif digest in beside.files:
            files[digest] = beside.files[digest]
    state = replace(state, files=files, tabs={"": Tab(go_to=work.page)})
    return state.with_notice(f"Opened {file_name}. Your other work is under Works.", "info")


def lesson(origin: str) -> State:
    """A student's own copy, without the name and the date of the teacher's report."""
    if (path := lessons.listed().get(name := origin.removeprefix("the lesson "))) is None:
        raise InputError(f"There is no lesson “{name[:80]}” here. The home page lists them all.")
    with path.open("rb") as file:
        state = replace(opened(read_work(file), origin, first_state()), notices=())
    for page, given in state.work.pages.items():
        state = state.with_page(
            page, texts={key: given.texts[key] for key in given.texts if key not in ("name", "date")}
        )
    return state.with_work(title=state.work.title or name[:MAX_TITLE])
