import shutil

import pytest
from browser import started


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    with started(program, tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def browser(chromium):
    chromium.complaints.clear()
    yield chromium
    chromium.value("0")
    assert chromium.complaints == []
    assert all(url.startswith("data:") or ".html" in url for url in chromium.requests)
