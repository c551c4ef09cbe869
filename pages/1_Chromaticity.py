"""Draw patches on the left; see what their chromaticity selects on the right."""

from functools import partial

from seglab import frame
from seglab.chromaticity import how_it_works, report, results
from seglab.exercise.hand_in import hand_in
from seglab.ui import layout

with frame.page("Chromaticity", "chromaticity") as session:
    tabs: layout.Views = {
        "Result": results.result,
        "How it works": how_it_works.how_it_works,
        "Experiments": results.experiments,
        "Hand in": partial(hand_in, report.EXERCISE),
    }
    layout.tabs(session, tabs, results.HINT)
