"""A photo, and a user who has worked on it with any one method."""

import segcore
from segcore.work.methods import METHODS
from seglab.state import fabric
from tests.plain import encoded, scene
from tests.user import WINDOW, User, rectangle

NAME = 'it\'s <b>"my" 手.png'
DATA, OTHER = encoded(scene(600, 800)[0]), encoded(scene(300, 500, seed=1)[0])
PHOTO = segcore.read_photo(DATA)


def fresh(method):
    return User(METHODS[method].page)


def worked_on(method):
    user = fresh(method).upload(NAME, DATA).set(method=method)
    if user.page == "chromaticity":
        brush = segcore.Patch("brush", (1.1, 0.2, 0, 1, 300.123456, 300), ((-40, 3), (0, 9), (50, -7)), 12)
        user.draw(fabric.to_shapes([brush], WINDOW)[0] | {"width": 90, "height": 16})
        user.draw(rectangle(9, 700, 60, 790, background=True))
        user.mark(tolerance=1.9, count_threshold=2).set(fill_holes=True)
    else:
        user.set(seed=3, threshold=0.37, runs=20).tick([3])
        user.do("correct", value=[700, 20], selected=True)
        user.do("retouch", value=[[300, 300], [700.5, 320]], width=7.5, is_skin=False)
    return user


def full_mask(user):
    return user.session.chosen().method.mask(PHOTO)
