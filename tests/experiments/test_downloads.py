import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from experiments.corpora import downloads

DATA = b"corpus" * 1000
NAME = "[odd] a+b.txt"


@pytest.fixture(autouse=True)
def one_source(tmp_path, monkeypatch):
    source = downloads.Source("owner/repo/commit", {NAME: hashlib.sha256(DATA).hexdigest()})
    monkeypatch.setattr(downloads, "sources", lambda: {"set": source})
    monkeypatch.setenv("BIOREPRO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.fixture
def server(monkeypatch):
    """Gives the replies in `script`, in turn, and notes the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            reply = self.server.script.pop(0)
            self.send_response({"missing": 404, "busy": 429}.get(reply, 200))
            self.send_header("Retry-After", "60")
            self.send_header("Content-Length", str(len(DATA)))
            self.end_headers()
            self.wfile.write({"cut off": DATA[:99], "corrupt": DATA[::-1]}.get(reply, DATA))

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked = []
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("BIOREPRO_MIRROR", f"http://127.0.0.1:{running.server_port}/")
        yield running
        running.shutdown()


def test_it_retries_a_cut_off_and_a_corrupt_download_and_then_uses_the_cache(server):
    server.script = ["cut off", "corrupt", "whole"]
    for _ in range(2):
        assert [path.read_bytes() for path in downloads.fetch("set").iterdir()] == [DATA]
    assert server.asked == ["/owner/repo/commit/%5Bodd%5D%20a%2Bb.txt"] * 3


def test_it_waits_as_long_as_the_host_asks_and_others_may_read_the_file(server, monkeypatch):
    server.script, waits = ["busy", "busy", "whole"], []
    monkeypatch.setattr("time.sleep", waits.append)
    umask = os.umask(0o022)
    try:
        mode = (downloads.fetch("set") / NAME).stat().st_mode
    finally:
        os.umask(umask)
    assert (waits, mode & 0o777) == ([60, 60], 0o644)


def test_a_failure_of_tls_is_named(server, biorepro, monkeypatch):
    monkeypatch.setenv("BIOREPRO_MIRROR", f"https://127.0.0.1:{server.server_port}")
    assert "TLS failed" in biorepro("data", status=1).stderr


def test_a_damaged_file_in_the_cache_is_fetched_again(server):
    server.script = ["whole"] * 2
    (downloads.fetch("set") / NAME).write_text("damaged")
    assert (downloads.fetch("set") / NAME).read_bytes() == DATA


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("corrupt", "SHA-256"), ("cut off", "connection failed"), ("missing", "HTTP 404")],
)
def test_a_download_that_keeps_failing_leaves_nothing_and_says_what_to_do(
    server, biorepro, reply, cause
):
    server.script = [reply] * 3
    message = biorepro("data", status=1).stderr
    for part in (cause, str(downloads.data_folder()), "BIOREPRO_MIRROR", "make demo", "resumes"):
        assert part in message
    assert not [path for path in downloads.data_folder().rglob("*") if path.is_file()]


def test_the_folder_that_data_prints_serves_as_a_mirror(server, biorepro, tmp_path, monkeypatch):
    server.script = ["whole"]
    monkeypatch.setenv("BIOREPRO_MIRROR", biorepro("data").stdout.strip())
    monkeypatch.setenv("BIOREPRO_CACHE", str(tmp_path / "offline"))
    assert (downloads.fetch("set") / NAME).read_bytes() == DATA
    assert len(server.asked) == 1
