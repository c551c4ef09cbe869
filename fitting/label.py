"""Model-made masks for a folder of photos: `python fitting/label.py faces|hands|objects FOLDER`.

It reads FOLDER/images and writes FOLDER/masks. Look at them, and delete the wrong ones with their photos.
It needs an environment of its own, since MediaPipe's protobuf is too old for Streamlit:
`pip install torch transformers mediapipe==0.10.14`.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw
from scipy import ndimage, spatial
from transformers import Sam2Model

TILE = 512  # SAM takes 1,024 pixels, so four photos share one pass
UNDECIDED = 128
# Points of MediaPipe's face mesh.
CHEEKS_AND_NOSE, BROW, CHIN = [50, 280, 5, 9], 10, 152
EYES = [33, 160, 158, 133, 153, 144], [362, 385, 387, 263, 373, 380]
TEETH, LIPS = [78, 81, 13, 311, 308, 402, 14, 178], [61, 39, 0, 269, 291, 405, 17, 181]
EYEBROWS = [70, 105, 107, 55, 52, 46], [300, 334, 336, 285, 282, 276]
WRIST_AND_KNUCKLES = [0, 2, 5, 9]  # of its hand model


class Prompter:
    """Asks SAM about one of four photos. Points are (x, y) within its tile."""

    def __init__(self, model: Any, tiles: list[np.ndarray]) -> None:
        sheet = np.block([[[tiles[(2 * row + column) % len(tiles)]] for column in (0, 1)] for row in (0, 1)])
        pixels = (torch.tensor(sheet).permute(2, 0, 1)[None] / 255 - 0.45) / 0.226
        self._model, self._embedding = model, model.get_image_embeddings(pixels)

    def masks(self, tile: int, points: np.ndarray, labels: list[int]) -> list[tuple[np.ndarray, float]]:
        """Three guesses, with SAM's trust in each. Labels are 1 on it, 0 off it, and 2 and 3 for a box."""
        left, top = TILE * (tile % 2), TILE * (tile // 2)
        found = self._model(
            image_embeddings=self._embedding,
            input_points=torch.tensor(points + np.array([left, top])).float()[None, None],
            input_labels=torch.tensor(labels)[None, None],
        )
        logits = torch.nn.functional.interpolate(found.pred_masks[0].float(), 2 * TILE, mode="bilinear")
        masks = logits[0, :, top : top + TILE, left : left + TILE].numpy() > 0
        return list(zip(masks, found.iou_scores[0, 0].tolist(), strict=True))


def main_object(sam: Prompter, tile: int, _: np.ndarray) -> np.ndarray:
    """The largest sure thing near the middle that keeps clear of most of the frame."""
    spots = [(0.5, 0.5), (0.4, 0.6), (0.6, 0.4), (0.6, 0.62), (0.38, 0.42)]
    guesses = [guess for spot in spots for guess in sam.masks(tile, TILE * np.array([spot]), [1])]
    guesses += sam.masks(tile, TILE * np.array([(0.05, 0.05), (0.95, 0.95)]), [2, 3])

    def worth(guess: tuple[np.ndarray, float]) -> float:
        mask, trust = guess
        framed = np.concatenate([mask[8], mask[-8], mask[:, 8], mask[:, -8]]).mean()
        return float(mask.mean() ** 0.3 * trust**2 * max(0, 1 - 3 * framed))

    return max(guesses, key=worth)[0] * np.uint8(255)


def _inside(points: np.ndarray) -> np.ndarray:
    image = Image.new("1", (TILE, TILE))
    ImageDraw.Draw(image).polygon(points[spatial.ConvexHull(points).vertices].ravel().tolist(), 1)
    return np.asarray(image)


def with_doubt(rgb: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """SAM often misses a neck, an arm or a shoulder, so smooth parts in the skin's color are undecided."""
    logs = ndimage.gaussian_filter(np.log(rgb + 20.0), 2, axes=(0, 1))
    offsets = logs - logs[skin].mean(axis=0)
    sigmas = np.einsum(
        "yxi,ij,yxj->yx", offsets, np.linalg.inv(np.cov(logs[skin].T) + 1e-4 * np.eye(3)), offsets
    )
    below = np.arange(len(skin))[:, None] > np.flatnonzero(skin.any(axis=1)).mean()
    alike = ndimage.binary_opening((sigmas < 9) & below, iterations=max(1, len(skin) // 80))
    return np.select([skin, ndimage.binary_dilation(alike, iterations=2)], [255, UNDECIDED]).astype(np.uint8)


def portrait_skin(sam: Prompter, tile: int, rgb: np.ndarray) -> np.ndarray:
    """The face and the neck. Eyes and teeth are no skin, and lips and eyebrows are undecided."""
    import mediapipe

    with mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True) as mesh:
        faces = mesh.process(rgb).multi_face_landmarks
    if not faces:
        return np.zeros((TILE, TILE), np.uint8)
    points = TILE * np.array([(point.x, point.y) for point in faces[0].landmark])
    oval, down = _inside(points), points[CHIN] - points[BROW]
    guesses = sam.masks(tile, np.vstack([points[CHEEKS_AND_NOSE], points[BROW] - 0.27 * down]), [1] * 4 + [0])
    skin = max(guesses, key=lambda guess: (guess[0] & oval).sum() / (guess[0] | oval).sum())[0]
    hues = (rgb + 10.0) / (rgb + 10.0).sum(axis=2, keepdims=True)
    alike = np.linalg.norm(hues - np.median(hues[skin & oval], axis=0), axis=2) < 0.06
    face = skin
    for across, below in ((0, 0.08), (-0.15, 0.1), (0.15, 0.1), (0, 0.28)):
        x, y = (points[CHIN] + below * down + across * down[::-1] * [1, -1]).clip(0, TILE - 1).astype(int)
        if alike[y, x] and not skin[y, x]:
            guesses = [(mask & ~face, trust) for mask, trust in sam.masks(tile, np.array([[x, y]]), [1])]
            necks = [
                neck
                for neck, trust in guesses
                if trust > 0.3 and 0 < neck.sum() < 1.2 * face.sum() and alike[neck].mean() > 0.7
            ]
            skin = skin | max(necks, key=np.sum, default=skin)
    skin = ndimage.binary_fill_holes(ndimage.gaussian_filter(skin * 1.0, 3) > 0.45)
    mask = with_doubt(rgb, skin)
    for parts, value in (((LIPS, *EYEBROWS), UNDECIDED), ((TEETH, *EYES), 0)):
        for part in parts:
            mask[_inside(points[part]) & (mask > 0)] = value
    return mask


def hand_skin(sam: Prompter, tile: int, rgb: np.ndarray) -> np.ndarray:
    """Each hand, with as much of its arm as SAM is sure of."""
    import mediapipe

    with mediapipe.solutions.hands.Hands(True, 4, min_detection_confidence=0.2) as finder:
        hands = finder.process(rgb).multi_hand_landmarks or []
    mask = np.zeros((TILE, TILE), np.uint8)
    for hand in hands:
        points = TILE * np.array([(point.x, point.y) for point in hand.landmark]).clip(0, 0.99)
        guesses = sam.masks(tile, points[WRIST_AND_KNUCKLES], [1] * len(WRIST_AND_KNUCKLES))
        mask[max(guesses, key=lambda guess: guess[1])[0]] = 255
    return mask


def main() -> None:
    labellers = {"faces": portrait_skin, "hands": hand_skin, "objects": main_object}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=labellers)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    model = Sam2Model.from_pretrained("facebook/sam2.1-hiera-tiny")
    paths = sorted((arguments.folder / "images").iterdir())
    (arguments.folder / "masks").mkdir(exist_ok=True)
    for first in range(0, len(paths), 4):
        photos = [Image.open(path).convert("RGB") for path in paths[first : first + 4]]
        tiles = [np.asarray(photo.resize((TILE, TILE))) for photo in photos]
        with torch.no_grad(), torch.autocast("cpu"):
            sam = Prompter(model, tiles)
            for tile, photo in enumerate(photos):
                mask = Image.fromarray(labellers[arguments.what](sam, tile, tiles[tile]))
                name = f"{paths[first + tile].stem}.png"
                mask.resize(photo.size, Image.Resampling.NEAREST).save(arguments.folder / "masks" / name)


if __name__ == "__main__":
    main()
