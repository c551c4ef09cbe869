"""A state as one page sees it. Views read only this, so the screen and a download cannot disagree."""

from dataclasses import dataclass, replace
from typing import Any

from segcore import ChromaticitySettings, KMeansSettings, Marks, MeasureSettings, Page, Patch, checks
from segcore.work.document import Pin
from segcore.work.methods import METHODS, Method, methods_of
from segcore.work.settings import Settings
from seglab.state import canvas
from seglab.state.fabric import Window
from seglab.state.originals import Original
from seglab.state.results import Result
from seglab.state.state import State


@dataclass(frozen=True)
class Session[S: Settings]:
    state: State
    name: str  # the page's
    is_narrow: bool = False  # the screen, such as a phone's

    @property
    def page(self) -> Page[S]:
        return self.state.work.pages[self.name]

    @property
    def settings(self) -> S:
        return self.page.settings

    @property
    def window(self) -> Window:
        given: list[float] = self.state.viewing(f"window {self.page.photo}", [])
        return Window(*given) if len(given) == 4 else Window.whole(self.original.preview.shape)

    @property
    def originals(self) -> list[Original]:
        return [self.state.original(digest) for digest in self.page.photos]

    @property
    def original(self) -> Original:
        return self.originals[self.page.shown]

    @property
    def photo_names(self) -> str:
        return " and ".join(f"{each.label} (photo {number})" for number, each in enumerate(self.originals, 1))

    @property
    def marks(self) -> Marks:
        return self.state.marks(self.page.photo)

    @property
    def drawn(self) -> tuple[Patch, ...]:
        """The patches on this page's canvas."""
        return canvas.drawn(self.state, self.name, self.page.photo, self.original.preview.shape)

    def result[M: Method](self, method: type[M], original: Original | None = None) -> Result[M]:
        """By default on the shown photo. Raises `InputError` if there is none yet."""
        original = original or self.original
        _ = original.key  # a missing photo comes before missing patches
        return Result(original, method.of(self.settings, self.state.marks(original.digest)))

    def chosen(self, name: str = "") -> Result[Method]:
        """Of the method with this id, or else of the one that is handed in."""
        return self.result(
            METHODS[checks.choice("method", name or self.settings.method, methods_of(self.name))]
        )

    def with_page(self, **changes: Any) -> Session[S]:
        return replace(self, state=self.state.with_page(self.name, **changes))

    def with_settings(self, **changes: Any) -> Session[S]:
        return replace(self, state=self.state.with_settings(self.name, **changes))

    def at(self, pin: Pin) -> Session[S]:
        """The session as it was when this was pinned."""
        parts = {name: getattr(pin, name) for name in ("settings", "photos", "shown")}
        state = self.with_page(**parts, pins=()).state.with_work(marks=pin.marks)
        return Session(state.with_tab(view=dict(pin.view)), self.name)

    def handed_in(self) -> Session[S]:
        """By Hand in's own choices, whatever was looked at last."""
        session, settings = replace(self, state=self.state.with_tab(view={})), self.settings
        if isinstance(settings, KMeansSettings):
            return session.with_settings(k=settings.hand_in_k).with_page(shown=settings.hand_in_photo)
        return session

    def act(self, do: str, **details: object) -> dict[str, object]:
        """An action on this page, for a control to send."""
        return {"do": do, "page": self.name, **details}

    def setting(self, name: str) -> dict[str, object]:
        return self.act("set_setting", name=name)

    def act_on_photo(self, do: str, **details: object) -> dict[str, object]:
        return self.act(do, photo=self.page.photo, **details)


AnySession = Session[Any]
ChromaticitySession = Session[ChromaticitySettings]
KMeansSession = Session[KMeansSettings]
MeasureSession = Session[MeasureSettings]
