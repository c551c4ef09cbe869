"""A visitor with no browser: actions go straight to the state."""

import io
import secrets
from dataclasses import replace

import segcore
from seglab import downloads, jobs
from seglab.runtime.files import store
from seglab.state import dispatch, fabric, record, saving
from seglab.state.session import Session
from seglab.state.state import first_state

WINDOW = fabric.Window(0, 0, 640, 640)


def sent(name, data):
    """A file that the server has received."""
    store.put(file := secrets.token_hex(16), data)
    return {"id": file, "name": name, "size": len(data)}


def rectangle(top, left, bottom, right, background=False):
    patch = segcore.Patch.box(top, left, bottom, right, background=background)
    return fabric.to_shapes([patch], WINDOW)[0]


def line(start, end):
    (x1, y1), (x2, y2) = start, end
    ends = {"x1": (x1 - x2) / 2, "y1": (y1 - y2) / 2, "x2": (x2 - x1) / 2, "y2": (y2 - y1) / 2}
    middle = {"left": (x1 + x2) / 2, "top": (y1 + y2) / 2, "scaleX": 1, "scaleY": 1}
    return rectangle(0, 0, 1, 1) | {"type": "Line"} | ends | middle


class User:
    """A step that the app refuses fails the test, unless it is sent with `try_to`."""

    def __init__(self, page="chromaticity"):
        self.state, self.page, self.tab = first_state(), page, secrets.token_hex(16)

    @property
    def session(self):
        return Session(replace(self.state, tab=self.tab), self.page)

    @property
    def errors(self):
        return [notice.text for notice in self.state.notices if notice.kind == "error"]

    def try_to(self, do, **details):
        action = {
            "do": do,
            "page": self.page,
            "photo": self.session.page.photo,
            "roles": [""],
            "size": [1, 1],
        }
        action |= details
        if do in ("draw", "clear", "lay_line", "give_own") and self.page == "measure":
            action["size"] = list(self.session.original.preview.shape)
        number = self.session.state.own_tab.applied + 1
        self.state = dispatch.apply(self.state, [action | {"tab": self.tab, "number": number}])
        return self

    def do(self, do, **details):
        before = self.errors
        assert set(self.try_to(do, **details).errors) <= set(before), self.errors
        return self

    def set(self, **settings):
        for name, value in settings.items():
            self.do("show_k" if name == "k" else "set_setting", name=name, value=value)
        return self

    def mark(self, **marks):
        for name, value in marks.items():
            self.do("set_mark", name=name, value=value)
        return self

    def tick(self, clusters, k=5):
        return self.do("choose_skin", clustering=vars(self.session.settings.clustering(k)), value=clusters)

    def draw(self, *added, removed=()):
        return self.do("draw", window=vars(WINDOW), removed=list(removed), added=list(added))

    def lay_ruler(self, start, end):
        return self.do("lay_line", window=vars(WINDOW), shape=line(start, end))

    def crop(self, *box):
        return self.do("crop", window=vars(WINDOW), shape=rectangle(*box), id=secrets.token_hex(16))

    def upload(self, name, data):
        return self.do("upload", purpose="photo", value=[sent(name, data)]).arrive()

    def arrive(self):
        for arrival in self.state.arrivals:
            self.state = jobs.read_photo(self.state, arrival)(self.state)
        return self

    def open(self, data):
        self.state = saving.opened(segcore.open_work(data), "work.seglab", self.state)
        return self

    def reload(self):
        self.state = record.from_record(record.to_record(self.state))
        return self

    def download(self, what, **options):
        file = io.BytesIO()
        self.file_name = downloads.MAKERS[what](self.session, file, **options)
        return file.getvalue()
