"""Serve the dashboards on loopback."""

import importlib
import socket
import sys
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import TextIO

from comorbase.assets import DASHBOARDS
from comorbase.errors import UserError
from comorbase.warehouse.connection import connect

HOST = "127.0.0.1"
OPTIONS = (
    f"server.address={HOST}",
    f"server.allowedHosts={HOST}",
    "server.allowedHosts=localhost",
    "server.baseUrlPath=",
    "server.headless=true",
    "server.enableCORS=true",
    "server.enableXsrfProtection=true",
    "server.enableAgentApi=false",
    "server.fileWatcherType=none",
    "browser.gatherUsageStats=false",
    "client.disableDataExport=true",
    "client.showErrorLinks=false",
    "client.toolbarMode=minimal",
    "runner.magicEnabled=false",
    "runner.postScriptGC=false",
    "logger.hideWelcomeMessage=true",
    "logger.level=warning",
    "theme.base=light",
    "theme.font=sans-serif",
    "theme.headingFont=sans-serif",
    "theme.codeFont=monospace",
    "theme.baseFontSize=15",
    "theme.primaryColor=#0072B2",
    "theme.textColor=#1F2933",
    "theme.borderColor=#DDE2E7",
    "theme.secondaryBackgroundColor=#F3F6F9",
)
"""Given as flags, which win over any Streamlit configuration on the machine."""


def serve(study: Path, port: int) -> None:
    """Serve a study's warehouse until interrupted."""
    connect(study, functions=False).close()
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        other = port + 1 if 1023 < port < 65535 else 8501
        raise UserError(
            f"Port {port} is in use or not open to you ({error.strerror}). Choose another, such as --port {other}."
        ) from None

    from streamlit.web import cli

    stay_offline()
    threading.Thread(target=_announce, args=[port, sys.stdout], daemon=True).start()
    flags = [f"--{option}" for option in (*OPTIONS, f"server.port={port}")]
    with redirect_stdout(sys.stderr):  # Streamlit cannot stop if its last words meet a closed pipe
        cli.main(["run", str(DASHBOARDS / "app.py"), *flags, "--", str(study.absolute())], standalone_mode=False)


def stay_offline() -> None:
    """Before Streamlit refuses a page from another origin, it asks the internet for this machine's address."""
    from streamlit import net_util

    net_util.get_external_ip = net_util.get_internal_ip = lambda: None


def _announce(port: int, out: TextIO) -> None:
    """Print the address once it answers and the pages' libraries are loaded."""
    importlib.import_module("comorbase.serving_parts")
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                break
        time.sleep(0.05)
    print(f"The dashboards are at http://{HOST}:{port} (Ctrl+C stops them).", file=out, flush=True)
