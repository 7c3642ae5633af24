"""Every page is tried in both Chromium and Firefox, which must agree."""

from contextlib import ExitStack, closing

import pytest

import hwnet
from tests.page.browsers import Browser, chromium, firefox


@pytest.fixture(scope="session")
def browse(tmp_path_factory):
    def run(*visits, width=1000, theme="light"):
        """For each (page, script, data), what the script returns once the page has loaded.

        Of a list of scripts, each runs after a step to another page and back.
        """
        style = f"width: {width}px; height: 800px; border: 0; color-scheme: {theme}"
        visits = [(page, [js] if isinstance(js, str) else js, data) for page, js, data in visits]
        for browser in browsers:
            browser.send(visits, style)
        in_chromium, in_firefox = [browser.answers.get(timeout=300) for browser in browsers]
        assert not (error := in_chromium.get("error") or in_firefox.get("error")), error
        for one, other in zip(in_chromium["results"], in_firefox["results"], strict=True):
            assert one == other, "the browsers disagree"
        return in_chromium["results"]

    with ExitStack() as stack:
        browsers = [
            stack.enter_context(closing(Browser(command, tmp_path_factory.mktemp("browser"))))
            for command in (chromium, firefox)
        ]
        yield run


@pytest.fixture
def page_of(tmp_path):
    """The text of a new build's page."""

    def build(source, **options):
        built = hwnet.build(source, tmp_path / "out", name="core", verify=False, **options)
        return (built.path / "report.html").read_text(encoding="utf-8")

    return build
