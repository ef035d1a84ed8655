import pytest

from tests.wazuh_integration.raw_alerts import line, windows
from wazuh_integration.parser import parse
from wazuh_integration.processes import Process, process_of

MD5, SHA256 = "a" * 32, "b" * 64


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            windows(
                1,
                processGuid="{B34BC01C-1}",
                parentProcessGuid="{00000000-0000-0000-0000-000000000000}",
                processId="20",
                parentProcessId="10",
                parentCommandLine=r'"C:\a.exe" > b',
                hashes=f"MD5={MD5.upper()},IMPHASH={'c' * 32}",
            ),
            Process("b34bc01c-1", "", "20", "10", r'"C:\a.exe" > b', (("imphash", "c" * 32), ("md5", MD5))),
        ),
        (windows(4688, newProcessId="0x14", processId="0xa"), Process(pid="20", parent_pid="10")),
        (line("audit", {"audit": {"pid": "20", "ppid": "10"}}), Process(pid="20", parent_pid="10")),
        (
            line(data={"process": {"pid": 20, "parent": {"pid": 10, "command_line": "sh", "hash": {"md5": MD5}}}}),
            Process(pid="20", parent_pid="10", parent_command="sh"),
        ),
        (line(syscheck={"sha256_after": SHA256, "md5_before": MD5}), Process(hashes=(("sha256", SHA256),))),
        (windows(1, processId="many", hashes="SHA256=short"), Process()),
    ],
)
def test_ids_and_hashes_have_one_spelling_for_every_log(raw, expected):
    assert process_of(parse(raw)) == expected
