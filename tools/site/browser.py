"""Headless Chromium and a local web server, for the PDF, the benchmark and the tests."""

import functools
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

MISSING = (
    "Chromium is not on PATH. Install it (on Debian: apt-get install chromium), "
    "or set LOSSBOOK_CHROMIUM to the path of Chromium, Chrome or Edge."
)


def find_chromium() -> str | None:
    return shutil.which(os.environ.get("LOSSBOOK_CHROMIUM", "chromium"))


@contextmanager
def chromium() -> Iterator[Browser]:
    executable = find_chromium()
    if executable is None:
        raise SystemExit(MISSING)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve `folder` on localhost under a sub-path, as GitHub Pages does, and give its address."""
    handler = functools.partial(_Quiet, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()
