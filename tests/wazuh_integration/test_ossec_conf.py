from pathlib import Path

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
