"""Read pages in headless Firefox, over WebDriver BiDi. Playwright drives only its own build of Firefox."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from browsing import DRAWN, PATIENCE, until
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
READ = f"""(found => found && document.querySelector('.js-plotly-plot, canvas') && found.text)(({DRAWN})([0, []]))"""


@contextmanager
def firefox():
    """A function from an address to the text of its page, once that has drawn its charts."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        line = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        log = Path(profile, "log")  # a pipe that nobody reads would halt it
        with log.open("w") as out, subprocess.Popen(line, stdout=out, stderr=out) as process:
            try:
                address = until(lambda: re.search(r"(ws://\S+)\n", log.read_text(errors="replace")))[1]
                with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE, ping_interval=None) as socket:
                    yield _reader(socket)
            finally:
                process.kill()


def _reader(socket):
    def ask(method, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(socket.recv(PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    ask("session.new", capabilities={})
    tab = {"context": ask("browsingContext.create", type="tab")["context"]}

    def read(address):
        ask("browsingContext.navigate", **tab, url=address, wait="complete")
        reading = {"expression": READ, "target": tab, "awaitPromise": False}
        text = until(lambda: ask("script.evaluate", **reading)["result"].get("value"))
        assert "Traceback" not in text and "cannot be shown" not in text, text
        return text

    return read
