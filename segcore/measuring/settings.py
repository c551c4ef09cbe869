"""What is to be measured, and the one number that answers it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from segcore import checks
from segcore.classes.labelling import MAX_CLASSES
from segcore.measuring.regions import UNITS, Ruler
from segcore.patches import Patch
from segcore.photo import MAX_PIXELS

ANSWERS = ("percent", "area", "count")
NOT_SCORED = -1
Point = tuple[float, float]
Shape = tuple[int, int]


@dataclass(frozen=True)
class Scale:
    """`amount` is the length of a `line` on a photo of `shape`, a DPI, or the area of the `card` class."""

    kind: str = "ruler"
    amount: float | None = None
    unit: str = "mm"
    line: tuple[Point, Point] | None = None
    shape: Shape = (1, 1)
    card: int = 1

    def __post_init__(self) -> None:
        checks.choice("A scale's kind", self.kind, ("ruler", "dpi", "card"))
        checks.choice("unit", self.unit, UNITS)
        checks.integer("The card's class", self.card, 1, MAX_CLASSES - 1)
        _check_shape(self.shape)
        if self.amount is not None:
            checks.number(
                {"ruler": "The length", "dpi": "The DPI"}.get(self.kind, "The area"), self.amount, 1e-9, 1e9
            )
        if self.line:
            Ruler(*self.line, 1)

    @property
    def is_set(self) -> bool:
        return self.amount is not None and (self.kind != "ruler" or self.line is not None)

    def ruler(self, card_pixels: int = 0) -> Ruler | None:
        """On a photo of its own shape, or on one where the card has this many pixels."""
        if not (self.is_set and self.amount):
            return None
        if self.kind == "card":
            side = math.sqrt(card_pixels)
            return Ruler((0, 0), (side, 0), math.sqrt(self.amount), self.unit) if side else None
        if self.kind == "ruler" and self.line:
            return Ruler(*self.line, self.amount, self.unit)
        return Ruler((0, 0), (self.amount, 0), UNITS[self.unit], self.unit)


@dataclass(frozen=True)
class Region:
    """What is measured: under the `patches`, or with none, everything. A study's has its photo's `shape`."""

    patches: tuple[Patch, ...] = ()
    shape: Shape | None = None

    def __post_init__(self) -> None:
        _check_shape(self.shape or (1, 1))
        checks.limit("parts of a region", len(self.patches), 2000)

    def on(self, shape: Shape) -> tuple[Patch, ...]:
        """The same part of the frame, on a photo of any size."""
        return tuple(
            replace(p.resized(self.shape or shape, shape), role="region", background=False)
            for p in self.patches
        )


def _check_shape(shape: Shape) -> None:
    for side in shape:
        checks.integer("A photo's side", side, 1, MAX_PIXELS)


@dataclass(frozen=True)
class MeasureSettings:
    """A study's. One photo may have a `scale`, a `region` and a `min_area` of its own."""

    classes: tuple[str, ...] = ("Background", "Leaf", "Lesion")
    answer: str = "percent"
    measured: tuple[int, ...] = (2,)  # the classes that the answer is of
    among: tuple[int, ...] = (1, 2)  # what a percentage is of; none stands for the photo
    split: bool | None = None  # touching objects; None does so unless they are parts of a percentage
    method: str = "classes"
    scale: Scale = field(default_factory=Scale)
    region: Region = field(default_factory=Region)
    same_view: bool = False  # whether photos of other sizes are copies of the one that has the ruler
    reference_classes: dict[str, int] = field(default_factory=dict)  # by the name of a reference's label
    min_area: int = 0  # of an object, in pixels; 0 drops only specks
    wholes: bool = False  # whether objects are of the classes in `among`, each with its own percentage
    alike: bool | None = None  # whether objects must be like the marked ones; None does so for a count

    def __post_init__(self) -> None:
        checks.integer("The number of classes", len(self.classes), 2, MAX_CLASSES)
        for name in self.classes:
            checks.integer("The length of a class's name", len(name), 1, 40)
        for name in ("measured", "among"):
            for each in getattr(self, name):
                checks.integer(f"A class in {name}", each, 0, len(self.classes) - 1)
        for each in self.reference_classes.values():
            checks.integer("A reference's class", each, NOT_SCORED, len(self.classes) - 1)
        checks.choice("answer", self.answer, ANSWERS)
        checks.integer("The smallest object", self.min_area, 0, MAX_PIXELS)

    @property
    def in_force(self) -> MeasureSettings:
        """An exercise's method has just two classes, whatever has been taught."""
        if self.method == "classes":
            return self
        roles = {name: min(each, 1) for name, each in self.reference_classes.items()}
        return replace(self, classes=("Background", "Mask"), measured=(1,), among=(), reference_classes=roles)

    @property
    def can_have_wholes(self) -> bool:
        return self.answer == "percent" and 0 not in self.among and bool(set(self.among) - set(self.measured))

    @property
    def has_wholes(self) -> bool:
        return self.wholes and self.can_have_wholes

    @property
    def object_classes(self) -> tuple[int, ...]:
        return tuple(sorted({*self.measured, *(self.among if self.has_wholes else ())}))

    @property
    def parts_objects(self) -> bool:
        return (self.answer != "percent" or self.has_wholes) if self.split is None else self.split

    @property
    def keeps_alike(self) -> bool:
        return (self.answer == "count" if self.alike is None else self.alike) and not self.has_wholes

    def named(self, classes: Sequence[int]) -> str:
        return " + ".join(self.classes[each] for each in classes)

    @property
    def title(self) -> str:
        endings = {
            "percent": f"% of {self.named(self.among) or 'the photo'}",
            "area": "area",
            "count": "count",
        }
        return f"{self.named(self.measured)}, {endings[self.answer]}"

    def value(self, areas: Sequence[int], count: int | None, ruler: Ruler | None) -> float | None:
        """The answer, from each class's pixels. A percentage of nothing has none."""
        part = sum(areas[each] for each in self.measured)
        if self.answer == "percent":
            whole = sum(areas[each] for each in self.among) if self.among else sum(areas)
            return 100 * part / whole if whole else None
        if self.answer == "area":
            return part * ruler.per_pixel**2 if ruler else part
        return count

    def unit(self, ruler: Ruler | None) -> str:
        return {"percent": "%", "area": f"{ruler.unit}²" if ruler else "px", "count": ""}[self.answer]
