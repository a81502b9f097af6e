"""Run `comorbase dashboard` and drive it in headless Chromium, without WebGL."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from comorbase import analyses

PAGES = ("", "disease", *(page for analysis in analyses.every().values() for page in analysis.pages), "catalogue")
PAGES = tuple(page for page in PAGES if page != "overview")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
DRAWN = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('.page h1, .notice, [data-testid="stException"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every(c => c.querySelector('.main-svg'))"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # No name resolves, so a stray request is seen and goes nowhere.
    flags = ["--disable-3d-apis", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@contextmanager
def served(study, options=("--no-browser",), port=0, **environment):
    """The address that the server prints, and its process."""
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    line = [sys.executable, "-m", "comorbase", "dashboard", str(study), "--port", str(port), *options]
    environment = os.environ | {"COMORBASE_TOKEN": ""} | environment
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, text=True, env=environment) as server,
    ):
        try:
            said = server.stdout.readline()
            address = re.search(rf"http://127.0.0.1:{port}/\S*", said)
            log.seek(0)
            assert address, said + log.read()
            yield address[0], server
        finally:
            server.stdout.close()
            server.terminate()
            try:
                server.wait(20)
            finally:
                server.kill()


class Visitor:
    """A browser tab that holds the address's token, and notes refusals, requests off loopback and script errors."""

    def __init__(self, browser, address, height=1000):
        self.address, self.faults = address.partition("/?")[0], []
        self.page = browser.new_page(viewport={"width": 1440, "height": height})
        self.page.set_default_timeout(40_000)
        self.page.request.get(address, max_redirects=0)
        self.page.on("response", lambda answer: answer.status == 403 and self.faults.append(f"refused: {answer.url}"))
        self.page.on("request", lambda request: self._heard(request.url))
        self.page.on("websocket", lambda connection: self._heard(connection.url))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))

    def _heard(self, url):
        if urlsplit(url).scheme not in ("data", "blob", "file") and urlsplit(url).hostname != "127.0.0.1":
            self.faults.append(f"a request to {url}")

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        return self.settled()

    def follow(self, name):
        """Go to a page by its link in the sidebar."""
        link = self.page.get_by_test_id("stSidebarNavLink").nth(PAGES.index(name))
        link.click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=link.inner_text().split("\n")[-1])
        return self.settled()

    def settled(self):
        """The page's text, once it is drawn without a fault."""
        self.page.wait_for_function(DRAWN, polling=50)
        self.page.wait_for_timeout(100)
        self.page.wait_for_function(DRAWN, polling=50)
        assert not self.page.get_by_test_id("stException").all_inner_texts(), self.text()
        text = self.text()
        assert "cannot be shown" not in text, text
        assert not self.faults, self.faults
        return text

    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def wait_for(self, words):
        self.page.get_by_text(words).first.wait_for()
        return self.settled()

    def tabs(self):
        """Open each tab in turn, and give its name."""
        names = self.page.get_by_role("tab").all_inner_texts()
        yield names[0] if names else ""
        for name in names[1:]:
            self.page.get_by_role("tab", name=name, exact=True).click()
            self.page.get_by_role("tabpanel", name=name, exact=True).locator("h2, .notice").first.wait_for()
            self.settled()
            yield name

    def choose(self, label, typed):
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(typed)
        self.page.get_by_role("option").filter(has_text=typed).filter(has_not_text="Add:").first.click()

    def downloads(self):
        """The name and text of every download in view."""
        for button in self.page.get_by_test_id("stDownloadButton").locator("button:visible").all():
            with self.page.expect_download() as started:
                button.click()
            yield started.value.suggested_filename, Path(started.value.path()).read_text(encoding="utf-8")
