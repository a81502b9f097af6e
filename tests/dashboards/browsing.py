"""Run `comorbase dashboard` and drive it in headless Chromium, without WebGL.

No wait is for a length of time. Each is for a state of the page, which is read in the same instant as it is found.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import SystemRandom
from urllib.parse import urlsplit

from comorbase import analyses

PAGES = ("", "disease", *(page for analysis in analyses.every().values() for page in analysis.pages), "catalogue")
PAGES = tuple(page for page in PAGES if page != "overview")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 180
"""Seconds. Only a failing test waits so long."""
DRAWN = """([after, words]) => {
    const one = (css, within = document) => within.querySelector(css), main = one('[data-testid="stMain"]');
    const all = (css, holds) => [...document.querySelectorAll(css)].every(holds);
    const run = Number(one('[data-run]')?.dataset.run);
    const drawn = run > after && one('[data-test-script-state="notRunning"]')
        && !one('[data-stale="true"], [data-testid="stSkeleton"], .canvas[aria-busy="true"]')
        && all('[data-testid="stMain"] [data-testid="stElementContainer"]', part => part.firstElementChild)
        && all('[class*="st-key-chart-"]', chart => one('.main-svg', chart))
        && all('.st-key-canvas', chart => one('canvas', chart));
    const text = drawn ? main.innerText : "", broken = Boolean(one('[data-testid="stException"]'));
    return drawn && (broken || words.every(some => text.includes(some))) && {run, text, broken};
}"""
"""The page once a run later than `after` has ended, all its parts are drawn, and it holds these words."""


def until(found):
    """The function's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := found()):
        assert time.monotonic() < deadline, "it never came"
        time.sleep(0.1)
    return value


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # No name resolves, so a stray request is seen and goes nowhere.
    flags = ["--disable-3d-apis", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def free_port():
    """Below those that the system hands out, which another process could get before the server has started."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", SystemRandom().randrange(20_000, 32_000))) as free:
            return free.getsockname()[1]


@contextmanager
def served(study, options=("--no-browser",), port=0, **environment):
    """The address that the server prints, and its process."""
    port = port or free_port()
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
                server.wait(PATIENCE)
            finally:
                server.kill()


def new_page(browser, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(1000 * PATIENCE)
    return page


class Visitor:
    """A browser tab that holds the address's token, and notes refusals, requests off loopback and script errors."""

    def __init__(self, browser, address, height=1000):
        self.address, self.faults, self.run = address.partition("/?")[0], [], 0
        self.page = new_page(browser, viewport={"width": 1440, "height": height})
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
        title = link.inner_text().split("\n")[-1]
        link.click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        return self.wait_for()

    def settled(self, *words, after=0):
        """The page's text, once it is drawn without a fault and holds these words."""
        try:
            found = self.page.wait_for_function(DRAWN, arg=[after, words], polling=50).json_value()
        except Exception as error:
            error.add_note(f"Waited for {words} after run {after} at {self.page.url}, which says:\n{self.text()}")
            raise
        self.run, text = found["run"], found["text"]
        assert not found["broken"] and "cannot be shown" not in text, text
        assert not self.faults, self.faults
        return text

    def text(self):
        return self.page.locator("body").inner_text()

    def wait_for(self, *words):
        """The same, after something that makes the page run again."""
        return self.settled(*words, after=self.run)

    def tabs(self):
        """Open each tab in turn, and give its name."""
        names = self.page.get_by_role("tab").all_inner_texts()
        yield names[0] if names else ""
        for name in names[1:]:
            self.page.get_by_role("tab", name=name, exact=True).click()
            self.page.get_by_role("tabpanel", name=name, exact=True).locator("h2, .notice").first.wait_for()
            self.wait_for()
            yield name

    def type(self, label, typed):
        """The options that a box offers for this text."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(typed)
        return self.page.get_by_role("option").filter(has_text=typed)

    def choose(self, label, typed):
        self.type(label, typed).filter(has_not_text="Add:").first.click()

    def downloads(self):
        """The name and text of every download in view."""
        for button in self.page.get_by_test_id("stDownloadButton").locator("button:visible").all():
            with self.page.expect_download() as started:
                button.click()
            yield started.value.suggested_filename, Path(started.value.path()).read_text(encoding="utf-8")
