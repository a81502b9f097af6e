"""Read pages in headless Firefox, over WebDriver BiDi. Playwright drives only its own build of Firefox."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager

from browsing import DRAWN
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
READ = f"""({DRAWN})() && document.querySelector('.js-plotly-plot')
    && document.querySelector('[data-testid="stMain"]').innerText"""


@contextmanager
def firefox():
    """A function from an address to the text of its page, once that has drawn its charts."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        line = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(found[0] for said in process.stderr if (found := re.search(r"ws://\S+", said)))
                with connect(f"{address}/session", proxy=None) as socket:
                    yield _reader(socket)
            finally:
                process.terminate()


def _reader(socket):
    def ask(method, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(socket.recv(90))
        assert answer["type"] == "success", answer
        return answer["result"]

    ask("session.new", capabilities={})
    tab = {"context": ask("browsingContext.create", type="tab")["context"]}

    def read(address):
        ask("browsingContext.navigate", **tab, url=address, wait="complete")
        for _ in range(400):
            if text := ask("script.evaluate", expression=READ, target=tab, awaitPromise=False)["result"].get("value"):
                assert "Traceback" not in text and "cannot be shown" not in text, text
                return text
            time.sleep(0.2)
        raise TimeoutError(address)

    return read
