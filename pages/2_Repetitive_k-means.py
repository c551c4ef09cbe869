"""Two photos of a hand on the left; their skin masks and probability maps on the right."""

import streamlit as st

from seglab import frame
from seglab.exercise.tabs import SHARED_TABS
from seglab.kmeans import inside, sidebar, skin
from seglab.ui import layout, picker

with frame.page("Repetitive k-means", "kmeans") as session:
    photo_side, result_side = st.columns([28, 72], gap="medium")
    with photo_side:
        sidebar.photos_and_settings(session)
        picker.choose_photo(session)
        with layout.explained():
            picker.reading_notes(session)
            picker.clickable_photo(session, tallest=48, always_marked=False)
            sidebar.one_pixel(session)
    with result_side:
        own_tabs = {
            "Skin and maps": skin.skin_and_maps,
            "Compare": skin.compare,
            "Best mask": skin.best_mask,
            "One run": inside.one_run,
            "Solutions": inside.solutions,
            "What if": inside.what_makes_it_easy,
            "Cost": inside.cost,
        }
        layout.tabs(session, own_tabs | SHARED_TABS)
