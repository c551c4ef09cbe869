"""Choose a photo: a sample, an upload or the webcam."""

from urllib.parse import urlsplit

import streamlit as st

import segcore
from seglab import widgets
from seglab.photos import Source, View
from seglab.samples import SAMPLES, sample
from seglab.session import Desk, Slot, visitor
from seglab.uploads import uploader


def choose_photo(desk: Desk) -> View:
    """Draw the picker for the desk's shown photo, and return that photo."""
    slot, key = desk.slots[desk.shown], f"{desk.name}-{desk.shown}"
    _read_arrival(desk, slot)
    offers = {source.digest: source for source in [*map(sample, SAMPLES), *visitor().own_photos]}
    titles = _distinct_titles(offers)

    def choose(title: str) -> None:
        desk.show(titles[title])

    def receive(name: str, data: bytes) -> None:
        slot.arrived = name, data

    with st.container(horizontal=True, gap="xsmall", wrap=False, key="picker"):
        current = next(title for title, source in titles.items() if source == slot.source)
        widgets.control(
            st.selectbox,
            "Photo",
            f"photo-{key}",
            current,
            choose,
            options=titles,
            label_visibility="collapsed",
        )
        uploader("Upload a photo", f"upload-{key}", receive, label_visibility="collapsed")
        webcam = st.popover(
            "", icon=":material/photo_camera:", help="Webcam", key=f"cam-{key}", on_change="rerun"
        )
        if webcam.open:
            with webcam:
                _webcam(slot, f"cam-{key}")
    with st.container(key="photo-messages"):
        if slot.problem:
            widgets.say(slot.problem, "error")
        try:
            view = slot.source.view
        except segcore.InputError as error:  # it was read before, so the server is short of memory now
            widgets.say(f"{error} Your work is kept.", "error")
            st.stop()
        if view.notes:
            widgets.say(" ".join(view.notes), "quiet")
    return view


def _read_arrival(desk: Desk, slot: Slot) -> None:
    """The slot changes only once the new file has been read, so a bad one loses nothing."""
    if slot.arrived is None:
        return
    name, data = slot.arrived
    try:
        source = Source.of(name or "webcam.jpg", data, from_webcam=not name)
        source = next((held for held in visitor().own_photos if (held, held.name) == (source, name)), source)
        _ = source.view
        desk.show(source)
        slot.upload = source
    except segcore.InputError as error:
        slot.problem = f"{name}: {error}"
    slot.arrived = None


def _distinct_titles(offers: dict[str, Source]) -> dict[str, Source]:
    titles: dict[str, Source] = {}
    for source in offers.values():
        titles[f"{source.label} ({source.digest[:4]})" if source.label in titles else source.label] = source
    return titles


def _webcam(slot: Slot, popover_key: str) -> None:
    address = urlsplit(st.context.url or "")
    if address.scheme != "https" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        st.caption(
            "Browsers allow the webcam only on localhost or HTTPS. On a phone, Upload offers the camera."
        )
        return

    def receive(_: str, data: bytes) -> None:
        slot.arrived = "", data
        st.session_state[popover_key] = False

    uploader("Take a photo", f"shot-{popover_key}", receive, widget=st.camera_input, width=320)
