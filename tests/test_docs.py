"""The API page is complete, and its example runs."""

import re
import shutil
from pathlib import Path

import segcore

ROOT = Path(__file__).parents[1]
API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def test_every_public_name_is_documented():
    assert [name for name in segcore.__all__ if not re.search(rf"[`.]{name}\b", API)] == []


def test_the_example_runs(tmp_path, monkeypatch):
    shutil.copy(ROOT / "seglab" / "state" / "samples" / "hand_gray.jpg", tmp_path / "hand.jpg")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", API, re.DOTALL)[1], names)
    assert names["regions"].areas[0] > 5000 and names["score"].iou > 0.7
