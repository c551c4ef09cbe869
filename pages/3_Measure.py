"""Teach classes with a few patches, and get an area, a percentage or a count, for one photo or many."""

from seglab import frame
from seglab.measure import batch, many_photos, objects, teach
from seglab.ui import layout

with frame.page("Measure", "measure") as session:
    tabs = {"Teach": teach.teach, "Objects and scale": objects.objects, batch.TAB: many_photos.many_photos}
    layout.tabs(session, tabs, teach.HINT)
