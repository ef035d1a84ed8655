import json
import time
from datetime import datetime

from slack_bot.blocks import MAX_SIZE, message_payload
from tests.slack_stand_in import buttons_of, text_of
from tests.support import T0, WEB, Bench, cli, novel, pc
from tests.triage.reports.sites import DAY, HOUR, QUIET, chatter, grave, words
from triage.incidents.actions import Actor, Origin, act_on_alert
from triage.reports.digest import Digest, last_due, post_digest_if_due
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store.draws import Draws
from triage.store.silences import Silence, Silences


def digest_of(site, since=T0 - 1, now=T0 + HOUR):
    return Digest(site.config, site.store, site.site, since, now).messages()


def test_the_digest_comes_once_a_day_with_every_section(posting, slack):
    unused = "- {id: old, action: suppress, match: {host: nowhere}, owner: o, reason: r, expires: 2026-03-12}"
    files = {"rules.yaml": f"{QUIET['files']['rules.yaml']}\n{unused}", "assets.csv": "name,match,core\nWeb,web-1,no\n"}
    site = posting(files, rules="rules.yaml", assets="assets.csv", digest={"at": "0:00"})
    for day in range(4):
        post_digest_if_due(site.config, site.store, site.site, T0 + day * DAY)
        site.deliver()
        site.clock.now = now = T0 + day * DAY + HOUR
        site.feed([*(chatter(agent=pc(n), time=now) for n in range(20)), raised(novel(day, 13), WEB, now)])
    site.feed([raised(alerts.vulnerability("CVE-2026-1"), pc(n), now) for n in range(150)])
    site.deliver()
    Silences(site.store).add(Silence(0, "host pacs-1", {"host": "pacs-1"}, now, now + DAY, "lead", "Upgrade"))
    before = len(slack.posts)
    for _ in range(2):
        post_digest_if_due(site.config, site.store, site.site, T0 + 4 * DAY + 5)
    site.deliver()
    figures, review = slack.posts[before:]
    for line in (
        "171 alerts: 1 forwarded in 1 incident, 170 suppressed",
        "20 of The backup job ran",
        "CVE-2026-1 (active), level 13, on 150 hosts",
        "Unanswered cards\n• Incident",
        "Silenced for maintenance: host pacs-1 until Fri 6 Mar 01:00 UTC",
        "Expiring: old (2026-03-12)",
        "No hit in 30 days: old",
        "150 hosts missing",
        "Drift in volume",
    ):
        assert line in text_of(figures)
    assert sum(button["action_id"] == "missed" for button in buttons_of(review)) == 5


def test_the_digest_keeps_its_local_time_across_a_clock_change(tmp_path):
    config = Bench(tmp_path, digest={"at": "8am", "timezone": "europe/vienna"}).config
    due, now = (datetime.fromisoformat(f"2026-03-29T{time}+02:00").timestamp() for time in ("08:00", "08:01"))
    assert (last_due(config, now), last_due(config, now - 120)) == (due, due - 23 * HOUR)


def test_a_clock_that_was_a_year_ahead_does_not_stall_the_digest(bench):
    for now in (T0 + 365 * DAY, T0, T0 + DAY):
        post_digest_if_due(bench.config, bench.store, bench.site, now)
    assert bench.store.outbox.pending() == 1


def test_a_late_alert_is_in_the_digest_of_the_day_it_arrived(tmp_path):
    site = Bench(tmp_path, **QUIET)
    site.feed([chatter(time=T0 - 5 * DAY)])
    assert "1 alert: " in words(digest_of(site))


def test_after_a_warm_up_the_last_24_hours_are_only_those(tmp_path):
    site, now = Bench(tmp_path, **QUIET), time.time()
    times = [now - day * DAY - HOUR for day in reversed(range(16))]
    lines = [line for n, at in enumerate(times) for line in (chatter(time=at), raised(novel(n, 13), pc(n), at))]
    (history := tmp_path / "history.json").write_bytes(b"\n".join(lines))
    cli("warm-up", history, "--config", site.config_file)
    said = cli("digest", "--config", site.config_file)
    assert "2 alerts: 1 forwarded in 1 incident, 1 suppressed" in said
    assert "Drift" not in said


def test_the_shadow_digest_lists_the_cards_and_does_not_call_them_noise(tmp_path):
    site = Bench(tmp_path, shadow=True, timezone="Europe/Vienna", **QUIET)
    harmless, attack = (alerts.event(100900, 13, "Data left the site", groups) for groups in ("chatter", "custom"))
    harmless["rule"]["level"] = 3
    site.feed([chatter(), *(raised(harmless, pc(1), T0 + n) for n in range(9)), raised(attack, pc(2), T0 + 60)])
    cards, noise = words(digest_of(site)[:1]).split("Top noise")
    assert "Cards that would have been posted\n• Incident 1: Data left the site on pc-2" in cards
    assert "01:01 CET" in cards
    assert "backup job" in noise
    assert "Data left" not in noise


def test_one_noisy_rule_does_not_push_another_card_off_the_list(tmp_path):
    site = Bench(tmp_path, shadow=True)
    site.feed([raised(novel(1, 15), pc(n), T0 + n * 40 * DAY) for n in range(6)] + [raised(grave(2), WEB, T0)])
    cards = words(digest_of(site)).partition("would have been posted\n")[2].splitlines()
    assert ["job c" in line for line in cards[:3]] == [False, True, False]


def test_threats_are_named_until_the_day_after_they_are_resolved(bench):
    bench.feed([raised(grave(n), pc(n), T0) for n in range(2)])
    bench.judge(2, "threat")
    next_week = T0 + 7 * DAY, T0 + 8 * DAY
    threats = words(digest_of(bench, *next_week)).partition("Confirmed threats\n")[2]
    assert threats.startswith(
        "• Incident 2: Vendor job b is late on pc-1, 1 alert. Threat, not resolved. Confirmed by u1"
    )
    bench.judge(2, "resolve")
    assert "Threat, resolved" in words(digest_of(bench))
    assert "Confirmed threats" not in words(digest_of(bench, *next_week))


def test_a_thousand_cards_stay_within_slacks_limits_and_are_not_cut(tmp_path):
    site = Bench(tmp_path, {"assets.csv": "name,match,core\nWards,pc-*,yes\n"}, assets="assets.csv", shadow=True)
    body = alerts.event(100900, 13, "Überlänge " * 15, "custom")
    site.feed([raised(body | {"rule": body["rule"] | {"id": str(n)}}, pc(n), T0) for n in range(1000)])
    sent = [json.dumps(message_payload(message, clicks=True)["blocks"]) for message in digest_of(site)]
    assert max(map(len, sent)) < MAX_SIZE
    assert "".join(sent).count("Wazuh rates it level 12 or more") == 25
    assert "and 975 more" in "".join(sent)


def test_samples_differ_and_their_weights_reach_the_miss_rate(tmp_path):
    site = Bench(tmp_path, digest={"samples": 2}, **QUIET)
    post_digest_if_due(site.config, site.store, site.site, T0 - 1)
    site.feed([*(chatter(time=T0 + n) for n in range(99)), chatter("export", 10)])
    post_digest_if_due(site.config, site.store, site.site, T0 + DAY)
    weights = Draws(site.store).weights()
    assert (weights[100], sorted(weights.values())) == (1, [1, 99])
    for seq in weights:
        verdict = "threat" if seq == 100 else "false_alarm"
        act_on_alert(
            site.store, site.store.alerts.get(seq), verdict, Actor("U1", "u1", str(seq)), T0 + DAY, Origin.SAMPLE
        )
    said = words(digest_of(site, T0 + DAY, T0 + 2 * DAY))
    assert "Miss rate: 1 of 2 reviewed samples were threats" in said
    assert "that is 1.0% of suppressed alerts" in said
