"""The icons, as lines on a grid of 24 by 24. Streamlit's icon font would add 375 kB to a first visit."""

from urllib.parse import quote

_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
_TRAY = "M4 16v4h16v-4"
PATHS = {
    "add": "M12 5v14M5 12h14",
    "brush": "M20 4l-9 9M10 14c-4-1-3 5-7 6c6 1 9-2 7-6",
    "camera": "M3 7h4l2-3h6l2 3h4v13H3zM8.5 13a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "circle": _RING,
    "close": "M6 6l12 12M18 6L6 18",
    "count": f"{_RING}M12 8v8M8 12h8",
    "crop": "M7 2v15h15M2 7h15v15",
    "delete": "M4 6h16M9 6V3h6v3M6 6l1 15h10l1-15M10 10v7M14 10v7",
    "down": "M12 4v16M5 13l7 7l7-7",
    "download": f"{_TRAY}M12 4v11M7 10l5 5l5-5",
    "edit": "M4 20v-4L16 4l4 4L8 20zM13 7l4 4",
    "folder": "M3 5h7l2 3h9v11H3z",
    "hand": "M8 13V5M12 11V3M16 11V4M20 8v7c0 8-10 8-13 3l-4-6l5 2",
    "help": f"{_RING}M9.5 9.5c0-3.5 5-3.5 5 0c0 2-2.5 2-2.5 4M12 17v.1",
    "join": "M10 7H7a5 5 0 0 0 0 10h3M14 7h3a5 5 0 0 1 0 10h-3M8 12h8",
    "move": "M12 2v20M2 12h20M9 5l3-3l3 3M9 19l3 3l3-3M5 9l-3 3l3 3M19 9l3 3l-3 3",
    "pin": "M8 3h8M9 3v8l-3 4h12l-3-4V3M12 15v7",
    "rectangle": "M3 5h18v14H3z",
    "redo": "M15 4l5 5l-5 5M20 9H9a5 5 0 0 0 0 10h7",
    "region": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "restart": "M4 4v5h5M4.5 9A8 8 0 1 1 4.5 15",
    "ruler": "M2 7h20v10H2zM7 7v4M12 7v4M17 7v4",
    "split": "M12 2v20M8 7a5 5 0 1 0 0 10M16 7a5 5 0 1 1 0 10",
    "tune": "M3 6h18M3 12h18M3 18h18M16 3.5v5M8 9.5v5M13 15.5v5",
    "undo": "M9 4L4 9l5 5M4 9h11a5 5 0 0 1 0 10H8",
    "up": "M12 20V4M5 11l7-7l7 7",
    "upload": f"{_TRAY}M12 15V4M7 9l5-5l5 5",
    "video": "M3 6h13v12H3zM16 12l5-4v8z",
}
_SVG = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'><path d='{}' fill='none' stroke='black' "
    "stroke-width='2' stroke-linecap='round' stroke-linejoin='round'/></svg>"
)
STYLE = "".join(
    f'[data-icon="{name}"]{{--icon:url("data:image/svg+xml,{quote(_SVG.format(path), safe=" =:/'")}")}}'
    for name, path in PATHS.items()
)
