import shutil

import pytest

from tests.browser.lab import PHONE, TABLET, launched, running_lab
from tests.browser.live import serving, write_live
from tests.needs import needs


@pytest.fixture(scope="session")
def browser():
    with launched("chromium") as browser:
        yield browser


@pytest.fixture(scope="session")
def firefox():
    with launched("firefox") as browser:
        yield browser


@pytest.fixture(params=[PHONE, TABLET], ids=["phone", "tablet"])
def touch(browser, request):
    """A page on a touch screen, where `tap()` works."""
    page = browser.new_page(**request.param)
    yield page
    page.close()


@pytest.fixture(scope="session")
def _server(browser, tmp_path_factory):
    with running_lab(browser, tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(_server):
    yield _server
    _server.close_pages()


@pytest.fixture
def small(browser, tmp_path):
    """A site of one notebook, which `publish` replaces."""
    needs("npm")

    def publish(files):
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        write_live(tmp_path / "site", files)

    with serving(tmp_path / "site") as server:
        server.publish = publish
        yield server
