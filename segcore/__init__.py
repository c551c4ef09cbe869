"""Color segmentation: arrays in, arrays out. docs/api.md describes every name here."""

from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram, fit_gaussian, fit_histogram, rg
from segcore.classes.labelling import Classes
from segcore.classes.teaching import fit_classes
from segcore.colors import ColorTable
from segcore.io.export import cutout_png, labels_png, maps_npz, mask_png, safe_stem, table_csv
from segcore.io.reading import file_digest, memory_to_read, read_photo
from segcore.kmeans.runs import Clusters, Runs, cluster_colors, repetitive_kmeans
from segcore.kmeans.solutions import Solutions, Verdict
from segcore.measuring.experiments import Cost, Separation, alter, cost, separation
from segcore.measuring.labels import Label, Labels, find_labels, reference_mask
from segcore.measuring.regions import Regions, Ruler, measure_regions
from segcore.measuring.scoring import Score, score_mask
from segcore.measuring.settings import MeasureSettings
from segcore.model import Model
from segcore.networks import cut_out, find_skin
from segcore.objects.splitting import split_objects
from segcore.patches import Patch, rasterize
from segcore.photo import Photo
from segcore.work.batch import measure_files
from segcore.work.document import Page, Work
from segcore.work.file import open_work, save_work
from segcore.work.marks import Marks
from segcore.work.settings import ChromaticitySettings, KMeansSettings
from segcore.work.tables import Row

__all__ = [
    "ChromaticitySettings",
    "Classes",
    "Clusters",
    "ColorTable",
    "Cost",
    "Gaussian",
    "Histogram",
    "InputError",
    "KMeansSettings",
    "Label",
    "Labels",
    "Marks",
    "MeasureSettings",
    "Model",
    "Page",
    "Patch",
    "Photo",
    "Regions",
    "Row",
    "Ruler",
    "Runs",
    "Score",
    "Separation",
    "Solutions",
    "Verdict",
    "Work",
    "alter",
    "cluster_colors",
    "cost",
    "cut_out",
    "cutout_png",
    "file_digest",
    "find_labels",
    "find_skin",
    "fit_classes",
    "fit_gaussian",
    "fit_histogram",
    "labels_png",
    "maps_npz",
    "mask_png",
    "measure_files",
    "measure_regions",
    "memory_to_read",
    "open_work",
    "rasterize",
    "read_photo",
    "reference_mask",
    "repetitive_kmeans",
    "rg",
    "safe_stem",
    "save_work",
    "score_mask",
    "separation",
    "split_objects",
    "table_csv",
]
