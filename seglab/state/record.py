"""A state as the text that a browser stores. Its work is migrated by the same chain as a saved file's."""

import secrets
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from segcore.work import migration, plain_data
from segcore.work.migration import Plain
from seglab.state import actions as _handlers  # noqa: F401
from seglab.state import dispatch, fabric, library, samples
from seglab.state.state import MAX_STEPS, MAX_WAITING, State, first_state

EARLIER_TAB = "0" * 32  # before version 4, a record was of one tab
_PAGE_TITLES = {"chromaticity": "Chromaticity", "kmeans": "k-means", "measure": "Measure"}


def to_record(state: State) -> dict[str, Any]:
    """The state, and what the browser needs to know of it without reading it."""
    work, files = state.work, sorted(state.file_ids())
    pages = [*(step.page for step in state.undo[-1:]), work.page, *work.pages]
    shown = [(page, digest) for page in pages for digest in work.pages[page].photos]
    page, cover = next((each for each in shown if each[1] not in samples.by_digest()), shown[0])
    return {
        "state": plain_data.to_document(state, version=migration.VERSION),
        "revision": state.revision,
        "files": files,
        "blank": not (files or state.redo or work.title or library.used_pages(state)),
        "title": work.title or f"{_PAGE_TITLES[page]}: {state.original(cover).label}",
        "origin": state.origin,
        "cover": cover,
    }


def from_record(record: Plain) -> State:
    if not record["state"]:
        state = first_state()
    else:
        with migration.expecting_damage():
            document = plain_data.parse(record["state"])
            if (version := migration.checked_version(document["version"])) < 4:
                return _from_one_tabs_record(document, max(2, min(version + 1, 3)), record["pending"])
            for each in (document, *(download["state"] for download in document["downloads"])):
                migration.up_to_date(each["work"], version)
        state = plain_data.read(State, document)
    return state


def _from_one_tabs_record(old: Plain, work_version: int, pending: list[Plain]) -> State:
    """What Switch back would have restored becomes other works, and downloads are asked for again."""
    files = {digest: {"id": file, "digest": digest} for digest, file in old["files"].items()}
    blank = plain_data.parse(plain_data.to_json(first_state())) | {"files": files}
    replaced = old["replaced"] if isinstance(old["replaced"], list) else [old["replaced"]]
    others = []
    for earlier in filter(None, replaced):
        work = deepcopy(old["work"])
        work["marks"] |= earlier["marks"]
        work["names"] |= earlier["names"]
        for name, page in earlier["pages"].items():
            work["pages"][name] |= {key: page[key] for key in page.keys() - {"notes", "texts", "pins"}}
        state = blank | {
            "work": migration.up_to_date(work, work_version),
            "origin": "before a file was opened",
        }
        heading = {
            "id": secrets.token_hex(16),
            "page": work["page"],
            "what": "another_work",
            "tab": EARLIER_TAB,
        }
        others.append(heading | {"options": {"show": False}, "state": state})
    strokes = {digest: marks["strokes"] for digest, marks in old["work"]["marks"].items()}
    work, view = migration.up_to_date(old["work"], work_version), old["view"]
    for digest, marks in work["marks"].items():
        if len(ends := view.pop(f"line {digest}", ())) == 4 and not marks["scale"]:
            marks["scale"] = migration.scale_4(None, [ends[:2], ends[2:]])
    references = {}
    for digest, file in old["references"].items():
        roles = {name.split(" ", 2)[2]: role for name, role in view.items() if f"role {file['id']} " in name}
        references[digest] = file | {"roles": roles}
    redo = list(_steps(old, strokes, "redo"))[-MAX_STEPS // 2 :]
    tab = {"applied": old["actions"], "view": view, "redraws": 0, "told": "", "go_to": ""}
    new = blank | {name: old[name] for name in ("batch", "batch_references", "notices")}
    new |= {"work": work, "references": references, "downloads": others, "tabs": {EARLIER_TAB: tab}}
    new |= {"undo": list(_steps(old, strokes, "undo"))[len(redo) - MAX_STEPS :], "redo": redo}
    new["arrivals"] = [each | {"tab": EARLIER_TAB, "crop": None} for each in old["arrivals"]]
    delivered = {each.get("id") for each in pending if each["do"] == "delivered"}
    asked = [each | {"do": "download"} for each in old["downloads"] if each["id"] not in delivered]
    actions = [*(each for each in pending if each["number"] > old["actions"]), *asked[: MAX_WAITING // 2]]
    state = plain_data.read(State, new)
    shown = state.work.pages["measure"].photo
    state = library.with_teaching_settled(
        state, shown if shown in samples.by_digest() else view.get("batch teacher", "")
    )
    for each in actions:
        for action in _on_measure(_action(each, state)):
            number = state.tabs[EARLIER_TAB].applied + 1
            state = dispatch.apply(state, [action | {"tab": EARLIER_TAB, "number": number}])
    return state


def _steps(old: Plain, strokes: dict[str, list[Plain]], way: str) -> Iterator[Plain]:
    """Each photo had a history of its patches, and the skin finder one more. They are joined end to end."""
    pages = old["work"]["pages"]

    def step(page: str, digest: str, span: list[int] | None, **values: object) -> Plain:
        changes = [
            {"path": ["work", "marks", digest, n], "span": span, "value": v} for n, v in values.items()
        ]
        where = {"page": page, "shown": pages[page]["shown"], "view": {}, "arrival": ""}
        what = f"a change on {old['work']['names'].get(digest, 'a sample')}"
        return where | {"what": what, "k": pages["kmeans"]["settings"]["k"], "changes": changes}

    for key, history in old["histories"].items():
        page, digest = key.split()
        steps, then = [], strokes.get(digest, [])
        for each in history[way][::-1] if digest in strokes else ():
            if page == "measure":
                then = then[: each["start"]] + each["patches"] + then[each["stop"] :]
                steps.append(step(page, digest, None, **migration.strokes_4(then, pages[page]["settings"])))
            else:
                steps.append(step(page, digest, [each["start"], each["stop"]], patches=each["patches"]))
        yield from steps[::-1]
    for digest, marks in old["work"]["marks"].items():
        made = len(marks["corrections"])
        if way == "undo":
            yield from (step("kmeans", digest, [n, n + 1], corrections=[]) for n in range(made))
        else:
            undone = list(enumerate(old.get("undone", {}).get(digest, ()), made))
            yield from (step("kmeans", digest, [n, n], corrections=[each]) for n, each in undone[::-1])


def _action(old: Plain, state: State) -> Plain:
    """One that the server had not confirmed when it was upgraded."""
    do, page, name, value = old["do"], old.get("page", "measure"), old.get("name"), old.get("value")
    options = old.get("options", {})
    if do in ("undo_correction", "redo_correction"):
        return old | {"do": do[:4]}
    if do == "switch_back":
        return {"do": "dismiss", "text": ""}
    if do == "choose_skin":
        clustering = state.work.pages["kmeans"].settings.clustering(old["k"])
        return old | {"clustering": vars(clustering) | {"space": old["space"]}}
    if (do, name) == ("set_mark", "log10_threshold"):
        patches = [vars(patch) for patch in state.marks(old["photo"]).patches]
        contour = None if value is None else {"log10_density": value, "patches": patches}
        return old | {"name": "tolerance", "value": contour}
    if do == "choose_method" or (do, name) == ("set_setting", "method"):
        return old | {"value": migration.method_id_4(page, old["value"])}
    if do == "pin":
        return old | {"kind": migration.method_id_4(page, old["kind"])}
    if do == "draw" and [shape["type"] for shape in old["added"]] == ["Line"]:
        return old | {"do": "lay_line", "shape": old["added"][0]}
    if old.get("what") == "crop":
        return old | options | {"do": "crop", "photo": options["digest"]}
    if "method" in options:
        return old | {"options": options | {"method": migration.method_id_4(page, options["method"])}}
    return old


def _on_measure(old: Plain) -> Iterator[Plain]:
    """A ruler, a region and a smallest size were their photo's own, and no gesture told its photo's size."""
    do, own = old["do"], {"do": "give_own", "photo": old.get("photo"), "size": [1, 1], "value": True}
    if do in ("lay_line", "set_length", "set_dpi", "set_unit"):
        yield own | {"name": "scale"}
    if any(shape["stroke"] == fabric.paint((False, "region"), 1) for shape in old.get("added", ())):
        yield own | {"name": "region"}
    if do == "set_dpi":
        yield old | {"do": "set_scale_kind", "value": "dpi"}
    if do in ("set_length", "set_dpi"):
        yield old | {"do": "set_amount"}
    elif (do, old.get("name")) == ("set_mark", "min_area"):
        yield from (own | {"name": "min_area"}, old | {"do": "set_min_area", "value": old["value"] or 0})
    else:
        yield old | {"size": [1, 1]}
