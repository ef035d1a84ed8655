import pytest

from rules.detections.deletions import deleted_paths


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/usr/bin/rm -rf /srv/dicom /tmp/a 2> /dev/null", ("/srv/dicom", "/tmp/a")),
        ('sudo -u app sh -c "cd /srv && rm -r old"', ("old",)),
        (r'cmd.exe /c del /f /q "D:\Ward Files\a.txt" 2>nul', ("d:/ward files/a.txt",)),
        (r"powershell Remove-Item -Path D:\Studies -Recurse -ErrorAction Stop", ("d:/studies",)),
        ("find /var/cache /srv -mtime +3 -delete", ("/var/cache", "/srv")),
        ("find /srv -name '*.dcm' -exec rm {} ;", ("/srv",)),
        ("find /srv -name '*.dcm'", ()),
        ("docker rm web", ()),
        ("echo rm /srv", ()),
    ],
)
def test_what_a_command_deletes(command, expected):
    assert deleted_paths(command) == expected
