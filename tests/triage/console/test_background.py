import threading

import pytest

from tests.support import until
from triage.console.background import Background


def test_slow_work_is_started_once_and_its_result_kept():
    background, may_finish, runs = Background(), threading.Event(), []

    def work():
        runs.append(may_finish.wait(30))
        return len(runs)

    assert [background.result("key", work, wait_s=0) for _ in range(3)] == [None] * 3
    may_finish.set()
    assert until(lambda: background.result("key", work, fresh_s=600)).value == 1
    assert background.result("key", work, fresh_s=600).value == 1
    assert until(lambda: background.result("key", work).value > 1)


def test_a_failure_is_raised_and_the_work_tried_again():
    background = Background()
    with pytest.raises(ZeroDivisionError):
        background.result("key", lambda: 1 / 0, wait_s=30)
    assert background.result("key", lambda: 1, wait_s=30).value == 1
