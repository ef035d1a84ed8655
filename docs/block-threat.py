#!/usr/bin/env python3
"""An example of an active response: puts the source of a confirmed threat in a firewall's block list for a day.

1. Save this on the manager as /var/ossec/active-response/bin/block-threat, owned by root:wazuh with mode 750.
2. Add this to ossec.conf, outside the installer's block, and restart Wazuh:

    <ossec_config>
      <command>
        <name>block-threat</name>
        <executable>block-threat</executable>
        <extra_args>/var/www/html/blocked.txt</extra_args>
        <timeout_allowed>yes</timeout_allowed>
      </command>
      <active-response>
        <command>block-threat</command>
        <location>server</location>
        <rules_id>119103</rules_id>
        <timeout>86400</timeout>
      </active-response>
    </ossec_config>

3. Click Threat on a card with an outside source, and look for that address in the file.

If your site uses public addresses internally, exclude them below too. Undo does not lift a block, so edit the file for
that. The script is tested with messages in the format that Wazuh documents, but has not run in a real Wazuh.
"""

import ipaddress
import json
import sys
from pathlib import Path

message = json.loads(sys.stdin.readline())
parameters = message["parameters"]
block_list = Path(parameters["extra_args"][0])
try:
    address = ipaddress.ip_address(parameters["alert"]["data"]["wazuh_triage"]["source_ip"])
except (KeyError, ValueError):
    sys.exit()  # The incident has no source address.
if not address.is_global:
    sys.exit()  # An internal address may be a clinical device.

if message["command"] == "add":
    # Wazuh times each block by this key, and answers "abort" if it is already in force.
    keys = {"version": 1, "origin": {"name": "block-threat", "module": "active-response"}}
    print(json.dumps({**keys, "command": "check_keys", "parameters": {"keys": [str(address)]}}), flush=True)
    if json.loads(sys.stdin.readline())["command"] != "continue":
        sys.exit()

blocked = set(block_list.read_text().split()) if block_list.exists() else set()
blocked = blocked | {str(address)} if message["command"] == "add" else blocked - {str(address)}
block_list.write_text("".join(f"{entry}\n" for entry in sorted(blocked)))
