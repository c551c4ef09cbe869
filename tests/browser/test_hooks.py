"""What depends on Streamlit's insides. Run these after upgrading it."""

import subprocess
import time
from collections import deque

import numpy as np
import psutil
import pytest

from benchmarks.driver import KMEANS, Visit, serve
from seglab.runtime import hooks
from tests.browser.steps import FILE


def test_a_message_is_referred_to_only_while_the_browser_is_sure_to_have_it():
    recent, listed = deque(maxlen=hooks.TRUSTED_RUNS), frozenset({"old", "new"})
    assert "old" not in hooks._StillCached(listed, recent)
    trusted = ["new" in hooks._StillCached(listed, recent) for _ in range(hooks.TRUSTED_RUNS)]
    assert trusted == [False] + [True] * (hooks.TRUSTED_RUNS - 1)
    assert "old" not in hooks._StillCached(listed, recent)


def test_pictures_are_sent_again_only_after_a_long_absence(visit):
    received = []
    tab = visit("")
    tab.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame)))
    )
    tab.open(KMEANS).press("Experiments")

    def cost_of_returning_after(runs):
        for number in range(runs):
            tab.press(("Cost", "What if")[number % 2])
        received.clear()
        tab.press("Both photos")
        return sum(received)

    assert cost_of_returning_after(1) * 3 < cost_of_returning_after(hooks.TRUSTED_RUNS + 1)


@pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")
def test_no_photo_or_session_outlasts_its_tab(browser):
    def held():
        folder = f"/proc/{server.process.pid}/fd"
        files = subprocess.run(["ls", "-l", folder], capture_output=True, text=True).stdout
        return files.count("(deleted)"), files.count("eventpoll")

    with serve(env={"SEGLAB_KEEP_SECONDS": "3", "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as server:
        idle = held()
        tab = Visit(browser, server.url).open(KMEANS).upload(FILE)
        assert min(np.subtract(held(), idle)) > 0  # each session has an event loop of its own
        tab.page.context.close()
        assert any(time.sleep(0.2) or held() == idle for _ in range(100))
