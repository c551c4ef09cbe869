"""A visitor with no browser: actions go straight to the state."""

import io
import secrets

import segcore
from seglab import downloads
from seglab.runtime.files import store
from seglab.state import actions, fabric, library, saving
from seglab.state.session import Session
from seglab.state.state import first_state

WINDOW = fabric.Window(0, 0, 640, 640)


def sent(name, data):
    """A file that the server has received."""
    upload = store.begin(file := secrets.token_hex(16), len(data))
    upload.receive(0, data)
    store.announce(file, upload)
    return {"id": file, "name": name, "size": len(data)}


def rectangle(top, left, bottom, right, background=False):
    patch = segcore.Patch.box(top, left, bottom, right, background=background)
    return fabric.to_shapes([patch], WINDOW)[0]


class User:
    def __init__(self, page="chromaticity"):
        self.state, self.page = first_state(), page

    @property
    def session(self):
        return Session(self.state, self.page)

    @property
    def errors(self):
        return [notice.text for notice in self.state.notices if notice.kind == "error"]

    def do(self, do, **details):
        action = {"do": do, "page": self.page, "photo": self.session.page.photo, "roles": [""], **details}
        self.state = actions.apply(self.state, [action | {"number": self.state.actions + 1}])
        return self

    def set(self, **settings):
        for name, value in settings.items():
            self.do("set_setting", name=name, value=value)
        return self

    def mark(self, **marks):
        for name, value in marks.items():
            self.do("set_mark", name=name, value=value)
        return self

    def draw(self, *added, removed=()):
        return self.do("draw", window=vars(WINDOW), removed=list(removed), added=list(added))

    def upload(self, name, data):
        return self.do("upload", purpose="photo", value=[sent(name, data)]).arrive()

    def arrive(self):
        for arrival in self.state.arrivals:
            self.state = library.add(self.state, arrival, store.digest(arrival.file.id))
        self.state = type(self.state)(**vars(self.state) | {"arrivals": ()})
        return self

    def open(self, data):
        self.state = saving.opened(self.state, segcore.open_work(data), "work.json")
        return self

    def download(self, what, **options):
        file = io.BytesIO()
        self.file_name = downloads.MAKERS[what](self.session, file, **options)
        return file.getvalue()
