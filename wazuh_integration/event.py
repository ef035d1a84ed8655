"""What happened in an alert, in the same roles for every vendor: who did what, to what, and from where."""

from enum import Enum

from msgspec import Struct


class Label(str, Enum):
    """An enum that is hashed as quickly as its text. `Enum` does that in Python, and events are keys of many caches."""

    __hash__ = str.__hash__


class Family(Label):
    """The kind of log that an alert came from."""

    OTHER = ""
    WINDOWS = "windows"
    LINUX = "linux"
    INTEGRITY = "integrity"
    ANTIVIRUS = "antivirus"
    IDS = "ids"
    FIREWALL = "firewall"
    WEB = "web"
    CLOUD = "cloud"
    CONTAINER = "container"


class ActionOutcome(Label):
    UNKNOWN = ""
    SUCCESS = "success"
    FAILURE = "failure"
    BLOCKED = "blocked"


# The outcomes of an attempt that got nowhere.
IN_VAIN = (ActionOutcome.FAILURE, ActionOutcome.BLOCKED)


class ObjectKind(Label):
    NONE = ""
    FILE = "file"
    REGISTRY = "registry"
    GROUP = "group"
    ACCOUNT = "account"
    URL = "url"
    PORT = "port"
    SERVICE = "service"
    PROCESS = "process"
    SETTING = "setting"
    RESOURCE = "resource"


class Event(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """The roles besides the host, the actor (`Alert.account`) and the origin's address (`Alert.source`).

    Objects and commands can hold patient data, so an event is never stored. It is read again from the raw alert.
    """

    family: Family = Family.OTHER
    # The event id, operation, finding or signature name.
    action: str = ""
    outcome: ActionOutcome = ActionOutcome.UNKNOWN
    # Whether this is an attempt to authenticate. The outcome says how it ended.
    logon: bool = False
    # Whether the origin is an address of the site's own.
    inside: bool = False
    country: str = ""
    # What was acted on.
    object: str = ""
    object_kind: ObjectKind = ObjectKind.NONE
    # The account that was added to, or removed from, a group.
    member: str = ""
    # The paths of the program and its parent, and the command line or script.
    program: str = ""
    parent: str = ""
    command: str = ""
    # Only in exported labels, whose text is replaced by tokens: what was found in the real text.
    signs: bytes = b""
    sensitive: bool = False
    command_shape: bytes = b""
    knowledge: bytes = b""
    # The action is a finding from a field that could also hold clinical text, such as `virus` or `finding`.
    doubtful_action: bool = False
    # The vendor's own warning, as "severity: name", such as "high: unfamiliarFeatures". The severity is critical,
    # high, medium, low or unrated. It is empty where the vendor says that all is well.
    warning: str = ""
    # The parameters that decide, one `name=value` a line, such as "public=true". parameters.yaml has the names.
    parameters: str = ""
    # The person whom a Windows event names, where its actor is only the machine or one of the system's accounts.
    person: str = ""
    # The vendor's own service did this, as Exchange Online does every day. Its other fields say nothing of the site.
    housekeeping: bool = False
    # The public addresses in the command that lie in the site's own networks.
    own_addresses: tuple[str, ...] = ()
