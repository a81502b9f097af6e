"""The dashboards show everything to the holder of the token, and nothing to anyone else."""

import os
import select
import shlex
import signal
import socket
import socketserver
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from urllib.request import url2pathname

import psutil
import pytest
from browsing import DRAWN, PAGES, PATIENCE, Visitor, new_page, served, until

from support import command

CONNECT = """address => new Promise(done => {
    const socket = new WebSocket(address);
    socket.onopen = () => done("open");
    socket.onerror = () => done("refused");
})"""
OWN_TOKEN = "a service's own & lasting token"


@pytest.fixture(scope="module")
def server(demo, tmp_path_factory):
    """The address, the process, and the file in which a stand-in for the browser notes its argument."""
    noted = tmp_path_factory.mktemp("browser") / "argument"
    code = "import sys, pathlib; pathlib.Path(sys.argv[1]).write_text(sys.argv[2])"
    with served(demo, options=(), BROWSER=shlex.join([sys.executable, "-c", code, str(noted), "%s"])) as running:
        yield *running, noted


def test_the_browser_is_opened_without_the_token_on_a_command_line(browser, server):
    address, process, noted = server
    token = address.partition("?token=")[2]
    until(lambda: noted.exists() and noted.read_text())
    assert len(token) >= 32 and token not in noted.read_text() + " ".join(psutil.Process(process.pid).cmdline())
    assert os.name != "posix" or not Path(url2pathname(urlsplit(noted.read_text()).path)).parent.stat().st_mode & 0o077
    visitor = Visitor(browser, address)
    visitor.page.context.clear_cookies()
    visitor.page.goto(noted.read_text())
    assert "100,000" in visitor.settled("Overview")
    assert token not in visitor.page.url
    visitor.follow("cohorts")
    visitor.page.reload()
    assert "Who is included" in visitor.settled()
    with visitor.page.expect_download() as started:
        visitor.page.get_by_test_id("stDownloadButton").locator("button:visible").first.click()
    assert visitor.page.request.get(started.value.url).text().startswith("cohort,")
    assert new_page(browser).request.get(started.value.url).status == 403
    visitor.page.close()


def test_without_the_token_nothing_is_shown(browser, server):
    address, page = server[0].partition("/?")[0], new_page(browser)
    for path in (*PAGES, "?token=", "?token=wrong", "?token=%C3%A9", "_stcore/health", "_stcore/metrics"):
        assert page.goto(f"{address}/{path}").status == 403
        assert page.get_by_role("heading").inner_text() == "A token is needed"
    stream = address.replace("http", "ws") + "/_stcore/stream"
    assert page.evaluate(CONNECT, stream) == "refused"
    page.context.add_cookies([{"name": f"comorbase-{urlsplit(address).port}", "value": "wrong", "url": address}])
    assert page.evaluate(CONNECT, stream) == "refused"
    assert page.request.get(server[0], max_redirects=0).status == 303
    assert page.evaluate(CONNECT, stream) == "open"


def test_a_link_keeps_its_selection_and_a_tunnel_may_change_the_port(browser, server):
    address, _, query = server[0].partition("/?")
    request, tunnel = new_page(browser).request, {"Host": "localhost:9000"}
    answer = request.get(f"{address}/network?code=E66&{query}", headers=tunnel, max_redirects=0)
    assert answer.headers["location"] == "http://localhost:9000/network?code=E66"
    assert answer.headers["set-cookie"].startswith("comorbase-9000=") and "HttpOnly" in answer.headers["set-cookie"]


@contextmanager
def forwarded(port):
    """Another port of loopback that leads to this one, as ssh -L makes."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
                other = {far: self.request, self.request: far}
                while chunk := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(chunk)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay.server_address[1]
        relay.shutdown()


def test_a_link_passes_through_the_form_on_a_forwarded_port(browser, server):
    with forwarded(urlsplit(server[0]).port) as port:
        page = new_page(browser)
        page.goto(f"http://127.0.0.1:{port}/cohorts?cohort=metformin&note=%22%3E%3Cb%3E")
        for token in ("wrong", server[0].partition("?token=")[2]):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button").click()
            if token == "wrong":
                assert "token is wrong" in page.get_by_role("alert").inner_text()
                assert page.locator("[name=note]").input_value() == '"><b>'
        page.wait_for_function(DRAWN, arg=[0, ["Who is included"]], polling=50)
        assert page.get_by_role("combobox", name="Cohort").input_value() == "metformin"
        page.close()


def test_undated_pages_draw_and_after_a_restart_ask_for_the_new_token(browser, thin):
    with served(thin("undated")) as (address, _):
        visitor = Visitor(browser, address)
        visitor.open()
        assert "The data have no dates" in {name: visitor.follow(name) for name in PAGES}["risk"]
        assert "Outcomes counted" in visitor.open("cohorts?tab=Outcomes")
    with served(thin("undated"), port=urlsplit(address).port) as (address, _):
        visitor.page.get_by_text("have been restarted").wait_for()
        visitor.page.get_by_label("Token").fill(address.partition("?token=")[2])
        visitor.page.get_by_role("button").click()
        visitor.page.get_by_text("Outcomes counted").wait_for()
        visitor.page.close()


def test_a_service_sets_its_own_token_which_is_not_printed(browser, demo, server):
    with served(demo, COMORBASE_TOKEN=OWN_TOKEN) as (address, process):
        assert "token" not in address
        page = new_page(browser)
        assert page.goto(f"{address}?{urlsplit(server[0]).query}").status == 403
        page.get_by_label("Token").fill(OWN_TOKEN)
        page.get_by_role("button").click()
        page.wait_for_function(DRAWN, arg=[0, ["100,000"]], polling=50)
        assert page.request.get(f"{address}?{urlencode({'token': OWN_TOKEN})}").ok
        if os.name == "posix":
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0


def test_a_short_token_is_refused(demo, monkeypatch):
    monkeypatch.setenv("COMORBASE_TOKEN", "secret")
    done = command("dashboard", demo, timeout=PATIENCE)
    assert done.returncode == 2 and "COMORBASE_TOKEN is too short" in done.stderr
