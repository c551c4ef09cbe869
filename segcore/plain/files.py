import io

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


def save_mask(mask: np.ndarray, path: str) -> None:
    try:
        with open(path, "xb") as file:  # "x" never overwrites
            Image.fromarray(mask * np.uint8(255)).save(file, "PNG")
    except FileExistsError:
        raise SystemExit(f"{path} exists already. Move it away, and run this again.") from None
    print(f"Wrote {path}")
