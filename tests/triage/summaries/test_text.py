import pytest

from slack_bot.terminal import Terminal
from triage.messages import Item, Message
from triage.summaries.text import inert, with_links


@pytest.mark.parametrize(
    ("typed", "markup"),
    [
        ("See https://t.example.org/1?a=1&b=2.", "See <https://t.example.org/1?a=1&amp;b=2>."),
        ("<!channel> <@U1> @here", "&lt;!channel&gt; &lt;@U1&gt; (at)here"),
        ("<https://evil.example|the ticket>", "&lt;<https://evil.example>|the ticket&gt;"),
        ("javascript:alert(1) \u202e", "javascript:alert(1)"),
        ("A long link: https://t.example.org/" + "x" * 60, "A long link: …"),
    ],
)
def test_an_analysts_link_is_usable_but_can_neither_mention_nor_hide_where_it_leads(typed, markup):
    assert with_links(typed, 60) == markup


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("shell.php on iam.amazonaws.com", "shell.php on iam.amazonaws.com"),
        ("user.account.privilege.grant", "user.account.privilege.grant"),
        ("Win64/Filecoder.Akira.B", "Win64/Filecoder.Akira.B"),
        (r"C:\Windows\Microsoft.NET\a.exe",) * 2,
        ("evil.Zip", "evil[.]Zip"),
        ("evil.co.grant evil.com-x evil.xn--p1ai", "evil[.]co[.]grant evil[.]com-x evil[.]xn--p1ai"),
        ("www.evil.newtld evil.newtld/a http://e.newtld", "www[.]evil[.]newtld evil[.]newtld/a http[:]//e[.]newtld"),
        ("s3.amazonaws.com/evil/a", "s3[.]amazonaws[.]com/evil/a"),
        ("evil.s3.amazonaws.com", "evil.s3[.]amazonaws[.]com"),
        ("iam.amazonaws.com.evil.net", "iam[.]amazonaws[.]com[.]evil[.]net"),
    ],
)
def test_only_names_that_cannot_lead_to_an_attacker_are_left_as_they_are(text, shown):
    assert inert(text, 100) == shown


def test_the_terminal_prints_only_the_new_lines_of_an_edited_message(capsys):
    terminal = Terminal()
    _, ts = terminal.post("", Message("First seen", (Item("one"),)))
    for _ in range(2):
        terminal.update("", ts, Message("First seen", (Item("one"), Item("two"))))
    assert [line for line in capsys.readouterr().out.split("\n") if line.startswith("│")] == ["│ one", "│ two"]
