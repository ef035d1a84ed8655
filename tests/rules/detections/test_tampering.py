import pytest

from tests.rules.detections.example_alerts import tampering
from tests.wazuh_integration.raw_alerts import line, windows
from wazuh_integration.parser import parse

DEFENDER = r"HKLM\SOFTWARE\Microsoft\Windows Defender"
EVENT_LOG_START = r"HKLM\System\CurrentControlSet\Services\EventLog\Start"


def ran(command, description="A process was created"):
    return windows(4688, description=description, commandLine=command)


def auditctl(auid):
    return line("audit", {"audit": {"exe": "/sbin/auditctl", "auid": auid, "execve": {"a0": "auditctl", "a1": "-D"}}})


def cloud(**fields):
    return line("aws", {"aws": fields})


def exchange(value):
    parameters = [{"Name": "AuditEnabled", "Value": value}]
    return line("office365", {"office365": {"Operation": "Set-Mailbox", "Parameters": parameters}})


@pytest.mark.parametrize(
    "raw",
    [
        windows(1102),
        ran('"C:\\Windows\\wevtutil.exe"  cl Security'),
        ran("w^evtutil clear-log System"),
        ran("powershell Clear-EventLog -LogName Security"),
        ran("rm -f /var/log/auth.log"),
        ran("sh -c ': > /var/log/wtmp'"),
        line(description="The appliance's log was cleared"),
    ],
    ids=range(7),
)
def test_a_log_was_cleared(raw):
    assert tampering(parse(raw)) == "logs_cleared"


OFF = [
    windows(7040, "System", param3="disabled", param4="EventLog"),
    windows(7040, "System", param3="Deaktiviert", param4="WazuhSvc"),
    windows(4719, subjectUserName="ann", auditPolicyChangesId="%%8448"),
    windows(5001, groups="windows_defender"),
    windows(5007, product_Name="Defender", new_Value=DEFENDER + r"\Exclusions\Paths\C:\x = 0x0"),
    windows(5007, product_Name="Defender", new_Value=DEFENDER + r"\DisableAntiSpyware = 0x1"),
    windows(13, targetObject=EVENT_LOG_START, details="DWORD (0x00000004)"),
    windows(2003, settingType="1", settingValue="00000000"),
    ran("/usr/bin/systemctl --now disable auditd.service"),
    ran("service falcon-sensor stop"),
    ran("grep a b; setenforce 0"),
    ran('net stop "Windows Event Log"'),
    ran("sc config WinDefend start= disabled"),
    ran("auditpol /set /category:* /success:disable"),
    ran("Add-MpPreference -ExclusionPath C:\\x"),
    ran("Set-MpPreference -DisableRealtimeMonitoring $true"),
    ran(f'reg add "{DEFENDER}" /v DisableAntiSpyware /t REG_DWORD /d 1'),
    ran("netsh advfirewall set allprofiles state off"),
    auditctl("1000"),
    line("audit", {"audit": {"type": "MAC_STATUS", "enforcing": "0", "auid": "0"}}),
    line("audit", {"audit": {"type": "CONFIG_CHANGE", "res": "1"}}, full_log="audit_enabled=0 old=1 auid=1000 res=1"),
    cloud(eventName="StopLogging"),
    exchange("False"),
    line(description="Acme: real-time protection was turned off"),
]
EVERYDAY = [
    windows(1102, "Microsoft-Windows-TerminalServices-RDPClient/Operational"),
    windows(7040, "System", param3="disabled", param4="BITS"),
    windows(7040, "System", param3="demand start", param4="WinDefend"),
    windows(4719, subjectUserName="ann", auditPolicyChanges="Success added"),
    windows(4719, subjectUserName="PC-1$", auditPolicyChanges="Success removed"),
    windows(5007, product_Name="Defender", old_Value=DEFENDER + r"\Exclusions\Paths\C:\x = 0x0"),
    windows(5007, product_Name="Defender", new_Value=DEFENDER + r"\DisableAntiSpyware = 0x0"),
    windows(13, targetObject=EVENT_LOG_START, details="DWORD (0x00000002)"),
    windows(5025, description="The Windows Firewall service has been stopped"),
    ran("$a = Get-WmiObject -Class AntiVirusProduct", "Powershell tampering with antivirus class"),
    ran("reg query HKLM\\x /v DisableAntiSpyware", "Defender may be disabled"),
    ran("grep 'systemctl stop auditd' notes"),
    ran("systemctl restart auditd"),
    ran("systemctl stop nginx; systemctl status auditd"),
    ran("auditpol /get /category:*"),
    ran("wevtutil el"),
    ran("rm /var/log/auth.log.4.gz"),
    ran("echo a >> /var/log/messages"),
    ran("Set-MpPreference -DisableRealtimeMonitoring $false"),
    ran("CmdletsToExport = 'Clear-EventLog', 'Get-EventLog'"),
    auditctl("4294967295"),
    line("audit", {"audit": {"type": "DAEMON_END", "auid": "0"}}, "Auditd service stopped"),
    cloud(eventName="StopLogging", errorCode="AccessDenied"),
    exchange("True"),
    line("sca", {"sca": {"policy": "CIS"}}, "Ensure that the event log cannot be cleared"),
]


@pytest.mark.parametrize("raw", OFF, ids=range(len(OFF)))
def test_protection_was_switched_off(raw):
    assert tampering(parse(raw)) == "protection_off"


@pytest.mark.parametrize("raw", EVERYDAY, ids=range(len(EVERYDAY)))
def test_looking_restarting_and_shutting_down_are_no_tampering(raw):
    assert tampering(parse(raw)) == ""
