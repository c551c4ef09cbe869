"""The home page."""

import streamlit as st

from seglab import frame
from seglab.ui.assets import PAGES

message, places = frame.header("Color Segmentation Lab")

CARDS = {  # the title, the picture's description, what the page does, and its link
    "chromaticity": (
        "Chromaticity",
        "A patch on an orange suit, its density map, and the suit selected",
        "Draw a patch on the object. A Gaussian and a histogram of its colors each find the rest.",
        "Segment by chromaticity",
    ),
    "kmeans": (
        "Repetitive k-means",
        "A hand, one of its probability maps, and its skin selected",
        "Cluster the colors 100 times. The runs vote on every pixel, giving heat maps and a skin mask.",
        "Find skin with k-means",
    ),
    "measure": (
        "Measure",
        "A coffee leaf with its lesions marked",
        "Teach a few classes. Get a percentage, an area or a count, for one photo or a thousand.",
        "Measure areas and counts",
    ),
}

with st.container(key="home"):
    st.title("Color Segmentation Lab", anchor=False)
    st.write("Find an object by its color, exactly as two class exercises define it, on your own photos.")
    for column, (page, (title, alt, about, link)) in zip(
        st.columns(3, gap="large"), CARDS.items(), strict=True
    ):
        with column:
            st.subheader(title, anchor=False)
            frame.picture(f"home_{page}.jpg", alt)
            st.write(about)
            st.page_link(PAGES[page], label=f"**{link} →**")
    frame.list_lessons(message, places)
