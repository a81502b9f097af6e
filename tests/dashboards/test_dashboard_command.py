"""What stops `comorbase dashboard`, and what it keeps Streamlit from doing."""

import socket

import pytest
from browsing import PATIENCE

from comorbase.server.serve import stay_offline
from support import command, write_study


def refused(done):
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


def test_a_study_without_a_warehouse(tmp_path):
    assert "comorbase refresh" in refused(command("dashboard", write_study(tmp_path), timeout=PATIENCE))


def test_a_file_that_is_no_warehouse(tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    assert "not a comorbase warehouse" in refused(command("dashboard", tmp_path / "notes.txt", timeout=PATIENCE))


def test_a_busy_port(demo):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in refused(command("dashboard", demo, "--port", port, timeout=PATIENCE))


def test_another_origin_is_refused_without_asking_the_internet(monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: pytest.fail("Streamlit looked up this machine's address"))
    stay_offline()
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert is_url_from_allowed_origins("http://127.0.0.1:8501")
