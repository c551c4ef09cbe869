"""Compile the kernels, or load them from Numba's cache, before a visitor needs them."""

import gc
import time

import segcore
from seglab.samples import sample

PAUSE_SECONDS = 4  # lets the first page finish before the rest takes its share of the processor


def main_flow() -> None:
    photo = segcore.read_photo(sample("hand_gray").data).sampled(32)
    shapes = [segcore.Patch.box(4, 4, 12, 12), segcore.Patch("brush", points=((3, 3), (9, 9)), width=2)]
    patches = segcore.rasterize(shapes, photo.shape)
    segcore.fit_gaussian(photo, patches).mask(photo)
    segcore.fit_histogram(photo, patches).mask(photo)
    segcore.repetitive_kmeans(photo, 2, runs=1).skin_mask()


def other_tabs() -> None:
    time.sleep(PAUSE_SECONDS)
    photo = segcore.read_photo(sample("hand_second").data)
    segcore.cut_out(photo, segcore.rasterize(sample("hand_second").patches, photo.shape))
    segcore.measure_regions(photo, segcore.find_skin(photo))
    segcore.repetitive_kmeans(segcore.alter(photo, resolution=0.1), 2, runs=1, space="lab")
    gc.collect()
