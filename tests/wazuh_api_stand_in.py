"""A local Wazuh 4.14 server API, with the habits of the real one that its specification does not show."""

import base64
import json
import re
import time
from collections import deque
from contextlib import suppress
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler
from itertools import count
from urllib.parse import parse_qs, urlsplit

from tests.receiver import LocalServer
from triage.scenarios import alerts

USERNAME, PASSWORD = "triage", "an API pässword"
_SELECTABLE = {"id", "name", "ip", "status", "lastKeepAlive", "group", "os.name", "os.platform", "os.version"}


class Problem(Exception):
    """An HTTP status, and what is wrong."""


def _result(done, failed=(), total=None):
    """Failures come with HTTP 200. `error` stays 0 where nothing failed, even if nothing was done."""
    failures = [{"error": {"code": code, "message": "It did not work"}, "id": [agent]} for agent, code in failed]
    totals = {"total_affected_items": len(done) if total is None else total, "total_failed_items": len(failures)}
    data = {"affected_items": done, "failed_items": failures, **totals}
    return {"data": data, "error": 0 if not failures else 2 if done else 1}


def report_of(request, command="add", rule=651, level=3):
    """The alert that Wazuh raises when a script logs its input."""
    parameters = {"extra_args": [], "alert": request["alert"], "program": "active-response/bin/firewall-drop"}
    logged = {"version": "1", "origin": {"module": "wazuh-execd"}, "command": command, "parameters": parameters}
    return alerts.event(rule, level, "A script was called", "ossec active_response", **logged)


class WazuhApi(LocalServer):
    def __init__(self, certificate=None):
        self.version, self.rights = "4.14.7", {"active-response:command", "agent:read"}
        self.commands = {"firewall-drop600": 600, "netsh600": 600, "disable-account0": 0}
        self.agents, self.switched_off, self.forbidden = {}, set(), set()
        self.add(alerts.Agent("000", "manager", "127.0.0.1"))
        # Every request as its method and path, and each response that was passed on, as its agent and body.
        self.requests, self.passed_on, self.tokens, self.most_in_a_page = [], [], set(), 100_000
        # For each of the next responses: an HTTP status, "expire" for its token, "drop", "pass on and drop" or "html".
        self.failures = deque()
        # A request for one of these paths gets no answer until `release` is set.
        self.hanging, self._numbers = set(), count()
        super().__init__(self._handler(), certificate)
        self.settings = {"url": self.url, "username": USERNAME}

    def add(self, agent, platform="ubuntu", groups=(), status="active", heard=None):
        stamp = datetime.fromtimestamp(heard or time.time(), timezone.utc).isoformat(timespec="seconds")
        system = {"name": platform.title(), "platform": platform}
        item = {**agent._asdict(), "status": status, "lastKeepAlive": stamp, "os": system}
        self.agents[agent.id] = item | ({"group": ["default", *groups]} if int(agent.id) else {})

    def _answer(self, method, path, query, authorization, body):
        if (method, path) == ("POST", "/security/user/authenticate"):
            if authorization != f"Basic {base64.b64encode(f'{USERNAME}:{PASSWORD}'.encode()).decode()}":
                raise Problem(401, "Wrong user or password")
            self.tokens.add(token := f"token.{next(self._numbers)}")
            return {"data": {"token": token}, "error": 0}
        failure = self.failures.popleft() if method == "PUT" and self.failures else None
        if failure == "expire":
            self.tokens.clear()
        if authorization.removeprefix("Bearer ") not in self.tokens:
            raise Problem(401, "The token is not valid")
        if isinstance(failure, int):
            raise Problem(failure, "As the test asked")
        if failure in ("drop", "html"):
            return None if failure == "drop" else b"<html>Sign in</html>"
        if (method, path) == ("PUT", "/active-response") and self.version < "5":
            answer = self._respond(query.get("agents_list"), json.loads(body))
            return None if failure == "pass on and drop" else answer
        return self._read(path, query) if method == "GET" else self._read("", query)

    def _read(self, path, query):
        if path == "/":
            return {"data": {"api_version": self.version}, "error": 0}
        if path == "/security/users/me/policies":
            return {"data": {right: {"agent:id:*": "allow"} for right in self.rights} | {"rbac_mode": "white"}}
        if path == "/manager/configuration":
            if "manager:read" not in self.rights:
                raise Problem(403, "No right")
            blocks = [{"command": name.removesuffix(str(s)), "timeout": str(s)} for name, s in self.commands.items()]
            return _result([{"active-response": blocks}])
        if path != "/agents":
            raise Problem(404, "No such path")
        if not set(query.get("select", "id").split(",")) <= _SELECTABLE:
            raise Problem(400, "No such field")
        agents = list(self.agents.values()) if "agent:read" in self.rights else []
        first, most = int(query.get("offset", 0)), min(int(query.get("limit", 500)), self.most_in_a_page)
        return _result(agents[first : first + most], total=len(agents))

    def _respond(self, listed, body):
        agents = list(self.agents) if listed is None else listed.split(",")
        if not all(re.fullmatch(r"\d{3,}", agent) for agent in agents) or set(body) - {"command", "arguments", "alert"}:
            raise Problem(400, "A faulty id or field")
        if "active-response:command" not in self.rights or self.forbidden & set(agents):
            raise Problem(403, "No right")
        codes = {agent: self._fault(agent, body["command"]) for agent in agents if agent != "000"}
        done = [agent for agent, code in codes.items() if not code]
        self.passed_on += [(agent, body) for agent in done]
        return _result(done, [(agent, code) for agent, code in codes.items() if code])

    def _fault(self, agent, command):
        if agent not in self.agents:
            return 1701
        if self.agents[agent]["status"] != "active":
            return 1707
        if agent in self.switched_off:
            return 1750
        return 0 if command.startswith("!") or command in self.commands else 1652

    def _handler(self):
        api = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                query = {name: values[0] for name, values in parse_qs(url.query, keep_blank_values=True).items()}
                api.requests.append((self.command, url.path))
                if url.path in api.hanging:
                    api.release.wait()
                try:
                    status = 200
                    answer = api._answer(self.command, url.path, query, self.headers.get("Authorization", ""), body)
                except Problem as problem:
                    status, answer = problem.args[0], {"title": "Error", "detail": problem.args[1]}
                if answer is not None:
                    content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
                    with suppress(OSError):
                        self.send_response(status)
                        self.send_header("Content-Length", str(len(content)))
                        self.end_headers()
                        self.wfile.write(content)

            do_GET = do_POST = do_PUT = answer

            def log_message(self, *_):
                pass

        return Handler
