"""Two photos of a hand on the left; their skin masks and probability maps on the right."""

import streamlit as st

from seglab import frame, probe, widgets
from seglab.clustering import inside, results, sidebar
from seglab.clustering.exercise import exercise
from seglab.picker import choose_photo
from seglab.session import visitor
from seglab.tabs.hand_in import lent_colors_notice
from seglab.tabs.shared import shared_tabs
from seglab.tabs.what_if import what_if

frame.begin("Repetitive k-means")
desk = visitor().kmeans
photo_side, result_side = st.columns([28, 72], gap="medium")

with photo_side:
    sidebar.photos_and_settings(desk)
    choose_photo(desk)
    probe.clickable_photo(desk, tallest=48, always_marked=False)
    with widgets.explained():
        sidebar.one_pixel(desk)


def what_makes_it_easy() -> None:
    what_if(exercise(desk))
    st.html(inside.ease_tables(desk))


with result_side:
    lent_colors_notice(desk)
    widgets.tabs(
        desk,
        {
            "Skin and maps": lambda: results.skin_and_maps(desk),
            "Compare": lambda: results.compare(desk),
            "Best mask": lambda: results.best_mask(desk),
            "One run": lambda: inside.one_run(desk),
            "Solutions": lambda: inside.solutions(desk),
            "What if": what_makes_it_easy,
            "Cost": lambda: inside.cost(desk),
            **shared_tabs(exercise(desk)),
        },
    )
