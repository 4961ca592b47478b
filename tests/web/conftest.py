import importlib.util

import pytest

from web import tables


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("RIBBIT_STATE", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture(scope="module")
def launched():
    if not tables.chromium():
        pytest.skip("this needs chromium on the PATH, or its path in RIBBIT_CHROMIUM")
    if not all(map(importlib.util.find_spec, ("playwright", "nicegui"))):
        pytest.skip("this needs playwright and the extra `web`")
    with tables.browser() as launched:
        yield launched


@pytest.fixture
def visit(launched):
    """Opens a link in a browser of its own. No page may raise an error, or ask another host for anything."""
    problems = []

    def visit(link, prepare=None, **settings):
        def watch(page):
            page.on("pageerror", lambda error: problems.append(error))
            page.on("request", lambda sent: is_local(sent.url) or problems.append(sent.url))
            if prepare:
                prepare(page)

        return tables.visit(launched, link, prepare=watch, **settings)

    yield visit
    for context in launched.contexts:
        context.close()
    assert problems == []


def is_local(url):
    return url.startswith(("http://127.0.0.1:", "data:", "blob:"))
