import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps


def read_photo(path: str, to_srgb: bool) -> tuple[np.ndarray, np.ndarray]:
    """The upright RGB pixels (h, w, 3), and which of them are not transparent."""
    image = ImageOps.exif_transpose(Image.open(path))
    visible, colors = np.asarray(image.convert("RGBA"))[..., 3] > 0, image.convert("RGB")
    if to_srgb:  # the photo has a color profile of its own, as many phones' photos do
        profile = io.BytesIO(image.info["icc_profile"])
        ImageCms.profileToProfile(colors, profile, ImageCms.createProfile("sRGB"), inPlace=True)
    return np.asarray(colors), visible


def new_folder(name: str) -> Path:
    """For the results, so that no file is ever overwritten."""
    if (folder := Path(name)).exists() and any(folder.iterdir()):
        raise SystemExit(f"{name} exists already. Move it away, and run this again.")
    folder.mkdir(exist_ok=True)
    return folder


def save_picture(path: Path, values: np.ndarray, visible: np.ndarray) -> None:
    """One value for each visible pixel, from 0 for black to 1 for white."""
    gray = np.zeros(visible.shape, np.uint8)
    gray[visible] = np.rint(values * 255.0)
    Image.fromarray(gray).save(path, compress_level=1)
    print(f"Wrote {path}")
