"""What the network may suppress from the first day."""

import pytest

from tests.support import WEB, trifle
from tests.triage.engine.scripted import HIGH, Scripted
from triage.scenarios import alerts


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


def test_plain_noise_from_training_goes_by_its_score(site):
    assert site.see(alerts.antivirus_update()).reason == "low_score"
    assert site.see(alerts.antivirus_update(), at=60, score=HIGH).reason == "high_score"


@pytest.mark.parametrize(
    "body",
    [
        trifle(1),
        alerts.sudo("ann", "/bin/ls"),
        alerts.changed_user("ann", "root"),
        alerts.ssh_logon("ann", "10.1.0.5"),
        alerts.web_error("10.20.0.1", "/a?id=1' union select password from users--"),
    ],
    ids=["unknown kind", "command", "change of user", "remote logon", "injection"],
)
def test_a_low_score_hides_neither_an_unknown_kind_nor_a_telling_detail(site, body):
    assert site.see(body).forwarded


def test_the_first_minutes_of_a_rate_that_training_never_saw_are_forwarded(site):
    decisions = site.all([(alerts.antivirus_update(), WEB, n) for n in range(300)])
    assert (decisions[0].forwarded, decisions[-1].forwarded) == (False, True)
