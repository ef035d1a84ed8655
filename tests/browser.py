import os
import shutil
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryDirectory

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def open_page(page, *options):
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        basics = [
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            f"--user-data-dir={profile}",
            *["--no-sandbox"] * (os.geteuid() == 0),
        ]
        return subprocess.run(
            [CHROMIUM, *basics, *_OFFLINE, *options, page.as_uri()],
            capture_output=True,
            text=True,
            check=True,
            timeout=120,
        ).stdout


@contextmanager
def driven_browser():
    """The same Chromium under Playwright. It can reach nothing but 127.0.0.1."""
    from playwright.sync_api import sync_playwright

    options = [*_OFFLINE[:-1], f"{_OFFLINE[-1]}, EXCLUDE 127.0.0.1", "--disable-gpu", "--no-proxy-server"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=options) as browser:
        yield browser
