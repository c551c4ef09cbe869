"""The last tabs of both pages, in their order."""

from collections.abc import Callable
from functools import partial

from seglab.tabs.batch import batch
from seglab.tabs.exercise import Exercise
from seglab.tabs.hand_in import hand_in
from seglab.tabs.measure import measure
from seglab.tabs.score import score


def shared_tabs(exercise: Exercise) -> dict[str, Callable[[], None]]:
    tabs = {"Measure": measure, "Score": score, "Batch": batch, "Hand in": hand_in}
    return {title: partial(draw, exercise) for title, draw in tabs.items()}
