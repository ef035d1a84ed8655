import pytest

from foundation.errors import InputError
from tests.support import cli
from triage.config import load_config, load_secrets


def config_of(tmp_path, text):
    (tmp_path / "config.yaml").write_bytes(text.encode())
    return tmp_path / "config.yaml"


def test_as_people_type_it_with_paths_relative_to_the_file(tmp_path):
    config = load_config(
        config_of(
            tmp_path,
            "\ufeff---\r\nState-Dir: s\r\nshadow: Yes\r\nassets:\r\nslack:\r\n  leads: U1\r\ndigest: {at: 7:30}\r\n",
        )
    )
    assert (config.state, config.shadow, config.assets, config.slack.leads, config.digest.at) == (
        tmp_path / "s",
        True,
        "",
        ("U1",),
        "7:30",
    )
    assert load_config(config_of(tmp_path, "# nothing\n")).device == "auto"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slack: {chanel: C1}", "unknown key `slack.chanel`. Did you mean `channel`?"),
        ("threshold: 5", "`threshold`"),
        ("device: gpu", "`device` is 'gpu'"),
        ("rules: a\nrules: b", "line 2: `rules` appears twice"),
        ("slack:\n\tchannel: C1", "Indent with spaces"),
        ("slack: {leads: ['@ann']}", "not a name"),
        ("indexer: {url: 'http://indexer.invalid'}", "https://"),
        ("webhooks: [{url: 'http://tickets.invalid'}]", "`webhooks[0].url` would send data across the network"),
        ("webhooks: [{url: 'http://127.0.0.1.example.invalid'}]", "in the clear"),
        ("webhooks: [{url: 'https://a:b@tickets.invalid'}]", "holds a user name or password"),
        ("webhooks: [{url: 'https://tickets.invalid:port'}]", "no web address"),
        ("webhooks: [{name: tickets}]", "`webhooks[0]` needs one address"),
        ("webhooks: [{url_env: A}, {url_env: A}]", "`webhooks[1]` repeats"),
        ("webhooks: [{url_env: A, signing_key_env: whsec_abc}]", "`webhooks[0].signing_key_env` must be a name"),
        ("webhooks: [{url_env: A, match: {hots: a}}]", "Did you mean `host`?"),
        ("heartbeat: {url: 'http://monitor.invalid'}", "`heartbeat.url` would send"),
        ("- a", "keys with values"),
        ("assets: gone.csv", "gone.csv: No such file"),
        ("model: nowhere", "`model` must name a folder"),
    ],
)
def test_a_mistake_is_one_message(tmp_path, text, message):
    said = cli("demo", "--config", config_of(tmp_path, text), tmp_path / "config.yaml", fails=True)
    assert message in said
    assert str(tmp_path) in said
    assert len(said.splitlines()) == 1


def test_tokens_come_only_from_a_protected_file(tmp_path):
    config = load_config(config_of(tmp_path, "secrets_file: s.env"))
    (tmp_path / "s.env").write_bytes(b"SLACK_APP_TOKEN=\r\nexport SLACK_BOT_TOKEN='xoxb-1'\r\n")
    (tmp_path / "s.env").chmod(0o644)
    with pytest.raises(InputError, match="chmod o-rwx"):
        load_secrets(config)
    (tmp_path / "s.env").chmod(0o600)
    assert (load_secrets(config).bot_token, load_secrets(config).app_token) == ("xoxb-1", "")


@pytest.mark.parametrize(
    ("text", "zones"),
    [
        ("", ("UTC", "UTC")),
        ("timezone: Europe/Vienna", ("Europe/Vienna", "Europe/Vienna")),
        ("digest: {timezone: Asia/Tokyo}", ("Asia/Tokyo", "Asia/Tokyo")),
        ("{timezone: Europe/Vienna, digest: {timezone: UTC}}", ("Europe/Vienna", "UTC")),
    ],
)
def test_the_site_and_its_digest_share_a_zone_unless_both_are_set(tmp_path, text, zones):
    config = load_config(config_of(tmp_path, text))
    assert (config.zone.key, config.digest_zone.key) == zones
