from contextlib import ExitStack

import pytest

from benchmarks.driver import SEGLAB, Visit, chromium, serve
from benchmarks.proxy import proxy


@pytest.fixture(scope="session")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    command = *SEGLAB, "--client.allowedOrigins", "http://localhost:*"  # so that a host's frame is heard
    path = tmp_path_factory.mktemp("server") / "log"
    with path.open("wb") as log, serve(command, log=log) as server:
        yield server
    assert "Traceback" not in path.read_text()


@pytest.fixture
def visit(browser, server):
    """Opens pages, and fails the test on a script error or on a request to another host.

    With `delay` or `rate`, the tab goes through a proxy, its `link`, and does not wait after its steps.
    """
    visits, problems = [], []
    if server.process.poll() is not None:  # a test failed while it had the server down
        server.start()

    def check_host(request):
        if not request.url.startswith(("http://localhost:", "data:", "blob:", "file:")):
            problems.append(request.url)

    def open_page(path, *, delay=0, rate=1e10, beside=None, before=None, **options):
        link = links.enter_context(proxy(server.port)) if delay or rate < 1e10 else None
        tab = Visit(beside.page.context if beside else browser, (link or beside or server).url, **options)
        visits.append(tab)
        tab.page.set_default_timeout(60_000)
        tab.page.on("request", check_host)
        tab.page.on("pageerror", lambda error: problems.append(error))
        if before:
            tab.page.add_init_script(before)
        tab.open(path)
        if link:
            tab.link, tab.hurried, link.delay, link.rate = link, True, delay, rate
        return tab

    with ExitStack() as links:
        yield open_page
        for each in visits:
            if not each.page.is_closed():
                problems += each.page.get_by_test_id("stException").all_inner_texts()
        for each in visits:
            each.page.context.close()
    assert problems == []
