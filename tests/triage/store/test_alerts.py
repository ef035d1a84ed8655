from tests.support import T0, Bench, pc
from triage.scenarios import alerts
from triage.store.state import existing_store


def test_a_stored_alert_is_read_again_with_the_sites_own_networks(tmp_path):
    site = Bench(tmp_path, inside=["93.184.216.0/24"])
    decision = site.one(alerts.ssh_logon("anna", "93.184.216.34"), pc(1), T0)
    for store in (site.store, existing_store(site.config)):
        assert store.alerts.whole(store.alerts.get(decision.seq)).alert.event.inside


def test_features_are_stored_short_and_come_back_whole(tmp_path):
    site = Bench(tmp_path, {"assets.csv": "name,match,core\nPACS,pc-1,yes"}, assets="assets.csv")
    for body, host in ((alerts.antivirus_update(), pc(1)), (alerts.sudo("eve", "/bin/cat /etc/shadow"), pc(2))):
        decision = site.one(body, host, T0)
        assert site.store.alerts.get(decision.seq).features == decision.features
    assert site.store.value("SELECT length(features) FROM alerts WHERE seq = 1") < len(decision.features) / 2
