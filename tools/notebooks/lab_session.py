"""A real JupyterLab, private to one folder, for the tests and the benchmark to drive."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import Browser, Page

OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PANEL = "window.jupyterapp?.shell.currentWidget"


@contextmanager
def opened(browser: Browser, notebook: Path) -> Iterator[Page]:
    """A tab that shows `notebook` with its kernel ready. Settings are kept beside the notebook."""
    private = str(notebook.parent / ".jupyter")
    folders = dict.fromkeys(
        ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"], private
    )
    command = [sys.executable, "-m", "jupyterlab", "--log-level=ERROR", *OPTIONS]
    with subprocess.Popen(command, cwd=notebook.parent, env={**os.environ, **folders}) as process:
        try:
            deadline = time.monotonic() + 120
            while not any(Path(private).glob("jpserver-*-open.html")):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("JupyterLab did not start.")
                time.sleep(0.2)
            [server] = list_running_servers(private)
            with browser.new_page(viewport={"width": 1280, "height": 1000}) as tab:
                tab.set_default_timeout(120_000)
                tab.goto(f"{server['url']}lab/tree/{notebook.name}?token={server['token']}")
                _wait_for_kernel(tab)
                yield tab
        finally:
            process.terminate()


def run_all(tab: Page) -> None:
    tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    _wait_for_kernel(tab)


def restart_kernel(tab: Page) -> None:
    tab.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    _wait_for_kernel(tab)


def save_and_shut_down(tab: Page) -> None:
    tab.evaluate(f"{PANEL}.context.save()")
    tab.evaluate(f"{PANEL}.sessionContext.shutdown()")


def _wait_for_kernel(tab: Page) -> None:
    tab.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
