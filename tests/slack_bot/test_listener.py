import threading
import time

import pytest

from slack_bot.blocks import form_errors
from slack_bot.client import Slack
from slack_bot.listener import Listener
from tests.slack_stand_in import APP_TOKEN, BOT_TOKEN
from triage.messages import Field, Form

FORM = Form("note", "Add a note", fields=(Field("note", "Note"),))


@pytest.fixture
def listen(slack):
    """Starts a listener on the stand-in's socket, and returns the event that is set when the test ends."""
    stop, threads = threading.Event(), []

    def start(handle):
        threads.append(
            threading.Thread(target=Listener(Slack(BOT_TOKEN, slack.url), APP_TOKEN, handle).run, args=[stop])
        )
        threads[-1].start()
        while not slack.connections:
            time.sleep(0.01)

    yield start, stop
    stop.set()
    threads[-1].join()


def test_slow_handlers_hold_up_no_acknowledgement(slack, listen):
    start, stop = listen
    started = threading.Semaphore(0)
    start(lambda *_: (started.release(), stop.wait()))
    for _ in range(15):
        slack.command("search x")
        assert started.acquire(timeout=10)


def test_a_form_is_answered_in_its_acknowledgement_unless_its_handler_is_slow(slack, listen):
    start, stop = listen

    def handle(request, steer):
        if request.kind == "command":
            Slack(BOT_TOKEN, slack.url).open_form(request.trigger, FORM)
        elif request.answers["note"] == "slow":
            stop.wait()
        else:
            steer(form_errors("note", "Say more."))

    start(handle)
    slack.command("x")
    while not slack.views:
        time.sleep(0.01)
    slack.submit(slack.views[0], note="quick")
    assert slack.form_errors == {"note": "Say more."}
    assert "payload" not in slack.submit(slack.views[0], note="slow")
