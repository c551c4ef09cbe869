"""The last tabs of both pages, in their order."""

from seglab.exercise.hand_in import hand_in
from seglab.measure.batch import batch
from seglab.measure.regions import measure
from seglab.measure.score import score

SHARED_TABS = {"Measure": measure, "Score": score, "Batch": batch, "Hand in": hand_in}
