from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wazuh_integration.installer.ossec_conf import with_block, without_block

EVENTS = Path("/state/events.json")


@given(
    st.lists(
        st.sampled_from([b"<ossec_config>", b"</ossec_config>", b"\n", b"\n\n", b"<!-- caf\xe9 -->", b"\r\n"])
    ).map(b"".join)
)
def test_adding_twice_and_removing_leaves_the_same_bytes(conf):
    once = with_block(conf, EVENTS)
    assert once.count(b"<name>custom-triage</name>") == 1
    assert with_block(once, EVENTS) == once
    assert without_block(once) == conf


def test_what_was_added_after_the_block_stays():
    assert without_block(with_block(b"<a/>\n", EVENTS) + b"<b/>\n") == b"<a/>\n<b/>\n"
    assert without_block(with_block(b"<a/>", EVENTS) + b"<b/>") == b"<a/>\n<b/>"


def test_half_a_block_or_a_handmade_one_is_refused():
    with pytest.raises(ValueError, match="marks is missing"):
        without_block(with_block(b"", EVENTS)[:-30])
    with pytest.raises(ValueError, match="already has"):
        with_block(b"<integration><name>custom-triage</name></integration>", EVENTS)


def timed_blocks(conf):
    """The names that Wazuh would list in ar.conf, each with the elements of its block."""
    root = ElementTree.fromstring(b"<all>" + conf + b"</all>")
    defined = [command.findtext("name") for command in root.iterfind("ossec_config/command")]
    blocks = root.findall("ossec_config/active-response")
    assert all(defined.count(block.findtext("command")) == 1 for block in blocks)
    return {block.findtext("command") + block.findtext("timeout"): {part.tag for part in block} for block in blocks}


@pytest.mark.parametrize(
    "commands",
    [
        b"",
        b"<command>\n <name>netsh</name><executable>netsh.exe</executable></command>",
        b"<!-- <command><name>firewall-drop</name></command> -->",
    ],
)
def test_timed_blocks_are_set_off_by_no_alert_survive_an_upgrade_and_can_be_removed(commands):
    conf = b"<ossec_config>" + commands + b"</ossec_config>\n"
    timed = with_block(conf, EVENTS, 600)
    no_trigger = {"command", "location", "timeout"}
    assert timed_blocks(timed) == {"firewall-drop600": no_trigger, "netsh600": no_trigger}
    assert with_block(timed, EVENTS) == timed
    assert with_block(timed, EVENTS, 0) == with_block(conf, EVENTS)
    assert not timed_blocks(with_block(conf, EVENTS))
    assert without_block(timed) == conf
