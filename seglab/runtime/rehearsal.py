"""On a small host, the compiler's process does not fit beside a large photo, so it goes first.

This script runs in a process of its own, since what it loads would take 45 MB of the server for good.
"""

from functools import partial
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "state" / "samples" / "hand_gray.jpg"


def _rehearse() -> None:
    """Use each kernel that works on full-size pixels once."""
    import numpy as np

    import segcore
    from segcore.colors import recolor
    from segcore.measuring.measurement import measure
    from segcore.objects.sizes import color_sums
    from segcore.runlengths import RunLengths

    photo = segcore.read_photo(SAMPLE)
    recolor(photo.rgb.copy(), np.flip)
    stroke = segcore.Patch("brush", points=((90, 110), (110, 120)), width=20)
    inside = segcore.rasterize([stroke], photo.shape)
    segcore.cut_out(photo, inside)
    model = segcore.fit_classes([(photo, inside.astype(int))])
    labels, count = RunLengths.of(model.labels(photo)), segcore.MeasureSettings(answer="count", measured=(1,))
    measure(labels, None, count, (), model.specimens, partial(color_sums, photo))
    segcore.alter(photo, resolution=0.1)


if __name__ == "__main__":
    _rehearse()
