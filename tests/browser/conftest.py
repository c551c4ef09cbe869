import pytest

from benchmarks.driver import Visit, chromium, serve


@pytest.fixture(scope="session")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    path = tmp_path_factory.mktemp("server") / "log"
    with path.open("wb") as log, serve(log=log) as server:
        yield server
    assert "Traceback" not in path.read_text()


@pytest.fixture
def visit(browser, server):
    """Opens pages, and fails the test on a script error or on a request to another host."""
    visits, problems = [], []

    def check_host(request):
        if not request.url.startswith((server.url, "data:", "blob:", "file:")):
            problems.append(request.url)

    def open_page(path, **options):
        visits.append(Visit(browser, server.url, **options))
        visits[-1].page.on("request", check_host)
        visits[-1].page.on("pageerror", lambda error: problems.append(error))
        return visits[-1].open(path)

    yield open_page
    for each in visits:
        problems += each.page.get_by_test_id("stException").all_inner_texts()
        each.page.context.close()
    assert problems == []
