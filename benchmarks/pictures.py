"""Draws the card and the Home tab that docs/ shows, from synthetic alerts. Needs Chromium.

The blocks are those that Slack would get. The style only imitates Slack's.
"""

import re
from html import escape, unescape
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.tables import PICTURES, arguments
from slack_bot.blocks import Block, card_payload, home_view, message_payload
from slack_bot.cards import Cards
from slack_bot.handlers.home import home_tab
from slack_bot.handlers.queue_views import QueueViews
from tests.browser import open_page
from tests.desk import act
from tests.support import T0, Bench, pc
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.store.incidents import Posted

_STYLE = """<meta charset=utf-8><style>
body { font: 14px/1.4 sans-serif; margin: 0; color: #1d1c1d; display: flex; align-items: start }
main { box-sizing: border-box; padding: 6px 14px; flex: none; overflow-wrap: anywhere }
main + main { border-left: 1px solid #ddd } div { white-space: pre-line; margin: 8px 0 }
.header { font-size: 18px; font-weight: bold } .context { font-size: 12px; color: #616061 }
.context > span { margin-right: 12px; display: inline-block } a { color: #1264a3 }
.rich_text_preformatted { font: 12px/1.5 monospace; background: #f6f6f6; border: 1px solid #ddd; border-radius: 4px;
  padding: 8px }
.section { display: flex; justify-content: space-between; align-items: start; gap: 8px }
button { font: inherit; background: none; border: 1px solid #bbb; border-radius: 4px; padding: 3px 9px;
  margin: 0 6px 4px 0; flex: none }
.danger { background: #e01e5a; border-color: #e01e5a; color: white }
.primary { background: #007a5a; border-color: #007a5a; color: white }</style>"""
_INVENTORY = "name,match,core,owner,phone\nPatient portal,portal-waf,no,,\nPACS,pacs-1,yes,Imaging IT,ext. 4410\n"
_DESKTOP, _PHONE, _HOUR = 660, 375, 3600


def _text(part: Block) -> str:
    if part["type"] == "button":
        return f'<button class="{part.get("style", "")}">{escape(part["text"]["text"])}</button>'
    if part["type"] == "static_select":
        return f"<button>{escape(part['placeholder']['text'])} ▾</button>"
    if part["type"] == "plain_text":
        return f"<span>{escape(part['text'])}</span>"
    pieces = re.split(r"<(?:[^>|]*\|)?([^>]*)>", part["text"].replace("!subteam^SONCALL", "@soc-on-call"))
    shown = (f"<a>{piece}</a>" if n % 2 else escape(unescape(piece)) for n, piece in enumerate(pieces))
    return f"<span>{''.join(shown)}</span>"


def _rich(part: Block) -> str:
    if part["type"] == "text":
        return f"<b>{escape(part['text'])}</b>" if "style" in part else escape(part["text"])
    return f'<div class="{part["type"]}">{"".join(map(_rich, part["elements"]))}</div>'


def _html(block: Block) -> str:
    if block["type"] == "rich_text":
        return _rich(block)
    parts = block.get("elements") or [block["text"], *filter(None, [block.get("accessory")])]
    return f'<div class="{block["type"]}">{"".join(map(_text, parts))}</div>'


def _photograph(picture: Path, views: list[list[Block]], width: int, height: int, page: Path) -> None:
    columns = (f'<main style="width: {width}px">{"".join(map(_html, blocks))}</main>' for blocks in views)
    page.write_text(_STYLE + "".join(columns), "utf-8")
    open_page(page, f"--screenshot={picture}", f"--window-size={width * len(views)},{height}", "--hide-scrollbars")


def _morning(site: Bench) -> int:
    """An intruder moves from the patient portal to the PACS, among everyday cards. Returns the PACS's incident."""
    portal, pacs = Agent("002", "portal-waf", "10.10.0.5"), Agent("003", "pacs-1", "10.20.0.7")

    def happens(hour: float, host: Agent, *bodies: dict) -> int:
        site.clock.now = T0 + hour * _HOUR
        decisions = site.feed([raised(body, host, site.clock() + 40 * n) for n, body in enumerate(bodies)])
        number = next(decision.incident for decision in reversed(decisions) if decision.incident)
        site.store.incidents.save_card(number, "", Posted("C1", f"{site.clock():.6f}", site.clock()), urgent=True)
        return number

    def does(number: int, user: str, kind: str, text: str = "") -> None:
        site.clock.now += 240
        act(site.store, number, kind, f"U{user}", text, site.clock())

    # A fortnight of everyday alerts, so that a card has a history to compare with.
    hosts = [portal, pacs, *map(pc, range(40))]
    site.feed(
        raised(alerts.session_opened("backup"), host, T0 + day * 24 * _HOUR) for day in range(-14, -1) for host in hosts
    )
    cleared = alerts.log_cleared("j.berger")
    does(
        happens(-40, pacs, alerts.event(5104, 12, "Interface entered promiscuous mode", "syslog")),
        "DAY.SHIFT",
        "expected",
    )
    does(happens(3, pc(12), cleared), "NIGHT.SHIFT", "snooze", str(T0 + 12 * _HOUR))
    scan = [alerts.web_scan("203.0.113.9")] * 6
    theft = alerts.changed_user("www-data", "deploy"), alerts.sudo("deploy", "/usr/bin/cat /etc/shadow")
    first = happens(6, portal, *scan, *theft)
    does(first, "NIGHT.SHIFT", "take")
    does(first, "NIGHT.SHIFT", "threat")
    logon, copy = alerts.ssh_logon("deploy", portal.ip), "/usr/bin/scp /var/backups/pacs.tar.gz 203.0.113.9:/tmp"
    second = happens(
        8, pacs, logon, alerts.sudo("deploy", "/usr/bin/systemctl stop auditd"), alerts.sudo("deploy", copy)
    )
    does(second, "DAY.SHIFT", "take")
    does(second, "DAY.SHIFT", "note", "Imaging IT is cutting it off: https://tickets.example.org/SEC-412")
    happens(8.5, pc(31), alerts.event(62123, 12, "Windows Defender found malware", "windows windows_defender"))
    site.clock.now += 180
    return second


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--phone", type=Path, help="also draw every view at a phone's width into this file")
    phone = parser.parse_args().phone
    with TemporaryDirectory() as name:
        settings = {"dashboard_url": "https://wazuh.example.org", "timezone": "Europe/Vienna", "assets": "assets.csv"}
        site = Bench(Path(name), {"assets.csv": _INVENTORY}, slack={"on_call": ["SONCALL"]}, **settings)
        incident, page = site.store.incidents.get(_morning(site)), Path(name, "page.html")
        drawn = Cards(site.config, site.store, site.site, site.clock).draw(incident)
        card = card_payload(drawn, clicks=True)["blocks"]
        views = QueueViews(site.config, site.store, site.clock())
        home = home_view(home_tab(views.open(), "open"))["blocks"]
        _photograph(PICTURES / "card.png", [card], _DESKTOP, 384, page)
        _photograph(PICTURES / "home.png", [home], _DESKTOP, 390, page)
        if phone:
            others = [message_payload(view, clicks=True)["blocks"] for view in (drawn.details, views.handover())]
            _photograph(phone.resolve(), [card, home, *others], _PHONE, 1300, page)


if __name__ == "__main__":
    main()
