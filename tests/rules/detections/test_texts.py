import base64

from rules.detections.texts import LONGEST_TEXT, clipped, command_text, path_text, word_text


def test_spellings_of_a_path_are_one_text():
    assert path_text(r"\"C:\\Temp\\A.exe\"  \\\\srv\\c$") == path_text(r"c:\te^mp\a.exe \\srv\c$")
    assert path_text(r"c:\temp\a.exe \\srv\c$") == "c:/temp/a.exe //srv/c$"


def test_a_command_is_decoded_and_its_lines_become_statements():
    script = base64.b64encode("Wh`oami.exe\r\n$a.Execute() `\n  -x".encode("utf-16-le")).decode()
    assert command_text(f"pwsh -enc {script}") == "pwsh -enc whoami ; $a.execute() -x"


def test_names_are_split_into_words():
    assert word_text("DeactivateMFADevice") == "deactivatemfadevice ; deactivate mfa device"


def test_a_long_text_keeps_both_ends():
    text = clipped("first " + "x" * 100_000 + " last")
    assert (text[:5], text[-4:], len(text)) == ("first", "last", LONGEST_TEXT + 1)
