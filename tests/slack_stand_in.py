"""A strict local Slack: the Web API and Socket Mode, with Slack's size and rate limits."""

import json
import queue
import re
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from slack_bot.payloads import to_request

BOT_TOKEN, APP_TOKEN, TEAM, CHANNEL = "xoxb-test-bot-secret", "xapp-test-app-secret", "T1", "C1"
ANALYST, LEAD = "UANALYST", "ULEAD"


# Answers with status 200 that no client expects, each as its content type and its body.
ODD_ANSWERS = {
    "a list": ("application/json", b"[1]"),
    "null": ("application/json", b"null"),
    "an unknown charset": ("application/json; charset=no-such", b'{"ok": true}'),
    "not UTF-8": ("application/json", b"\xff\xfe"),
    "a login page": ("text/html", b"<html>Sign in</html>"),
    "only ok": ("application/json", b'{"ok": true}'),
    "an error that is no word": ("application/json", b'{"ok": false, "error": {"a": 1}}'),
    "a cut-off archive": ("application/gzip", b"\x1f\x8b"),
}


class Refused(Exception):
    pass


def walk(value):
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from walk(item)


def text_of(message):
    """Everything that a reader sees."""
    parts = [part for part in walk(message) if isinstance(part.get("text"), str)]
    # A bold label runs on into the next piece of rich text.
    return "\n".join(
        part["text"].rstrip("\n") + "\0" * (part.get("style") == {"bold": True}) for part in parts
    ).replace("\0\n", "")


def buttons_of(message):
    return [part for part in walk(message.get("blocks")) if part.get("type") == "button"]


def menu_of(card):
    """The entries of a card's menu, by their labels."""
    menus = (part for part in walk(card.get("blocks")) if part.get("action_id") == "menu")
    return {option["text"]["text"]: option for menu in menus for option in menu["options"]}


def is_details(message):
    return message["text"].startswith("Details of incident")


# For each kind of field: the key of its state in a payload, and the key of its initial value.
_PICKERS = {
    "plain_text_input": ("value", "initial_value"),
    "users_select": ("selected_user", "initial_user"),
    "datepicker": ("selected_date", "initial_date"),
    "timepicker": ("selected_time", "initial_time"),
    "datetimepicker": ("selected_date_time", "initial_date_time"),
}


def state_of(element, choice):
    """What Slack reports for a field. With no choice, the field keeps its initial value."""
    if element["type"] in _PICKERS:
        key, initial = _PICKERS[element["type"]]
        return {"type": element["type"], key: element.get(initial) if choice is None else choice}
    if element["type"] in ("checkboxes", "multi_static_select"):
        options = element.get("initial_options", []) if choice is None else [{"value": value} for value in choice]
        return {"type": element["type"], "selected_options": options}
    labelled = {option["text"]["text"]: option for option in element["options"]}
    option = element.get("initial_option") if choice is None else labelled.get(choice, {"value": choice})
    return {"type": element["type"], "selected_option": option}


def filled_in(view, answers):
    values = {
        block["block_id"]: {block["element"]["action_id"]: state_of(block["element"], answers.get(block["block_id"]))}
        for block in view["blocks"]
        if block["type"] == "input"
    }
    return view | {"state": {"values": values}}


def reached(slack):
    """The incidents that any post has named."""
    return {int(number) for post in slack.posts for number in re.findall(r"Incident (\d+)", text_of(post))}


def check_blocks(blocks, most=50):
    if len(json.dumps(blocks)) > 11_000:
        raise Refused("msg_blocks_too_long")
    try:
        for block in Block.parse_all(blocks):
            block.to_dict()
    except (SlackObjectFormationError, AttributeError):
        raise Refused("invalid_blocks") from None
    for block in blocks:
        actions = [part["action_id"] for part in walk(block) if "action_id" in part]
        empty = any(part.get("text") == "" or part.get("elements") == [] for part in walk(block))
        long_field = any(len(field["text"]) > 2000 for field in block.get("fields", ()))
        if len(blocks) > most or empty or long_field or len(set(actions)) < len(actions):
            raise Refused("invalid_blocks")


class StandIn:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.channels, self.groups = {CHANNEL, "C2"}, {}
        self.scopes = "chat:write,commands,channels:read,groups:read"
        # The members of each channel. Without an entry, everyone who has used the stand-in counts as one.
        self.members, self._seen = {}, {ANALYST, LEAD}
        # The Home tab of each user, and the replies that took the place of a message that only one user saw.
        self.homes, self.replacements = {}, []
        self.posts, self.updates, self.whispers, self.views, self.calls = [], [], [], [], []
        # `posts` and `updates` leave out the details that follow each card in its thread. These are their posts.
        self.details = []
        # The id of the member with each mail address, and whether the app's Messages tab is on.
        self.addresses, self.messages_tab = {}, True
        # The links that Slack would have fetched for a preview, and the errors under the fields of the latest form.
        self.unfurled, self.form_errors = [], {}
        self.messages, self.rate_limited, self.malformed = {}, 0, []
        # By method: an error word, an HTTP status, an odd answer, "drop" or "accept and drop", each for one call.
        self.failures = defaultdict(deque)
        # Given a method and a body, returns such a failure or None.
        self.refuse = lambda method, body: None
        self.always, self.delay = {}, 0
        self._lock, self._numbers = threading.Lock(), count(1)
        self._last_post, self._update_times, self._triggers = {}, deque(), {}
        self._socket, self._acks = None, defaultdict(queue.Queue)
        self.connections = 0
        # Set this to a handler to give it each `Request` directly, without a socket.
        self.deliver = None
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._websocket = serve(self._talk, "127.0.0.1", 0, open_timeout=3, ping_interval=None, close_timeout=0.1)
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._websocket.serve_forever, daemon=True).start()
        self.base = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.base}/api/"

    def close(self):
        self._http.shutdown()
        self._http.server_close()
        self._websocket.shutdown()

    @property
    def cards(self):
        """As they stand now."""
        return [
            self.messages[post["ts"]]
            for post in self.posts
            if post["text"].startswith("Incident ") and post["ts"] in self.messages
        ]

    def details_of(self, card):
        """As they stand now."""
        return self.messages[[post["ts"] for post in self.details if post["thread_ts"] == card["ts"]][-1]]

    def direct_messages(self, user):
        """As they stand now."""
        return [self.messages[post["ts"]] for post in self.posts if post["channel"] == f"D{user}"]

    @property
    def everything(self):
        return json.dumps([body for _, body in self.calls], ensure_ascii=False)

    def _handler(self):
        slack = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                is_json = "json" in self.headers.get("Content-Type", "")
                body = json.loads(raw) if is_json else dict(parse_qsl(raw or urlsplit(self.path).query))
                time.sleep(slack.delay)
                with slack._lock:
                    method = urlsplit(self.path).path.rpartition("/")[2]
                    status, answer = slack._answer(method, body, self.headers.get("Authorization", ""))
                if status:
                    kind, content = (
                        answer if type(answer) is tuple else ("application/json", json.dumps(answer).encode())
                    )
                    with suppress(OSError):
                        self.send_response(status)
                        self.send_header("Content-Type", kind)
                        self.send_header("Content-Length", str(len(content)))
                        self.send_header("X-OAuth-Scopes", slack.scopes)
                        if status == 429:
                            self.send_header("Retry-After", str(answer.get("wait", 1)))
                        self.end_headers()
                        self.wfile.write(content)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        return Handler

    def _answer(self, method, body, authorization):
        self.calls.append((method, body))
        failure = self.failures[method].popleft() if self.failures[method] else self.always.get(method)
        failure = failure or self.refuse(method, body)
        if failure == "drop":
            return None, None
        if failure == 429:
            return failure, {"ok": False, "error": "ratelimited", "wait": self.always.get("Retry-After", 1)}
        if isinstance(failure, int):
            return failure, ("text/html", b"<html>down</html>")
        if failure in ODD_ANSWERS:
            return 200, ODD_ANSWERS[failure]
        try:
            token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
            if method != "respond" and authorization != f"Bearer {token}":
                raise Refused("invalid_auth")
            if failure not in (None, "accept and drop"):
                raise Refused(failure)
            answer = getattr(self, "_" + method.replace(".", "_"))(body) or {}
        except Refused as error:
            if failure is None and str(error) in ("invalid_blocks", "msg_blocks_too_long", "msg_too_long", "no_text"):
                self.malformed.append(body)
            self.rate_limited += failure is None and str(error) == "ratelimited"
            return 429 if str(error) == "ratelimited" else 200, {"ok": False, "error": str(error)}
        return (None, None) if failure else (200, {"ok": True, **answer})

    def _check(self, body):
        if body["channel"] not in self.channels:
            raise Refused("not_in_channel")
        if not body.get("text"):
            raise Refused("no_text")
        if len(body["text"]) > 4000:
            raise Refused("msg_too_long")
        check_blocks(body.get("blocks", []))

    def _chat_postMessage(self, body):
        self._check(body)
        if body["channel"].startswith("D") and not self.messages_tab:
            raise Refused("messages_tab_disabled")
        if body.get("thread_ts") and body["thread_ts"] not in self.messages:
            raise Refused("thread_not_found")
        if 0 <= self.clock() - self._last_post.get(body["channel"], 0) < 1:
            raise Refused("ratelimited")
        self._last_post[body["channel"]] = self.clock()
        message = body | {"ts": f"1700000000.{next(self._numbers):06d}", "at": self.clock()}
        self.messages[message["ts"]] = message
        (self.details if is_details(message) else self.posts).append(message)
        self._unfurl(body)
        return {"channel": body["channel"], "ts": message["ts"]}

    def _unfurl(self, body):
        if body.get("unfurl_links") is not False or body.get("unfurl_media") is not False:
            self.unfurled += re.findall(r"https?://[^\s|>]+", text_of(body))

    def _need(self, *scopes):
        if not set(scopes) <= set(self.scopes.split(",")):
            raise Refused("missing_scope")

    def _conversations_open(self, body):
        self._need("im:write")
        if not re.fullmatch(r"[UW][A-Z0-9]+", body["users"]):
            raise Refused("user_not_found")
        self.channels.add(f"D{body['users']}")
        return {"channel": {"id": f"D{body['users']}"}}

    def _users_lookupByEmail(self, body):
        self._need("users:read", "users:read.email")
        if body["email"].lower() not in self.addresses:
            raise Refused("users_not_found")
        return {"user": {"id": self.addresses[body["email"].lower()]}}

    def _users_info(self, body):
        self._need("users:read")
        return {"user": {"id": body["user"], "name": body["user"][1:].lower(), "real_name": body["user"][1:].title()}}

    def _chat_update(self, body):
        self._check(body)
        if body["ts"] not in self.messages:
            raise Refused("message_not_found")
        while self._update_times and not 0 <= self.clock() - self._update_times[0] < 60:
            self._update_times.popleft()
        if len(self._update_times) >= 50:
            raise Refused("ratelimited")
        self._update_times.append(self.clock())
        self.messages[body["ts"]] = body
        if not is_details(body):
            self.updates.append(body)

    def _chat_postEphemeral(self, body):
        self._check(body)
        self.whispers.append(body)

    def _respond(self, body):
        check_blocks(body.get("blocks", []))
        self._unfurl(body)
        (self.replacements if body.get("replace_original") else self.whispers).append(body)

    def _views_publish(self, body):
        if body["view"]["type"] != "home":
            raise Refused("invalid_arguments")
        check_blocks(body["view"]["blocks"], 100)
        self.homes[body["user_id"]] = body["view"] | {"id": f"VHOME{body['user_id']}"}
        return {"view": self.homes[body["user_id"]]}

    def _views_push(self, body):
        return self._views_open(body)

    def _conversations_members(self, body):
        self._need("channels:read")
        if body["channel"] not in self.channels:
            raise Refused("channel_not_found")
        members, first = sorted(self.members.get(body["channel"], self._seen)), int(body.get("cursor") or 0)
        last = first + min(int(body["limit"]), 200)
        return {"members": members[first:last], "response_metadata": {"next_cursor": str(last) * (last < len(members))}}

    def _views_open(self, body):
        if time.time() - self._triggers.pop(body["trigger_id"], 0) > 3:
            raise Refused("expired_trigger_id")
        if body["trigger_id"].endswith("view_submission"):
            # Slack takes the call, but its desktop client closes the new view together with the submitted one.
            return {"view": body["view"] | {"id": "VUNSEEN"}}
        return self._views_update(body | {"view_id": f"V{next(self._numbers)}"})

    def _views_update(self, body):
        View(**body["view"]).to_dict()
        check_blocks(body["view"]["blocks"], 100)
        self.views.append(body["view"] | {"id": body["view_id"]})
        return {"view": self.views[-1]}

    def _auth_test(self, body):
        return {"team_id": TEAM, "user_id": "UBOT"}

    def _usergroups_users_list(self, body):
        return {"users": self.groups[body["usergroup"]]}

    def _apps_connections_open(self, body):
        return {"url": f"ws://127.0.0.1:{self._websocket.socket.getsockname()[1]}/link?ticket=1"}

    def _talk(self, socket):
        socket.send(json.dumps({"type": "hello", "num_connections": 1}))
        self._socket = socket
        self.connections += 1
        with suppress(ConnectionClosed):
            for frame in socket:
                ack = json.loads(frame)
                self._acks[ack["envelope_id"]].put(ack)

    def refresh(self):
        self._socket.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def send(self, kind, payload):
        """Returns once it is acknowledged, and fails after Slack's three seconds."""
        envelope, trigger = f"E{next(self._numbers)}", f"trigger{next(self._numbers)}{payload.get('type', '')}"
        self._triggers[trigger], acks = time.time(), self._acks[envelope]
        if kind != "events_api":
            payload = {"trigger_id": trigger} | payload
        if self.deliver:
            return self._deliver_directly(to_request(payload, envelope))
        self._socket.send(
            json.dumps({"envelope_id": envelope, "type": kind, "payload": payload, "accepts_response_payload": True})
        )
        return acks.get(timeout=3)

    def _deliver_directly(self, request):
        if not request or request.kind != "form":
            return self.deliver(request)
        ack = {}
        self.deliver(request, lambda answer: ack.setdefault("payload", answer) is answer)
        return ack

    def _sender(self, user, team):
        self._seen.add(user)
        return {"user": {"id": user, "username": user[1:].lower(), "team_id": team}, "team": {"id": TEAM}}

    def _place(self, shown, answers):
        """What Slack says about where a click was made."""
        if shown.get("type") in ("home", "modal"):
            return {"container": {"type": "view", "view_id": shown["id"]}, "view": filled_in(shown, answers)}
        channel, ts = shown.get("channel", CHANNEL), shown.get("ts")
        container = {"type": "message", "channel_id": channel, "message_ts": ts or "1.1", "is_ephemeral": not ts}
        message = {"message": {"ts": ts, "text": shown["text"], "blocks": shown["blocks"]}} if ts else {}
        return {"channel": {"id": channel}, "container": container, "response_url": f"{self.base}/respond", **message}

    def _act(self, shown, action, user, team, stamp=None, answers=None):
        action |= {"action_ts": stamp or str(time.time())}
        place = self._place(shown, answers or {})
        return self.send(
            "interactive", {"type": "block_actions", "actions": [action], **place, **self._sender(user, team)}
        )

    def click(self, shown, label, user=ANALYST, team=TEAM, stamp=None, nth=0, answers=None):
        """Click a button of a message, a Home tab or a form, or choose in a card's menu.

        `answers` are what has been typed into the form.
        """
        if option := menu_of(shown).get(label):
            choice = {"type": "static_select", "action_id": "menu", "selected_option": option}
            return self._act(shown, choice, user, team, stamp)
        button = [button for button in buttons_of(shown) if button["text"]["text"] == label][nth]
        action = {"type": "button", "action_id": button["action_id"], "value": button.get("value")}
        return self._act(shown, action, user, team, stamp, answers)

    def select(self, shown, action_id, choice, user=ANALYST, team=TEAM, nth=0):
        """Choose in a menu, by an option's value or label, or give a picker its user, date or time."""
        menu = [part for part in walk(shown["blocks"]) if part.get("action_id") == action_id][nth]
        return self._act(shown, {"action_id": action_id, **state_of(menu, choice)}, user, team)

    def submit(self, view, user=ANALYST, **answers):
        """A field that is not named keeps its initial value."""
        for block in view["blocks"]:
            if block["type"] == "input" and not block.get("optional"):
                state = state_of(block["element"], answers.get(block["block_id"]))
                assert any(value is not None for key, value in state.items() if key != "type"), block["block_id"]
        payload = {"type": "view_submission", "view": filled_in(view, answers), **self._sender(user, TEAM)}
        ack = self.send("interactive", payload)
        answer = ack.get("payload") or {}
        self.form_errors = answer.get("errors", {})
        assert self.form_errors.keys() <= payload["view"]["state"]["values"].keys()
        if answer.get("response_action") == "update":
            self._views_update({"view": answer["view"], "view_id": view["id"]})
        return ack

    def open_home(self, user=ANALYST, tab="home"):
        self._seen.add(user)
        event = {"type": "app_home_opened", "user": user, "channel": "D-app", "tab": tab}
        return self.send("events_api", {"type": "event_callback", "team_id": TEAM, "event": event})

    def command(self, text, user=ANALYST, team=TEAM, channel="D-elsewhere"):
        self._seen.add(user)
        who = {"user_id": user, "user_name": user[1:].lower(), "team_id": team, "channel_id": channel}
        return self.send(
            "slash_commands", {"command": "/triage", "text": text, "response_url": f"{self.base}/respond", **who}
        )
