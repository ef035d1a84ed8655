"""As much of Wazuh's decoding and rule matching as our XML uses, with PCRE2."""

from xml.etree import ElementTree

import pcre2

from tests.support import ROOT


def load(name):
    return ElementTree.fromstring(f"<all>{(ROOT / 'rules/wazuh' / name).read_text()}</all>")


def decode(line):
    decoders = load("wazuh-triage-dicom-decoders.xml")
    if not all(pcre2.search(prematch.text, line) for prematch in decoders.iter("prematch")):
        return None
    found = (
        (each.findtext("order"), pcre2.search(each.findtext("regex"), line))
        for each in decoders
        if each.findtext("regex")
    )
    return {name: match[1] for name, match in found if match}


def deepest_rule(name, fields, parent=None):
    """Siblings are tried from the highest level down, and the first that matches wins."""
    rules = [rule for rule in load(name).iter("rule") if rule.findtext("if_sid") == parent]
    for rule in sorted(rules, key=lambda rule: -int(rule.get("level"))):
        conditions = [*rule.iter("field"), *rule.iter("location")]
        if all(pcre2.search(each.text, str(fields.get(each.get("name", "location"), ""))) for each in conditions):
            child = deepest_rule(name, fields, rule.get("id"))
            return rule if child is None else child
    return None
