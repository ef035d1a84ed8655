import pytest

from rules.sensitive import sensitive
from wazuh_integration.event import Event, ObjectKind

FILE, REGISTRY, GROUP = ObjectKind.FILE, ObjectKind.REGISTRY, ObjectKind.GROUP
SERVICES = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet\Services"


def class_of(kind, target):
    return sensitive(Event(object=target, object_kind=kind))


@pytest.mark.parametrize(
    ("kind", "target", "expected"),
    [
        (FILE, "/etc/sudoers.d/90-eve", "sudo rules"),
        (FILE, "/etc/shadow", "account database"),
        (FILE, "/home/ann/.ssh/authorized_keys", "SSH keys or settings"),
        (FILE, "/etc/pam.d/sshd", "authentication settings"),
        (FILE, "/etc/cron.d/job", "scheduled jobs"),
        (FILE, "/etc/systemd/system/a.service", "start-up programs"),
        (REGISTRY, r"HKU\S-1\Software\Microsoft\Windows\CurrentVersion\Run\Helper", "start-up programs"),
        (REGISTRY, r"HKLM\\Software\\Microsoft\\Windows\\CurrentVersion\\Run", "start-up programs"),
        (FILE, "/etc/ld.so.preload", "code loaded into other programs"),
        (REGISTRY, SERVICES + r"\Spooler\ImagePath", "program of a service"),
        (FILE, r"C:\Windows\System32\drivers\etc\hosts", "name resolution"),
        (FILE, r"C:\inetpub\wwwroot\a.aspx", "script in a web root"),
        (REGISTRY, r"HKLM\SOFTWARE\Microsoft\Windows Defender\Exclusions\Paths\C:\x", "audit or antivirus settings"),
        (GROUP, "Domain Admins", "administrator group or role"),
        (GROUP, "Domänen-Admins", "administrator group or role"),
        (GROUP, "Администраторы", "administrator group or role"),
        (GROUP, "Admins. del dominio", "administrator group or role"),
        (GROUP, "wheel", "administrator group or role"),
        (ObjectKind.RESOURCE, "Global Administrator", "administrator group or role"),
        (ObjectKind.SETTING, "msDS-AllowedToDelegateTo", "directory permissions or delegation"),
        (ObjectKind.PROCESS, r"C:\Windows\system32\lsass.exe", "credentials in memory or on disk"),
    ],
)
def test_a_sensitive_object_is_named(kind, target, expected):
    assert class_of(kind, target) == expected


@pytest.mark.parametrize(
    ("kind", "target"),
    [
        (FILE, ""),
        (FILE, "/etc/mtab"),
        (FILE, "/etc/shadow-"),
        (FILE, "/etc/cron.d/job.dpkg-new"),
        (FILE, "/home/ann/.ssh/known_hosts"),
        (FILE, "/var/www/uploads/scan.pdf"),
        (FILE, r"C:\Users\Administrator\notes.txt"),
        (ObjectKind.URL, "/www/index.php"),
        (REGISTRY, SERVICES + r"\W32Time\Config\LastKnownGoodTime"),
        (REGISTRY, SERVICES + r"\CDPUserSvc_4a3f1\ImagePath"),
        (REGISTRY, r"HKU\S-1\Software\Microsoft\Windows\CurrentVersion\RunNotification"),
        (GROUP, "Radiology"),
    ],
)
def test_routine_bookkeeping_is_not_sensitive(kind, target):
    assert class_of(kind, target) == ""
