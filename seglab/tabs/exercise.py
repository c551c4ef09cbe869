"""What a page tells the shared tabs about itself."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import segcore
from seglab import widgets
from seglab.methods import Method
from seglab.session import Desk

Methods = Mapping[str, tuple[str, Callable[[Desk], Method]]]  # by `settings.method`: title and maker


@dataclass(frozen=True)
class Exercise:
    """The functions take a desk, so that a download can be built later from a copy of it."""

    title: str
    desk: Desk
    methods: Methods
    fitted: Callable[[Desk], dict[str, Any]]  # the fields of `Work` that hold the fitted colors
    report: Callable[[Desk], list[object]]  # the report's sections
    variants: Callable[[Desk], list[Method]] = lambda _: []  # further methods that are only scored

    def method(self, desk: Desk | None = None) -> Method:
        """The one that the user measures and hands in."""
        desk = desk or self.desk
        return self.methods[desk.settings.method][1](desk)

    def all_methods(self) -> list[Method]:
        """Those that have a result. If none has, the chosen one's reason is raised."""
        found = []
        for _, make in self.methods.values():
            with suppress(segcore.InputError):
                found.append(make(self.desk))
        return found or [self.method()]

    def choose_method(self) -> Method:
        titles = {name: title for name, (title, _) in self.methods.items()}
        widgets.choice("Mask", self.desk.settings, "method", titles, label_visibility="collapsed")
        return self.method()
