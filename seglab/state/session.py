"""A state as one page sees it. Views read only this, so the screen and a download cannot disagree."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from segcore import Classes, InputError, Marks, Model, Page
from segcore.files.work import Pin
from segcore.methods import Clustering
from seglab.state.fabric import Window
from seglab.state.photos import Source
from seglab.state.results import Result
from seglab.state.state import State


@dataclass(frozen=True)
class Session:
    state: State
    name: str  # the page's
    is_narrow: bool = False  # the screen, such as a phone's

    @property
    def page(self) -> Page:
        return self.state.work.pages[self.name]

    @property
    def settings(self) -> Any:
        return self.page.settings

    @property
    def window(self) -> Window:
        given: list[float] = self.state.viewing(f"window {self.page.photo}", [])
        return Window(*given) if len(given) == 4 else Window.whole(self.source.preview.shape)

    @property
    def sources(self) -> list[Source]:
        return [self.state.source(digest) for digest in self.page.photos]

    @property
    def source(self) -> Source:
        return self.sources[self.page.shown]

    @property
    def photo_names(self) -> str:
        return " and ".join(f"{each.label} (photo {number})" for number, each in enumerate(self.sources, 1))

    @property
    def marks(self) -> Marks:
        return self.state.marks(self.page.photo)

    def result(self, method: str = "", source: Source | None = None) -> Result:
        """By default of the chosen method on the shown photo. Raises `InputError` if there is none yet."""
        source = source or self.source
        return Result(source, self.settings.method_for(self.state.marks(source.key), method))

    def skin(self, k: int, source: Source | None = None) -> Result:
        source = source or self.source
        return Result(source, self.settings.skin_clusters(self.state.marks(source.key), k))

    def clustering(self, k: int) -> Clustering:
        return self.settings.skin_clusters(self.marks, k).clustering

    def models(self) -> dict[str, Model | Classes]:
        """Those that the shown photo gives, by method."""
        found: dict[str, Model | Classes] = {}
        for name in self.settings.METHODS:
            with suppress(InputError):
                if model := self.result(name).fitted:
                    found[name] = model
        return found

    def at(self, pin: Pin) -> "Session":
        """The session as it was when this was pinned."""
        parts = {name: getattr(pin, name) for name in ("settings", "photos", "shown", "alteration")}
        return Session(
            self.state.with_page(self.name, **parts, pins=()).with_work(marks=pin.marks), self.name
        )

    def act(self, do: str, **details: object) -> dict[str, object]:
        """An action on this page, for a control to send."""
        return {"do": do, "page": self.name, **details}

    def setting(self, name: str) -> dict[str, object]:
        return self.act("set_setting", name=name)

    def act_on_photo(self, do: str, **details: object) -> dict[str, object]:
        return self.act(do, photo=self.page.photo, **details)
