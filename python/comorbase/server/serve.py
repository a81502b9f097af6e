"""Serve the dashboards on loopback, to the holder of a token."""

import importlib
import os
import secrets
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TextIO
from urllib.parse import urlencode

from starlette.middleware import Middleware

from comorbase.assets import DASHBOARDS
from comorbase.errors import UserError
from comorbase.server.login import VARIABLE, TokenGate, given_token
from comorbase.warehouse.connection import connect

HOST = "127.0.0.1"
BROWSER_START_SECONDS = 60
OPTIONS = {
    "server.address": HOST,
    "server.allowedHosts": [HOST, "localhost"],
    "server.baseUrlPath": "",
    "server.headless": True,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableAgentApi": False,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.disableDataExport": True,
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "theme.base": "light",
    "theme.font": "sans-serif",
    "theme.headingFont": "sans-serif",
    "theme.codeFont": "monospace",
    "theme.baseFontSize": 15,
    "theme.primaryColor": "#0072B2",
    "theme.textColor": "#1F2933",
    "theme.borderColor": "#DDE2E7",
    "theme.secondaryBackgroundColor": "#F3F6F9",
}
"""These win over any Streamlit configuration on the machine."""


def serve(study: Path, port: int, browser: bool = False) -> None:
    """Serve a study's warehouse until interrupted."""
    token = given_token() or secrets.token_hex(24)
    connect(study, functions=False).close()
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        other = port + 1 if 1023 < port < 65535 else 8501
        raise UserError(
            f"Port {port} is in use or not open to you ({error.strerror}). Choose another, such as --port {other}."
        ) from None

    import streamlit

    stay_offline()
    script = DASHBOARDS / "app.py"
    sys.argv = [str(script), str(study.absolute())]
    threading.Thread(target=_announce, args=[port, token, browser, sys.stdout], daemon=True).start()
    app = streamlit.App(script, middleware=[Middleware(TokenGate, token)])
    # Streamlit cannot stop if its last words meet a closed pipe.
    with redirect_stdout(sys.stderr), suppress(KeyboardInterrupt):
        app.run(config=OPTIONS | {"server.port": port})
    for thread in threading.enumerate():
        if thread.name.startswith("ScriptRunner"):
            thread.join(10)  # Python aborts if it exits under a page that is in the middle of a query


def stay_offline() -> None:
    """Before Streamlit refuses a page from another origin, it asks the internet for this machine's address."""
    from streamlit import net_util

    net_util.get_external_ip = net_util.get_internal_ip = lambda: None


def _announce(port: int, token: str, browser: bool, out: TextIO) -> None:
    """Print the address once it answers and the pages' libraries are loaded."""
    importlib.import_module("comorbase.server.parts")
    with suppress(UserError):  # so that pages find it even if the study file is broken before the first is opened
        importlib.import_module("comorbase.server.data").warehouse()
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
        time.sleep(0.05)
    address = f"http://{HOST}:{port}/"
    with_token = f"{address}?{urlencode({'token': token})}"
    # A token that outlives the run stays out of a service's log.
    told = f"{address} with the token in {VARIABLE}" if given_token() else with_token
    print(f"The dashboards are at {told} (Ctrl+C stops them).", file=out, flush=True)
    # Without a desktop, Python would start a text browser in the terminal.
    if browser and (sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))):
        _open(with_token)


def _open(address: str) -> None:
    """Go by way of a private file, since every account can read a browser's command line."""
    with tempfile.TemporaryDirectory(prefix="comorbase-") as folder:
        page = Path(folder, "dashboard.html")
        page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
        webbrowser.open(page.as_uri())
        time.sleep(BROWSER_START_SECONDS)
