"""Draws the console on the synthetic hospital: the README's picture, and with --all every page. Needs Chromium."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import PICTURES, arguments
from tests.browser import driven_browser
from tests.support import Bench
from triage.config import Secrets
from triage.console.parts import Parts
from triage.console.server import Server
from triage.incidents.actions import Actor, act_on_incident
from triage.scenarios.hospital import INVENTORY, hospital_stream
from triage.store.raw_words import RawWords
from triage.store.sign_ins import SignIns, Visitor

_RULE = """- {id: pump-reconnects, action: suppress, owner: biomed, match: {rule_id: 100210}, expires: 2099-01-01,
   reason: Pumps reconnect when they change wards}"""
_SCREENS = {"wide": (1360, 900, "light"), "dark": (1360, 900, "dark"), "narrow": (390, 800, "light")}


def _draw_every_page(page, url: str, pages: dict[str, str], folder: Path) -> None:
    for name, path in pages.items():
        page.goto(url + path)
        page.wait_for_selector("[data-reload]", state="detached", timeout=120_000)
        for screen, (width, height, scheme) in _SCREENS.items():
            page.set_viewport_size({"width": width, "height": height})
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=folder / f"{name}-{screen}.png", full_page=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER", help="write every page there, wide, dark and narrow")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, driven_browser() as browser:
        files = {"assets.csv": INVENTORY, "rules.yaml": _RULE}
        site, stream = Bench(Path(folder), files, assets="assets.csv", rules="rules.yaml"), list(hospital_stream())
        decisions = site.feed(each.line for each in stream)
        latest = {each.attack: decision for each, decision in zip(stream, decisions, strict=True)}
        theft, listed = latest["theft of credentials"], next(each for each in reversed(decisions) if each.listed)
        for kind, text in (("take", ""), ("note", "Rang the ward. The nurse opened an attachment at about that time.")):
            incident = site.store.incidents.get(theft.incident)
            act_on_incident(site.store, incident, kind, Actor("shell:anna", "anna", kind), theft.alert.time + 240, text)
        for _ in RawWords(site.store).collect():
            pass
        server = Server(Parts(site.config, site.store, site.site, Secrets(), synthetic=True), port=0)
        url, page = f"http://127.0.0.1:{server.port}", browser.new_page(viewport={"width": 1280, "height": 1150})
        with server:
            link = SignIns(site.store).link(url, Visitor("", "anna"), f"/incidents/{theft.incident}", time.time())
            page.goto(link)
            page.screenshot(path=PICTURES / "console.png")
            if options.all:
                pages = {
                    "queue": "/",
                    "incident": f"/incidents/{theft.incident}",
                    "alert": f"/alerts/{theft.seq}",
                    "host": f"/host?key={theft.alert.host.key}",
                    "account": f"/account?name={theft.alert.account}",
                    "search": "/search?q=powershell",
                    "review": "/review",
                    "hidden": "/tuning",
                    "groups": "/tuning/hidden?reason=routine",
                    "routine": "/tuning/routine",
                    "rules": "/tuning/rules",
                    "draft": f"/incidents/{listed.incident}/rule",
                    "report": "/tuning/report",
                    "refused": link.removeprefix(url),
                }
                _draw_every_page(page, url, pages, options.all)


if __name__ == "__main__":
    main()
