"""Draw patches on the left; see what their chromaticity selects on the right."""

import streamlit as st

from seglab import frame
from seglab.chromaticity import inside, results
from seglab.exercise.tabs import SHARED_TABS
from seglab.exercise.what_if import what_if
from seglab.ui import canvas, layout, picker

with frame.page("Chromaticity", "chromaticity") as session:
    photo_side, result_side = st.columns([35, 65], gap="medium")
    with photo_side:
        picker.choose_photo(session)
        with layout.explained():
            picker.reading_notes(session)
            canvas.draw_patches(session)
    with result_side:
        own_tabs = {
            "Results": results.results,
            "Best mask": results.best_mask,
            "Ladder": inside.ladder,
            "rg triangle": inside.colors,
            "One pixel": inside.one_pixel,
            "What if": what_if,
        }
        layout.tabs(session, own_tabs | SHARED_TABS)
