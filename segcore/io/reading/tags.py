"""Color spaces that a file names by tags, with no ICC profile, and their conversion to sRGB."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segcore.spaces import from_linear, to_linear

Chromaticities = tuple[float, ...]  # x and y of white, red, green and blue

_D65, _C = (0.3127, 0.3290), (0.310, 0.316)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_SMPTE_C = (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)
SRGB = (*_D65, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060)
# ITU-T H.273, tables 2 and 3. Browsers show the curves of video cameras as sRGB's, and so do we.
_PRIMARIES = {
    4: ("NTSC", (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08)),
    5: ("Rec. 601", (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06)),
    6: ("Rec. 601", _SMPTE_C),
    7: ("SMPTE 240", _SMPTE_C),
    8: ("Film", (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049)),
    9: ("Rec. 2020", (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046)),
    11: ("DCI-P3", (0.314, 0.351, *_P3)),
    12: ("Display P3", (*_D65, *_P3)),
    22: ("EBU 3213", (*_D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077)),
}
_CURVES: dict[int, str | float] = {4: 2.2, 5: 2.8, 8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
REFERENCE_WHITE = 203  # cd/m², by ITU-R BT.2408
KNEE = 0.7  # of white: darker colors of an HDR photo stay as they are


@dataclass(frozen=True)
class Space:
    name: str
    chromaticities: Chromaticities = SRGB
    curve: str | float = "sRGB"  # or "PQ", "HLG" or a gamma
    narrow: bool = False  # black is 16 and white is 235

    @property
    def is_hdr(self) -> bool:
        return self.curve in ("PQ", "HLG")

    @property
    def note(self) -> str:
        if self.is_hdr:
            return f"Converted from HDR ({self.name}, {self.curve}) to sRGB, with any highlights dimmed."
        return f"Converted from {self.name} to sRGB."

    def converter(self, top: int, brightest: float) -> Callable[[np.ndarray], np.ndarray]:
        """From (..., 3) whole numbers up to `top`, of which the photo's highest is given, to uint8 sRGB."""
        signal = np.arange(top + 1) / top
        light = self._light(((signal * 255 - 16) / 219).clip(0, 1) if self.narrow else signal).astype(
            np.float32
        )
        matrix = np.linalg.solve(to_xyz(SRGB), to_xyz(self.chromaticities)).T.astype(np.float32)
        peak = float(light[int(brightest)]) ** (1.2 if self.curve == "HLG" else 1)
        levels = np.rint(from_linear(np.arange(2**16) / 65535)).astype(np.uint8)

        def convert(values: np.ndarray) -> np.ndarray:
            rgb = light[values]
            if self.curve == "HLG":  # BT.2100's system gamma of 1.2 acts on luminance alone
                rgb *= (rgb @ np.array([0.2627, 0.6780, 0.0593], np.float32))[..., None] ** 0.2
            rgb = rgb @ matrix
            if self.is_hdr and peak > 1:
                rgb *= _dimming(np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), rgb[..., 2]), peak)[
                    ..., None
                ]
            return levels[(rgb.clip(0, 1) * 65535 + 0.5).astype(np.uint16)]

        return convert

    def _light(self, signal: np.ndarray) -> np.ndarray:
        """1 is white. The PQ and HLG formulas are those of ITU-R BT.2100."""
        if self.curve == "PQ":
            root = signal ** (32 / 2523)
            ratio = (root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)
            return ratio ** (8192 / 1305) * 10_000 / REFERENCE_WHITE
        if self.curve == "HLG":
            scene = np.where(
                signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            )
            return scene * (1000 / REFERENCE_WHITE) ** (1 / 1.2)
        return to_linear(signal * 255) if isinstance(self.curve, str) else signal**self.curve


def _dimming(brightest: np.ndarray, peak: float) -> np.ndarray:
    """One factor for all three channels: Reinhard's curve, from the knee up to the photo's peak."""
    over, most = (brightest - KNEE).clip(0) / (1 - KNEE), (peak - KNEE) / (1 - KNEE)
    dimmed = np.minimum(over * (1 + over / most**2) / (1 + over), 1)
    return (KNEE + (1 - KNEE) * dimmed) / np.maximum(brightest, KNEE)


def to_xyz(chromaticities: Chromaticities, white: tuple[float, float] = _D65) -> np.ndarray:
    """From linear RGB to XYZ, adapted to another white by Bradford's method."""
    x, y = np.reshape((*white, *chromaticities), (5, 2)).T
    columns = np.array([x, y, 1 - x - y])
    new, own = (columns[:, :2] / y[:2]).T
    matrix = columns[:, 2:] * np.linalg.solve(columns[:, 2:], own)
    return np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ new / (_BRADFORD @ own)) @ _BRADFORD @ matrix)


ADOBE_RGB = Space("Adobe RGB", (*_D65, 0.640, 0.330, 0.210, 0.710, 0.150, 0.060), 563 / 256)


def from_codes(primaries: int, transfer: int, full_range: bool = True) -> Space | None:
    """By the code points of H.273, which HEIC, AVIF and PNG share. None is sRGB."""
    name, chromaticities = _PRIMARIES.get(primaries, ("Rec. 709", SRGB))
    curve = _CURVES.get(transfer, "sRGB")
    name += f" with gamma {curve:g}" if isinstance(curve, float) else ""
    return (
        None
        if (chromaticities, curve, full_range) == (SRGB, "sRGB", True)
        else Space(name, chromaticities, curve, not full_range)
    )


def from_gamma(gamma: float | None, chromaticities: Chromaticities | None) -> Space | None:
    """By PNG's older chunks. Many programs write sRGB that way, with a gamma of 1 / 2.2."""
    curve = 1 / gamma if gamma and 0.1 < gamma < 10 and abs(1 / gamma - 2.2) > 0.1 else "sRGB"
    given = np.array(chromaticities if chromaticities and len(chromaticities) == 8 else SRGB)
    is_usable = 0 < given[1] < 1 and abs(np.linalg.det(np.c_[given[2:].reshape(3, 2), np.ones(3)])) > 0.01
    own = tuple(given) if is_usable and abs(given - SRGB).max() > 0.005 else SRGB
    if (own, curve) == (SRGB, "sRGB"):
        return None
    return Space(f"gamma {curve:.2g}" if own is SRGB else "the file's own primaries", own, curve)


def resolve(profile: bytes | None, tagged: Space | None) -> bytes | Space | None:
    """A profile wins over tags, but can only approximate HDR, for which it may hold codes of its own."""
    if profile and (entry := profile.find(b"cicp", 132, 132 + 12 * int.from_bytes(profile[128:132]))) > 0:
        start = int.from_bytes(profile[entry + 4 : entry + 8]) + 8
        tagged = from_codes(*struct.unpack("BB", profile[start : start + 2].ljust(2))) or tagged
    return tagged if not profile or (tagged and tagged.is_hdr) else profile
