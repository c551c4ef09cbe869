"""Draw patches on the left; see what their chromaticity selects on the right."""

import streamlit as st

from seglab import frame, widgets
from seglab.canvas import draw_patches
from seglab.chroma import inside, results
from seglab.chroma.exercise import exercise
from seglab.picker import choose_photo
from seglab.session import visitor
from seglab.tabs.hand_in import lent_colors_notice
from seglab.tabs.shared import shared_tabs
from seglab.tabs.what_if import what_if

frame.begin("Chromaticity")
desk = visitor().chromaticity
photo_side, result_side = st.columns([35, 65], gap="medium")

with photo_side:
    choose_photo(desk)
    draw_patches(desk)

with result_side:
    lent_colors_notice(desk)
    widgets.tabs(
        desk,
        {
            "Results": lambda: results.results(desk),
            "Best mask": lambda: results.best_mask(desk),
            "Ladder": lambda: inside.ladder(desk),
            "rg triangle": lambda: inside.colors(desk),
            "One pixel": lambda: inside.one_pixel(desk),
            "What if": lambda: what_if(exercise(desk)),
            **shared_tabs(exercise(desk)),
        },
    )
