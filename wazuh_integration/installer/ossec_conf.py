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
{timed_blocks}</ossec_config>
"""
# Wazuh's own commands that block an address on Linux and on Windows, with their scripts.
_BLOCKERS = {"firewall-drop": "firewall-drop", "netsh": "netsh.exe"}
_COMMAND = """\
  <command>
    <name>{name}</name>
    <executable>{script}</executable>
    <timeout_allowed>yes</timeout_allowed>
  </command>
"""
# It names no level, group or rule, so no alert sets it off. It only makes the command known to the API and the agents.
_TIMED_BLOCK = """\
  <active-response>
    <command>{name}</command>
    <location>local</location>
    <timeout>{seconds}</timeout>
  </active-response>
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


def with_block(conf: bytes, events: Path, block_seconds: int | None = None) -> bytes:
    """Raises ValueError. `block_seconds` is the timeout of the timed blocks: zero for none, and None for as it was."""
    outside = without_block(conf)
    if re.search(rb"<name>\s*custom-triage\s*</name>", without_comments(outside)):
        raise ValueError("it already has an <integration> named custom-triage. Remove that one")
    ours = list(_BLOCK.finditer(conf))
    before, after = (conf[: ours[0].start()], conf[ours[0].end() :]) if len(ours) == 1 else (outside, b"")
    if block_seconds is None:
        timeout = re.search(rb"<timeout>(\d+)", b"".join(block[0] for block in ours))
        block_seconds = int(timeout[1]) if timeout else 0
    body = _BODY.format(events=events, timed_blocks=_timed_blocks(before, block_seconds) if block_seconds else "")
    return before + b"\n" + _BEGIN + body.encode() + _END + b"\n" + after


def _timed_blocks(before: bytes, seconds: int) -> str:
    """Wazuh's default file defines both commands. Each must be defined before it is used."""
    commands = b"".join(re.findall(rb"(?s)<command>\s*<.*?</command>", without_comments(before)))
    defined = {name.decode() for name in re.findall(rb"<name>\s*([\w-]+)\s*</name>", commands)}
    missing = [_COMMAND.format(name=name, script=script) for name, script in _BLOCKERS.items() if name not in defined]
    return "".join([*missing, *(_TIMED_BLOCK.format(name=name, seconds=seconds) for name in _BLOCKERS)])
