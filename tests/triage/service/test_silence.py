from msgspec import structs

from tests.support import T0, WEB, novel, pc, until
from triage.scenarios.alerts import raised
from triage.service.silence import Silence
from wazuh_integration.alert import HostKind

HOUR = 3600
CORE = {"assets.csv": "name,match,core\nArchive,pc-1,yes\n"}


def test_a_device_a_core_host_and_the_feed_each_get_one_notice_and_one_on_recovery(posting, slack):
    site = posting(CORE, assets="assets.csv")
    heard = {name: site.one(novel(1), pc(n)) for n, name in enumerate(("ordinary", "core", "device"))}
    device = structs.replace(heard["device"].alert.host, name="firewall", kind=HostKind.DEVICE)
    heard["device"] = structs.replace(heard["device"], alert=structs.replace(heard["device"].alert, host=device))
    site.deliver()
    silence, before = Silence(site.store, site.site, HOUR), len(slack.posts)
    for hours, silent in (
        (30, ()),
        (3, ["ordinary"]),
        (3, ["device"]),
        (1, ()),
        (3, ["core"]),
        (1, ()),
        (3, heard),
        (3, ()),
    ):
        for _ in range(hours * 6):
            site.clock.now += 600
            silence.heard(decision for name, decision in heard.items() if name not in silent)
            silence.report(site.clock.now)
            site.deliver()
    assert [" ".join(post["text"].split()[:4]) for post in slack.posts[before:]] == [
        text for name in ("firewall", "pc-1", "Wazuh") for text in (f"No alerts from {name}", f"Alerts from {name} are")
    ]


def test_the_running_service_notices_that_alerts_have_stopped(service, slack):
    running = service(silence_minutes=0.02).start()
    running.hook(raised(novel(1), WEB, T0))
    until(lambda: any(post["text"].startswith("No alerts from Wazuh") for post in slack.posts))
