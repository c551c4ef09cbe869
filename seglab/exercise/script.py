"""A program that reproduces a result's mask from the photo's file."""

from segcore import Patch
from segcore.methods import CutOut, FindSkin, NonParametric, Parametric, SkinClusters
from seglab.state.results import Result


def script(result: Result) -> str:
    return (
        f"import segcore\n\nphoto = segcore.read_photo({result.source.name!r})\n{_steps(result)}\n\n"
        'with open("mask.png", "wb") as file:\n    file.write(segcore.mask_png(mask))\n'
    )


def _steps(result: Result) -> str:
    match method := result.method:
        case Parametric(patches, threshold):
            given = "gaussian.default_threshold" if threshold is None else repr(threshold)
            fit = "gaussian = segcore.fit_gaussian(photo, inside)"
            return f"{_patches(patches)}{fit}\nmask = gaussian.mask(photo, {given})"
        case NonParametric(patches, bins, threshold):
            fit = f"histogram = segcore.fit_histogram(photo, inside, bins={bins})"
            return f"{_patches(patches)}{fit}\nmask = histogram.mask(photo, {threshold})"
        case CutOut(patches):
            options = "".join(f", {name}=True" for name, chosen in method.options.items() if chosen)
            outside = "outside = segcore.rasterize(patches, photo.shape, background=True)"
            return f"{_patches(patches)}{outside}\nmask = segcore.cut_out(photo, inside, outside{options})"
        case SkinClusters(clustering, _, threshold):
            options = ", ".join(f"{name}={value!r}" for name, value in vars(clustering).items())
            return (
                f"clusters = segcore.repetitive_kmeans(photo, {options})\n"
                "# Indices start at 0, where the app's cluster numbers start at 1.\n"
                f"mask = clusters.skin_mask({list(result.model.skin)}, threshold={threshold!r})"
            )
        case FindSkin(corrections):
            return (
                f"mask = segcore.find_skin(photo{f', corrections={list(corrections)}' * bool(corrections)})"
            )
    raise NotImplementedError(method)


def _patches(patches: tuple[Patch, ...]) -> str:
    lines = ""
    for patch in patches:
        given = ", ".join(f"{name}={value!r}" for name, value in vars(patch).items() if value)
        lines += f"    segcore.Patch({given}),\n"
    return f"patches = [\n{lines}]\ninside = segcore.rasterize(patches, photo.shape)\n"
