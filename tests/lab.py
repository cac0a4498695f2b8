"""A real JupyterLab on loopback, in a headless Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 180_000  # In milliseconds. A first call may have to compile.
# Neither asks the network for news or updates.
_SERVER_FLAGS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
_BROWSER_FLAGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Notebook:
    """An open notebook with one cell."""

    def __init__(self, page):
        self.page, self.widget = page, page.locator(".softlink")

    def command(self, name, **arguments):
        self.page.evaluate("([name, given]) => { window.jupyterapp.commands.execute(name, given) }", [name, arguments])

    def run(self):
        self.page.wait_for_function(f"{_SESSION}?.kernel?.status === 'idle'")
        self.command("notebook:clear-all-cell-outputs")
        self.widget.wait_for(state="detached")
        self.command("notebook:run-all-cells")
        self.widget.wait_for()

    def execute(self, code):
        self.page.evaluate(f"code => {_SESSION}.kernel.requestExecute({{code}}).done.then(() => true)", code)

    def restart_kernel(self):
        self.page.evaluate(f"{_SESSION}.kernel.restart()")

    def click(self, name):
        self.widget.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def settle(self):
        self.page.locator(".softlink[aria-busy=false]").wait_for()


_SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"


@contextmanager
def jupyter_lab(folder):
    """Yield a function that opens some code as a notebook in a folder, and runs it."""
    from playwright.sync_api import sync_playwright

    token, runtime = secrets.token_hex(), folder / ".jupyter"
    homes = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", f"--port={_free_port()}", "--no-browser"]
    command += ["--allow-root", "--expose-app-in-browser", f"--IdentityProvider.token={token}", *_SERVER_FLAGS]
    settings = os.environ | dict.fromkeys(homes, str(runtime))
    server = subprocess.Popen(command, cwd=folder, env=settings, stderr=subprocess.DEVNULL)
    try:
        url = _address(runtime, server)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_BROWSER_FLAGS)

            def notebook(code, width=1200):
                name = f"{secrets.token_hex(4)}.ipynb"
                kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
                nbformat.write(
                    nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel), folder / name
                )
                page = browser.new_page(viewport={"width": width, "height": 1200})
                page.set_default_timeout(PATIENCE)
                page.goto(f"{url}doc/workspaces/{name[:8]}/tree/{name}?token={token}")
                opened = Notebook(page)
                opened.run()
                return opened

            yield notebook
    finally:
        server.terminate()
        server.wait()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _address(runtime, server):
    """Wait until the server listens."""
    while server.poll() is None:
        try:
            found = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            socket.create_connection(("127.0.0.1", found["port"])).close()
        except (StopIteration, ValueError, OSError):
            time.sleep(0.2)
        else:
            return found["url"]
    raise RuntimeError("JupyterLab did not start.")
