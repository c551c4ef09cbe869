"""The k-means page's main flow: the skin mask beside the probability maps that it is made from."""

import math
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

import segcore
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS, MAX_SEED
from segcore.work.marks import SkinChoice
from segcore.work.methods import SkinClusters
from seglab.render import markup
from seglab.state import results
from seglab.state.results import Result
from seglab.state.session import KMeansSession
from seglab.ui import controls, layout, picker, scene

HINT = "Upload a photo of your hand, then click the maps that light it up."
SPACES = {"rgb": "RGB", "lab": "Less shading"}
ALIGNMENTS = {"sort": "Sort by red", "match": "Optimal matching"}
LOOKS = {"overlay": "Overlay", "mask": "Mask", "photo": "Photo"}
THRESHOLD_HELP = (
    "A pixel is skin when its most probable cluster is a skin cluster, with more than this probability. "
    "It holds for both photos."
)


def toolbar(session: KMeansSession) -> None:
    """The two photos, k and the settings, which every view of this page goes by."""
    settings = session.settings
    slots = controls.choice(
        "Photo shown",
        controls.replacing(session.act("switch_slot")),
        {0: "Photo 1", 1: "Photo 2"},
        session.page.shown,
        hide_label=True,
    )
    titles = {k: f"k = {k}" if len(settings.ks) < 6 else k for k in settings.ks}
    act = controls.replacing(session.act("show_k"))
    ks = controls.choice("k", act, titles, settings.ks and settings.shown_k, hide_label=True)
    with st.container(horizontal=True, gap="small", key="toolbar"):
        layout.panel("slots", slots, width="content")
        with st.container(key="choosing"):
            picker.choose_photo(session)
        layout.panel(
            "settings",
            controls.row(ks, controls.menu("Settings", "tune", *_settings(session)), style="apart"),
        )
    picker.reading_notes(session)


def _settings(session: KMeansSession) -> list[Markup]:
    def act(name: str) -> controls.Act:
        return controls.replacing(session.setting(name))

    settings = session.settings
    seed = "The same photo, settings and seed always give the same result."
    space = "The assignment uses RGB; the other is CIELAB with lightness weighted down."
    align = "The assignment sorts; matching pairs each run's centroids with the most frequent solution's."
    return [
        controls.choices("Values of k", act("ks"), {k: k for k in range(2, MAX_K + 1)}, settings.ks),
        controls.row(
            controls.number("Runs", act("runs"), settings.runs, 1, MAX_RUNS, style="grow"),
            controls.number("Seed", act("seed"), settings.seed, 0, MAX_SEED, help=seed, style="grow"),
        ),
        controls.choice("Color space", act("space"), SPACES, settings.space, help=space),
        controls.choice("Alignment", act("align"), ALIGNMENTS, settings.align, help=align),
    ]


def result(session: KMeansSession) -> None:
    toolbar(session)
    skin = session.result(SkinClusters)
    clustering = skin.method.clustering
    maps, _ = results.votes(session.original, clustering).maps(720 // _columns(session, clustering.k))
    scene.send(session, {"kmeans": skin}, maps={str(i): each for i, each in enumerate(maps)})
    left, right = st.columns([38, 62], gap="medium")
    with left, st.container(key="skin"):
        buttons = (
            controls.download("Mask", session.name, "mask", method="kmeans"),
            controls.live(session.name, "kmeans"),
        )
        layout.panel(
            "skin-mask",
            scene.heading("kmeans", skin.title),
            scene.viewer("kmeans", skin.title),
            scene.slider("kmeans", "Agreement needed", session.setting("threshold"), THRESHOLD_HELP),
            controls.row(
                scene.look_switch(session, LOOKS)[1],
                controls.row(*buttons, controls.pin(session.name, "kmeans"), style="tight"),
                style="apart",
            ),
            scene.why("kmeans"),
        )
    with right:
        _maps(session, skin)


def cluster_label(solutions: segcore.Solutions, votes: results.Votes, cluster: int) -> Markup:
    color, share = solutions.swatches[cluster].tolist(), markup.percent(votes.shares[cluster])
    return markup.tag("span", markup.swatch(color), markup.tag("b", cluster + 1), f" · {share}")


def swap_note(solutions: segcore.Solutions) -> str:
    if not solutions.swapped_runs:
        return ""
    return f"Sorting by red swapped two numbers in {solutions.swapped_runs:,} of {solutions.runs:,} runs."


def _columns(session: KMeansSession, k: int) -> int:
    """So that the maps are as large as they can be with no scrolling."""
    height, width = session.original.preview.shape
    if session.is_narrow:
        return 2
    if k <= 4:
        return k if height > 1.2 * width else 2
    return math.ceil(k / (2 if k <= 8 or height > width else 3))


def _ticks(session: KMeansSession, skin: Result[SkinClusters], act: controls.Act) -> tuple[str, list[Markup]]:
    """Where the ticks come from, and the buttons that change that."""
    clustering, choice = skin.method.clustering, skin.method.skin
    suggested = replace(skin, method=replace(skin.method, skin=None)).model.skin
    title, is_chosen, differs = "The suggested skin clusters", False, False
    if isinstance(choice, SkinChoice):
        title = (
            "Your chosen skin clusters" if choice.clustering == clustering else "Following the skin you chose"
        )
        at_each_k = ((k, session.marks.skin_for(k, clustering.space)) for k in session.settings.ks)
        is_chosen, differs = True, any(each != replace(choice, k=k) for k, each in at_each_k)
    about = "At each k, tick the clusters that best cover this part of the photo."
    # Hidden ones keep their room, so that the maps stay put under the finger that ticks them.
    buttons = [
        markup.tag(
            "span", controls.reset_members("Suggest", act, suggested), kind="" if is_chosen else "unseen"
        ),
        controls.button(
            "Every k", {**act, "do": "share_skin"}, style="plain" if differs else "plain unseen", help=about
        ),
    ]
    return title, buttons


def _no_skin(session: KMeansSession, k: int) -> str:
    if not session.original.skin_sample.is_skin.any():
        return (
            "The mask is empty: the app sees no skin here. If there is some, click the maps that light it up."
        )
    return (
        f"The mask is empty: at k = {k}, the skin falls in one cluster with much of the background. "
        "Try a larger k."
    )


def _maps(session: KMeansSession, skin: Result[SkinClusters]) -> None:
    clustering, model = skin.method.clustering, skin.model
    k, solutions, votes = clustering.k, model.fitted, results.votes(session.original, clustering)
    act = session.act_on_photo("choose_skin", clustering=vars(clustering))
    title, changes = _ticks(session, skin, act)
    buttons = controls.row(
        *changes,
        markup.scale("Probability", 1),
        controls.download("Maps", session.name, "maps", style="plain", k=k),
        controls.pin(session.name, "maps"),
        style="tight",
    )
    layout.panel(
        "maps",
        controls.row(markup.tag("b", title, kind="ticks-title"), buttons, style="apart"),
        markup.notice(_no_skin(session, k), "warning") if skin.method.skin is None and not model.skin else "",
    )
    columns = _columns(session, k)
    with st.container(key=f"maps-{math.ceil(k / columns)}"):
        grid = st.grid(columns, min_column_width=100, gap="small")
        cards = [grid.container(key=f"cluster-{cluster}") for cluster in range(k)]
    for cluster, card in enumerate(cards):
        with card:
            label, name = cluster_label(solutions, votes, cluster), f"Cluster {cluster + 1} is skin"
            layout.panel(
                f"member-{cluster}", controls.member(label, name, act, cluster, cluster in model.skin)
            )
            alt = f"Probability of cluster {cluster + 1} of {k}"
            layout.heat_map(str(cluster), solutions.runs, f"of {markup.count(solutions.runs, 'run')}", alt)
    swaps = markup.notice(
        f"{swap_note(solutions)} From runs to maps, under How it works, compares the alignments.", "quiet"
    )
    layout.panel("swaps", (swaps if solutions.swapped_runs else ""))
