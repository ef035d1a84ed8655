"""Our one block in ossec.conf, edited as text: the file has several roots, and no XML parser keeps it as it was."""

import re
from pathlib import Path

# No tags in these comments: wazuh-control greps the file for some, comments included.
_BEGIN = b"<!-- wazuh-triage: begin. install.sh rewrites everything up to the end mark. -->"
_END = b"<!-- wazuh-triage: end -->"
# The line break before the block is ours too, so that removal restores a file with or without a final one.
_BLOCK = re.compile(rb"(?s)(?:\r?\n)?" + re.escape(_BEGIN) + rb".*?" + re.escape(_END) + rb"(\r?\n)?")
_BODY = """
<ossec_config>
  <integration>
    <name>custom-triage</name>
    <alert_format>json</alert_format>
  </integration>
  <localfile>
    <log_format>json</log_format>
    <location>{events}</location>
    <only-future-events>no</only-future-events>
  </localfile>
</ossec_config>
"""


def without_comments(xml: bytes) -> bytes:
    return re.sub(rb"(?s)<!--.*?-->", b"", xml)


def without_block(conf: bytes) -> bytes:
    """Raises ValueError."""
    # What an administrator has added after the block keeps its own line.
    rest = _BLOCK.sub(lambda block: (block[1] or b"") if _splits_a_line(conf, block) else b"", conf)
    if _BEGIN in rest or _END in rest:
        raise ValueError("one of the wazuh-triage marks is missing. Remove the block and the other mark by hand")
    return rest


def _splits_a_line(conf: bytes, block: re.Match[bytes]) -> bool:
    return block.end() < len(conf) and block.start() > 0 and not conf[: block.start()].endswith(b"\n")


def with_block(conf: bytes, events: Path) -> bytes:
    """Raises ValueError."""
    outside = without_block(conf)
    if re.search(rb"<name>\s*custom-triage\s*</name>", without_comments(outside)):
        raise ValueError("it already has an <integration> named custom-triage. Remove that one")
    block = b"\n" + _BEGIN + _BODY.format(events=events).encode() + _END + b"\n"
    return _BLOCK.sub(lambda _: block, conf) if len(_BLOCK.findall(conf)) == 1 else outside + block
