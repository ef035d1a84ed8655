import errno
import gzip
import os
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wazuh_integration.parser import MAX_ALERT_BYTES
from wazuh_integration.sources.follower import Follower


class Wazuh:
    """Writes and rotates alerts.json as analysisd and monitord do."""

    def __init__(self, folder):
        self.log, self._month, self._day, self.written = folder / "alerts.json", folder / "2026/Mar", 0, []
        self._month.mkdir(parents=True)
        self.rotate()

    def rotate(self):
        self._day += 1
        self.log.unlink(missing_ok=True)
        (today := self._month / f"ossec-alerts-{self._day:02d}.json").touch()
        os.link(today, self.log)

    def compress(self):
        for path in self._month.glob("*.json"):
            if not path.samefile(self.log):
                path.with_suffix(".json.gz").write_bytes(gzip.compress(path.read_bytes()))
                path.unlink()

    def append(self, content):
        with self.log.open("ab") as file:
            file.write(content)

    def write(self):
        self.written.append(b'{"id": %d, "padding": "%s"}\n' % (len(self.written), b"x" * 200))
        self.append(self.written[-1])


def drain(follower):
    return [line for _ in range(40) for line in follower.take(2)]


def test_the_first_start_is_from_the_end_and_half_a_line_waits(tmp_path):
    wazuh = Wazuh(tmp_path)
    wazuh.append(b'{"old": 1}\n{"ha')
    follower = Follower(wazuh.log)
    assert drain(follower) == []
    wazuh.append(b'lf": 2}\n')
    assert drain(follower) == [b'{"half": 2}\n']


def test_a_file_that_appears_late_or_is_truncated_is_read_from_its_start(tmp_path):
    follower = Follower(log := tmp_path / "alerts.json")
    assert drain(follower) == []
    assert "does not exist" in follower.problem
    for content in (b"a long first line\n", b"short\n", b"longer than what was there before\n"):
        log.write_bytes(content)
        assert drain(follower) == [content]
    assert not follower.problem


def test_a_line_past_the_limit_is_one_line(tmp_path):
    wazuh = Wazuh(tmp_path)
    follower = Follower(wazuh.log)
    wazuh.append(b"x" * (3 * MAX_ALERT_BYTES) + b"\nnext\n")
    assert list(map(len, drain(follower))) == [MAX_ALERT_BYTES + 1, 5]


def test_a_damaged_archive_does_not_stop_the_rest(tmp_path):
    wazuh = Wazuh(tmp_path)
    position = Follower(wazuh.log).position()
    for step in (wazuh.write, wazuh.rotate, wazuh.compress, wazuh.write):
        step()
    (tmp_path / "2026/Mar/ossec-alerts-01.json.gz").write_bytes(b"junk")
    assert drain(Follower(wazuh.log, position)) == wazuh.written[1:]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(["write", "write", "write", "rotate", "compress", "take", "take", "restart"]), max_size=28)
)
def test_every_line_is_read_once_and_in_order_whatever_happens(steps):
    with TemporaryDirectory() as folder:
        wazuh, read = Wazuh(Path(folder)), []
        follower = Follower(wazuh.log)
        position = follower.position()
        for step in steps:
            if step == "take":
                if lines := follower.take(2):
                    read, position = read + lines, follower.position()
            elif step == "restart":
                follower = Follower(wazuh.log, position)
            else:
                getattr(wazuh, step)()
        assert read + drain(follower) == wazuh.written


def test_a_first_start_on_an_empty_file_leaves_the_archives_alone(tmp_path):
    wazuh = Wazuh(tmp_path)
    for step in (wazuh.write, wazuh.rotate, wazuh.compress):
        step()
    time.sleep(0.1)
    assert drain(Follower(wazuh.log)) == []


@pytest.mark.parametrize("failing_line", [0, 1, 2])
def test_an_archive_is_taken_up_again_after_a_read_error(tmp_path, monkeypatch, failing_line):
    wazuh = Wazuh(tmp_path)
    position = Follower(wazuh.log).position()
    for step in (*[wazuh.write] * 4, wazuh.rotate, wazuh.compress, wazuh.write):
        step()
    readline, calls = gzip.GzipFile.readline, count()

    def failing_once(file, size):
        if next(calls) == failing_line:
            raise OSError(errno.EIO, "Input/output error")
        return readline(file, size)

    monkeypatch.setattr(gzip.GzipFile, "readline", failing_once)
    # Lines of the failed batch may come twice. The pipeline decides them once.
    assert list(dict.fromkeys(drain(Follower(wazuh.log, position)))) == wazuh.written


def test_a_last_line_written_while_the_clock_was_ahead_does_not_hide_the_archives(tmp_path):
    wazuh = Wazuh(tmp_path)
    wazuh.append(b"old\n")
    os.utime(wazuh.log, (0, 0))
    wazuh.rotate()
    follower = Follower(wazuh.log)
    wazuh.append(b"misdated\n")
    os.utime(wazuh.log, (time.time() + 365 * 86400,) * 2)
    assert follower.take(9) == [b"misdated\n"]
    wazuh.append(b"while stopped\n")
    wazuh.rotate()
    wazuh.compress()
    assert Follower(wazuh.log, follower.position()).take(9) == [b"while stopped\n"]


def test_small_archives_share_a_batch(tmp_path):
    (log := tmp_path / "alerts.json").touch()
    position = Follower(log).position()
    (folder := tmp_path / "2026/Mar").mkdir(parents=True)
    for day in range(1, 6):
        (folder / f"ossec-alerts-0{day}.json").write_bytes(b"day %d\n" % day)
    follower = Follower(log, position)
    assert follower.take(3) == [b"day 1\n", b"day 2\n", b"day 3\n"]
    assert Follower(log, follower.position()).take(9) == [b"day 4\n", b"day 5\n"]
