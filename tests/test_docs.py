"""The API page is complete, the examples run, and the links lead somewhere."""

import inspect
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segcore

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_examples(page, names):
    for example in re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL):
        exec(example, names)


API = text_of("docs/api.md")


def test_every_public_name_is_documented():
    assert [name for name in segcore.__all__ if not re.search(rf"[`.]{name}\b", API)] == []


def test_keyword_only_options_stand_after_a_star():
    wrong = set()
    for name, before_star in re.findall(r"`(\w+)\(([^`*]*)[^`]*\)`", API):
        if name in segcore.__all__:
            parameters = inspect.signature(getattr(segcore, name)).parameters.values()
            keywords = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
            wrong |= {name} if keywords & set(re.findall(r"\w+", before_star)) else set()
    assert not wrong


def test_the_examples_run(tmp_path, monkeypatch):
    shutil.copy(ROOT / "seglab" / "state" / "samples" / "hand_gray.jpg", tmp_path / "hand.jpg")
    monkeypatch.chdir(tmp_path)
    hand = segcore.find_skin(segcore.read_photo("hand.jpg"))
    Image.fromarray(~hand * np.uint8(255)).save("black_on_white.png")
    names = {}
    run_examples("docs/api.md", names)
    assert names["regions"].areas[0] > 5000 and names["score"].iou > 0.7
    assert names["objects"].max() == 1
    assert (names["reference"] == hand * 255).all()
    assert (names["mask"] == names["gaussian"].mask(names["photo"])).all()

    run_examples("docs/networks.md", names | {"inside": names["patches"], "outside": ~hand})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]
