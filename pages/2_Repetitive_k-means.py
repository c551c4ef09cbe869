"""A hand's skin mask on the left; the probability maps that it is made from on the right."""

from functools import partial

from seglab import frame
from seglab.exercise.hand_in import hand_in
from seglab.kmeans import experiments, how_it_works, report, skin
from seglab.ui import layout

with frame.page("Repetitive k-means", "kmeans") as session:
    tabs: layout.Views = {
        "Result": skin.result,
        "How it works": how_it_works.how_it_works,
        "Experiments": experiments.experiments,
        "Hand in": partial(hand_in, report.EXERCISE),
    }
    layout.tabs(session, tabs, skin.HINT)
