"""Apply the current colors or settings to many photos."""

import hashlib
from contextlib import suppress
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

import segcore
from seglab import cache, markup, pictures, status, turns, widgets
from seglab.methods import Rule
from seglab.photos import make_room
from seglab.tabs.exercise import Exercise
from seglab.uploads import uploader

MAX_FILES = 200


def _row(name: str, data: bytes, rule: Rule) -> tuple[segcore.BatchRow, bytes]:
    """A file's result and its picture for the contact sheet. Cached, so an interrupted batch resumes."""
    key = ("batch", hashlib.sha256(data).digest(), rule.key)
    if known := cache.small.get(key):
        return replace(known[0], name=name), known[1]
    with turns.pixel_work.turn():
        with suppress(segcore.InputError):  # the row will give the reason
            make_room(data)
        row = segcore.segment_file(name, data, rule.select)
    if row.thumbnail is None:
        return row, b""  # not cached: the cause may be a passing lack of memory
    photo, mask = row.thumbnail
    result = replace(row, thumbnail=None), pictures.overlay(pictures.jpeg(pictures.flatten(photo)), mask)
    cache.small.put(key, result)
    return result


def _tile(row: segcore.BatchRow, picture: bytes) -> Markup:
    if row.error:
        return markup.notice(f"{row.name}: {row.error}", "error")
    return markup.figure(picture, row.name, f"{row.name} · {markup.percent(row.share)}")


def batch(exercise: Exercise) -> None:
    desk, extras = exercise.desk, exercise.desk.extras
    rules = [rule for method in exercise.all_methods() for rule in method.rules()]
    if not rules:
        raise segcore.InputError("These patches have no color to carry over to other photos.")
    extras.batch_rule = min(extras.batch_rule, len(rules) - 1)
    options = {"options": range(len(rules)), "format_func": lambda index: rules[index].title}
    widgets.bound(
        st.selectbox, "Apply", extras, "batch_rule", key=f"rule-{desk.name}-{len(rules)}", **options
    )

    def receive(name: str, data: bytes) -> None:
        extras.batch.append((name, data))

    uploader("Photos", f"batch-{desk.name}", receive, accept_multiple_files=True)
    if len(extras.batch) > MAX_FILES:
        widgets.say(
            f"A batch takes {MAX_FILES} photos; the last {len(extras.batch) - MAX_FILES} were left out.",
            "error",
        )
        del extras.batch[MAX_FILES:]
    if not extras.batch:
        st.caption("Upload several photos to get a mask and an area for each.")
        return
    buttons = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    buttons.button("Empty the batch", on_click=extras.batch.clear)
    results = []
    for done, (name, data) in enumerate(extras.batch):
        with status.working(f"Photo {done + 1} of {len(extras.batch)}", done / len(extras.batch)):
            results.append(_row(name, data, rules[extras.batch_rule]))
    rows, ruler = [row for row, _ in results], desk.marks_on(desk.source).ruler
    with buttons:
        scale = ruler if extras.batch_has_scale else None
        widgets.download("Masks (ZIP)", "masks.zip", lambda: segcore.batch_zip(rows))
        widgets.download("Table (CSV)", "batch.csv", lambda: segcore.batch_csv(rows, scale))
        about = (
            "Right only if every photo has the same size and distance as the one with the line under Measure."
        )
        widgets.bound(
            st.checkbox, "Real units", extras, "batch_has_scale", disabled=ruler is None, help=about
        )
    st.html(markup.gallery([_tile(*result) for result in results], 5))
    columns = segcore.batch_columns(rows, scale)
    del columns["mask"], columns["error"]  # the contact sheet shows both
    st.html(markup.columns_table(columns))
