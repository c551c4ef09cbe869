"""Kinds of file that Pillow cannot write."""

import io
import struct
import zlib

import numpy as np
import tifffile

# Red, green and blue chromaticities (ITU-T H.273; Adobe RGB (1998) specification), all with a D65 white,
# and the parameters of an ICC parametric tone curve of type 3.
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
NAMED_SPACES = {
    "Display P3": ((0.680, 0.320, 0.265, 0.690, 0.150, 0.060), _SRGB_CURVE),
    "Rec. 2020": ((0.708, 0.292, 0.170, 0.797, 0.131, 0.046), _SRGB_CURVE),
    "Adobe RGB": ((0.640, 0.330, 0.210, 0.710, 0.150, 0.060), (563 / 256, 1, 0, 0, 0)),
}
_D65, _D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def icc_profile(name, cicp=b""):
    """A minimal ICC profile of a named space."""
    primaries, curve = NAMED_SPACES[name]
    x, y = np.reshape(primaries, (3, 2)).T
    to_xyz = np.array([x, y, 1 - x - y])
    to_xyz *= np.linalg.solve(to_xyz, _D65)
    adapted = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ _D65)) @ _BRADFORD @ to_xyz)

    def fixed(values):
        return np.rint(np.array(values) * 65536).astype(">i4").tobytes()

    text = name.encode("utf-16-be").ljust(24, b"\0")
    tags = {b"desc": struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 2 * len(name), 28) + text}
    tags[b"wtpt"] = b"XYZ \0\0\0\0" + fixed(_D50)
    for channel, column in zip((b"r", b"g", b"b"), adapted.T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(column)
        tags[channel + b"TRC"] = b"para\0\0\0\0\0\3\0\0" + fixed(curve)
    if cicp:
        tags[b"cicp"] = b"cicp\0\0\0\0" + cicp
    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for signature, body in tags.items():
        table += struct.pack(">4sII", signature, end, len(body))
        end += len(body)
    header = struct.pack(">I4xI12s12x4s28x", end, 0x04300000, b"mntrRGB XYZ ", b"acsp") + fixed(_D50)
    return header.ljust(128, b"\0") + table + b"".join(tags.values())


def png(width, height, depth, color_type, rows, key=b"", **extra):
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0))]
    chunks += [(name.encode(), body) for name, body in extra.items()] + [(b"tRNS", key)] * bool(key)
    chunks += [(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks
    )


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()
