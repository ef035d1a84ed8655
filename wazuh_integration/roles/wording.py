"""What plain words say: whether something was a logon, how it ended, and whether text is safe to keep."""

import re
from functools import lru_cache
from pathlib import Path

from wazuh_integration.event import ActionOutcome

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_KNOWN = frozenset(re.sub(r"#.*", "", Path(__file__).with_name("words.txt").read_text("utf-8")).split())
_ENDING = re.compile(r"(s|es|d|ed|ing|ly)$")
_LOG_LEVELS = ("debug", "info", "notice", "warn", "warning", "error", "event")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z_.:/-]{1,79}")

_BLOCKED = re.compile(
    r"\b(block(ed|ing)?|drop(ped)?|den(y|ied)|reject(ed)?|refused?|reset (both|client|server)|quarantined?|prevent(ed)?"
    r"|forbidden|clear session)\b"
)
_FAILED = re.compile(
    r"\b(fail\w*|unsuccessful\w*|invalid|incorrect|wrong|bad|unauthori[sz]ed|fraud|locked|lockout|illegal|missed|brute"
    r"|(not|never) (\w+ )?(success\w*|authenticated|allowed|accepted|permitted|logged)|unable|could not|cannot"
    r"|(unknown|non existent|no such) user|(log ?(in|on)|sign ?in|auth\w*) error)\b"
)
_SUCCEEDED = re.compile(
    r"\b(success\w*|succeeded|accept(ed)?|allow(ed)?|permit(ted)?|pass(ed)?|granted|approved|authenticated"
    r"|(logged|signed) (in|on)|tunnel up|(user|vpn|client) connected)\b"
)
_RESULTS = {
    **dict.fromkeys(("true", "yes", "ok", "done", "completed", "valid"), ActionOutcome.SUCCESS),
    **dict.fromkeys(("false", "no", "error", "nok", "ko", "timeout", "expired"), ActionOutcome.FAILURE),
}
_NO_ERROR = re.compile(r"0|0x0+|0\.0+|false|no|ok|success\w*|no ?error", re.IGNORECASE)
_LOGON = re.compile(
    r"\b(log ?(in|on)s?|(logged|signed) (in|on)|sign ?(in|on)s?|authenticat\w+|auth|authn|tunnel up"
    r"|(user|vpn) connected|(failed|invalid|incorrect|wrong|bad|accepted) (password|credentials?)"
    r"|password (check )?failed|bind fail\w*)\b"
)
_LOGOFF = re.compile(r"\b((log|logged|sign|signed) ?(off|out)|session (closed|end\w*)|disconnected|tunnel down)\b")
# Managing how people log on is no logon: CreateLoginProfile, "two-factor authentication disabled".
_MANAGING = re.compile(
    r"\b(creat\w+|updat\w+|delet\w+|chang\w+|modif\w+|add(ed)?|remov\w+|regist\w+|enroll\w*|enabled?|disabled?|reset|set"
    r"|get|list|config\w*|polic\w+|settings?|scripts?|banner)\b"
)
_SOUNDS_LIKE_A_THREAT = re.compile(
    r"malware|malicious|trojan|ransom|backdoor|rootkit|exploit|botnet|adware|spyware|"
    r"hacktool|phish|shellcode|web.?shell"
    r"|beacon|miner\b|brute.?force|port.?scan|(sql|code|command).?injection|traversal|overflow|code.execution|credential"
    r"|mimikatz|cobalt.?strike|eicar|\b(cve-\d|xss|d?dos\b|rce\b|c2\b|w(in)?(32|64)\b)|^(et|gpl) ",
    re.IGNORECASE,
)
_A_WARNING = re.compile(
    r"\b(suspicious|hijacked|compromised|fraud(ulent)?|malware|phish(ing)?|breached|leaked|password leak|spamming"
    r"|impossible travel|(threat|attack|anomaly|risk) (detect\w*|warning|start)|secret scanning alert create)\b"
)
_ABOUT_A_SETTING = re.compile(
    r"\b(polic(y|ies)|rules?|config\w*|settings?|filter|list|get|describe|set|update|new|remove|delete|simulat\w+)\b"
)
_A_DETECTOR = re.compile(r"\b(n?ids|ips|waf|[exn]dr|intrusion|anti ?virus|malware|threats?|exploits?)\b")
_SUCCESS_GROUPS = frozenset({"authentication_success", "authentication_succeeded", "login_success"})
_FAILURE_GROUPS = frozenset(
    {"authentication_failed", "authentication_failures", "invalid_login", "win_authentication_failed", "login_denied"}
    | {"authentication_failure", "login_failed"}
)


def plain_words(text: str) -> str:
    """`UserLoginFailed` and `user.login_failed` both become `user login failed`."""
    return " ".join(_WORD.findall(text)).lower()


def is_known_word(word: str) -> bool:
    word = word.lower()
    stem = _ENDING.sub("", word)
    return any(form in _KNOWN for form in (word, word[:-1] * (word[-1:] in "sd"), stem, f"{stem}e")) or (
        stem != word and stem[-2:-1] == stem[-1:] and stem[:-1] in _KNOWN
    )


@lru_cache(maxsize=4096)
def is_plain_wording(text: str) -> bool:
    """Whether the text is made only of everyday words of IT, so that it cannot name a patient."""
    words = _WORD.findall(text)
    return bool(words) and all(map(is_known_word, words))


@lru_cache(maxsize=4096)
def is_operation(text: str) -> bool:
    """Whether the value of an unknown vendor's `action` is the name of an operation, rather than free text."""
    if is_plain_wording(text):
        return text.lower() not in _LOG_LEVELS
    words = _WORD.findall(text)
    # A programmer's name for an operation has no spaces or digits, and is mostly made of everyday words.
    return bool(_IDENTIFIER.fullmatch(text)) and 2 * sum(map(is_known_word, words)) > len(words)


def sounds_like_a_threat(text: str) -> bool:
    return _SOUNDS_LIKE_A_THREAT.search(text) is not None


@lru_cache(maxsize=4096)
def is_warning(operation: str) -> bool:
    """Whether an event's name is itself a warning, as `suspicious_login` is and `Set-MalwareFilterPolicy` is not."""
    words = plain_words(operation)
    return bool(_A_WARNING.search(words)) and not _ABOUT_A_SETTING.search(words)


def is_finding(text: str, field: str, rule_text: str, is_connection: bool) -> bool:
    """In a hospital, a field called `virus`, `attack`, `finding` or `signature` may well be about a patient.

    So it names a finding only if it sounds like one, if the rule is a detector's, or if it is a connection's signature.
    """
    if is_connection and field.endswith(("signature", "attack")):
        return True
    return sounds_like_a_threat(text) or _A_DETECTOR.search(plain_words(rule_text)) is not None


def _said(words: str) -> ActionOutcome:
    if "followed by a success" in words or re.search(r"\bsuccess\w* .*\bafter\b", words):
        return ActionOutcome.SUCCESS
    if _BLOCKED.search(words):
        return ActionOutcome.BLOCKED
    if _FAILED.search(words):
        return ActionOutcome.FAILURE
    return ActionOutcome.SUCCESS if _SUCCEEDED.search(words) else ActionOutcome.UNKNOWN


def _of_result(result: str, is_logon_page: bool) -> ActionOutcome:
    if re.fullmatch(r"[1-5]\d\d(\.0+)?", result):
        # A logon page answers a wrong password with status 200 too.
        served = ActionOutcome.UNKNOWN if is_logon_page else ActionOutcome.SUCCESS
        return served if result < "400" else ActionOutcome.FAILURE
    return _RESULTS.get(result.lower()) or _said(plain_words(result))


def _is_logon(words: str) -> bool:
    return bool(_LOGON.search(words)) and not _MANAGING.search(words)


@lru_cache(maxsize=8192)
def logon_and_outcome(
    logon: bool | None,
    outcome: ActionOutcome,
    groups: tuple[str, ...],
    signature: str,
    action: str,
    category: str,
    response: str,
    result: str,
    error: str,
) -> tuple[bool, ActionOutcome]:
    """Whether an alert is an attempt to authenticate, and how it ended.

    `logon` and `outcome` are what the table says, if anything. Fields and groups come next, and the rule's own words
    last. Where they disagree a failure wins, since many logs call an event a success when it was merely recorded.
    """
    action, signature = plain_words(action), plain_words(signature)
    if _is_logon(plain_words(category)):
        action = f"{plain_words(category)} {action}"
    by_groups = ActionOutcome.UNKNOWN
    if not _FAILURE_GROUPS.isdisjoint(groups):
        by_groups = ActionOutcome.FAILURE
    if not _SUCCESS_GROUPS.isdisjoint(groups) and (not by_groups or _said(signature) is ActionOutcome.SUCCESS):
        by_groups = ActionOutcome.SUCCESS
    by_wording = False
    if logon is None:
        by_wording = _is_logon(signature)
        logon = bool(by_groups or _is_logon(action)) and not _LOGOFF.search(f"{action} {signature}")
    if not outcome:
        # An operation's name tells its outcome only for a logon, or if it is nothing else: BlockUser blocks nothing.
        signs = {
            _said(action) if logon or by_wording or " " not in action else ActionOutcome.UNKNOWN,
            _said(plain_words(response)),
            _of_result(result, is_logon_page=by_wording and not logon),
            by_groups,
        }
        if error:
            signs.add(ActionOutcome.SUCCESS if _NO_ERROR.fullmatch(error) else ActionOutcome.FAILURE)
        ranked = (ActionOutcome.BLOCKED, ActionOutcome.FAILURE, ActionOutcome.SUCCESS)
        outcome = next((sign for sign in ranked if sign in signs), ActionOutcome.UNKNOWN)
        if (logon or by_wording) and outcome is not ActionOutcome.FAILURE and not by_groups:
            outcome = _said(signature) or outcome
    logon = logon or (by_wording and bool(outcome) and not _LOGOFF.search(f"{action} {signature}"))
    return logon, ActionOutcome.FAILURE if logon and outcome is ActionOutcome.BLOCKED else outcome
