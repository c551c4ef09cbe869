"""The home page."""

import streamlit as st

from seglab import frame
from seglab.ui.assets import PAGES

message, places = frame.header("Color Segmentation Lab")

st.title("Color Segmentation Lab", anchor=False)
st.write(
    "Pick out an object by its color, or find the skin in a photo of a hand, exactly as two class exercises "
    "define it. Use your own photo, look inside each method, measure what it found, and hand in a report."
)

chromaticity, kmeans, measure = st.columns(3, gap="large")
with chromaticity:
    st.subheader("Chromaticity", anchor=False)
    frame.picture(
        "home_chromaticity.jpg", "A patch on an orange suit, its density map, and the suit selected"
    )
    st.write("Draw a patch on the object. A Gaussian and a histogram of its colors each find the rest.")
    st.page_link(PAGES["chromaticity"], label="**Segment by chromaticity →**")
with kmeans:
    st.subheader("Repetitive k-means", anchor=False)
    frame.picture("home_kmeans.jpg", "A hand, one of its probability maps, and its skin selected")
    st.write("Cluster the colors 100 times. The runs vote on every pixel, giving heat maps and a skin mask.")
    st.page_link(PAGES["kmeans"], label="**Find skin with k-means →**")
with measure:
    st.subheader("Measure", anchor=False)
    frame.picture("home_measure.jpg", "A coffee leaf with its lesions marked")
    st.write("Teach a few classes. Get a percentage, an area or a count, for one photo or a thousand.")
    st.page_link(PAGES["measure"], label="**Measure areas and counts →**")

frame.keep_up(message, places)
