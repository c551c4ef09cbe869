"""What is to be measured, and the one number that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from segcore import checks
from segcore.classes.labelling import MAX_CLASSES
from segcore.measuring.regions import Ruler

ANSWERS = ("percent", "area", "count")
NOT_SCORED = -1


@dataclass(frozen=True)
class MeasureSettings:
    classes: tuple[str, ...] = ("Background", "Leaf", "Lesion")
    answer: str = "percent"
    measured: tuple[int, ...] = (2,)  # the classes that the answer, and the objects, are of
    among: tuple[int, ...] = (1, 2)  # what a percentage is of; none stands for the photo
    split: bool | None = None  # touching objects; None does so for an area or a count
    method: str = "classes"
    scale_photo: str = ""  # its ruler serves the photos of `scale_shape` that have none
    scale_shape: tuple[int, int] = (0, 0)
    same_view: bool = False  # whether photos of other sizes are copies of that view
    reference_classes: dict[str, int] = field(default_factory=dict)  # by the name of a reference's label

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

    @property
    def in_force(self) -> "MeasureSettings":
        """An exercise's method has just two classes, whatever has been taught."""
        if self.method == "classes":
            return self
        roles = {name: min(each, 1) for name, each in self.reference_classes.items()}
        return replace(self, classes=("Background", "Mask"), measured=(1,), among=(), reference_classes=roles)

    @property
    def parts_objects(self) -> bool:
        return self.answer != "percent" if self.split is None else self.split

    @property
    def title(self) -> str:
        what, whole = (" + ".join(self.classes[i] for i in each) for each in (self.measured, self.among))
        endings = {"percent": f"% of {whole or 'the photo'}", "area": "area", "count": "count"}
        return f"{what}, {endings[self.answer]}"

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
