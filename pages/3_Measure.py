"""Measure, score or batch a mask from either exercise page."""

import streamlit as st

from seglab import frame
from seglab.measure import batch, regions, score
from seglab.ui import controls, layout, methods, picker

with frame.page("Measure", "measure") as session:
    left, right = st.columns([62, 38])
    with left:
        layout.panel(
            "which", controls.row("The mask of", methods.choose_page(session), methods.choose_method(session))
        )
    with right:
        picker.choose_photo(session)
    tabs = {"Regions": regions.measure, "Score": score.score, "Batch": batch.batch}
    layout.tabs(session, "measure", tabs, "Make the mask on its own page, and measure it here.")
