import pytest

from foundation.errors import InputError
from rules.indicator_lists import read_indicators
from rules.indicators import Indicators
from tests.wazuh_integration.raw_alerts import line
from wazuh_integration.parser import parse


def matches(tmp_path, listed, **data):
    (tmp_path / "list").write_text(listed)
    return [found for found, _ in Indicators([tmp_path / "list"]).within(parse(line(data=data)))]


@pytest.mark.parametrize("value", ["", "scanner", "see https://tickets.example/1", 'a, "b', "10:30"])
def test_a_quoted_key_of_a_cdb_list_is_read_whatever_its_value(tmp_path, value):
    assert matches(tmp_path, f'"2001:db8::66":{value}\n', srcip="2001:db8::66") == ["2001:db8::66"]


def test_the_second_line_of_a_comment_is_no_indicator(tmp_path):
    listed = 'indicator,comment\n203.0.113.9,"imitates\nhospital.example, see ticket"\nevil.example,x\n'
    assert matches(tmp_path, listed, srcip="203.0.113.9", domain="hospital.example") == ["203.0.113.9"]
    assert matches(tmp_path, listed, domain="evil.example") == ["evil.example"]


@pytest.mark.parametrize("rest", ["203.0.113.2,b\n", '203.0.113.2,"b"\n'])
def test_an_unclosed_quote_does_not_swallow_rows_in_silence(tmp_path, rest):
    with pytest.raises(InputError, match="unclosed quote"):
        matches(tmp_path, f'203.0.113.1,"a\n{rest}')


def read(tmp_path, listed):
    (tmp_path / "list").write_text(listed)
    return {each.name + each.path or str(*each.subnets) for each in read_indicators(tmp_path / "list")}


SHA_512, MD5 = "ab" * 64, "cd" * 16
HOSTS = """# A feed
127.0.0.1 localhost localhost.localdomain
255.255.255.255\tbroadcasthost
::1 localhost ip6-loopback
fe80::1%lo0 localhost
ff02::1 ip6-allnodes
0.0.0.0 0.0.0.0
127.0.0.1\ta.example
0.0.0.0 b.example c.example # both seen at news.example
"""


@pytest.mark.parametrize(
    ("listed", "indicators"),
    [
        (HOSTS, "a.example b.example c.example"),
        (
            f"http://a.example/x.exe\nbücher.example\n{SHA_512}\n" * 2,
            f"a.example/x.exe xn--bcher-kva.example {SHA_512}",
        ),
        ("straße.example\nhxxps[://]a[.]example\nb(dot)example\n", "xn--strae-oqa.example a.example b.example"),
        ("http://203.0.113.9:81/bins\nhttp://u:p@a.example/\n", "203.0.113.9/bins a.example"),
        (
            f"203.0.113.1, 203.0.113.2 a.example;{MD5}\nb.example and c.example\n",
            f"203.0.113.1 203.0.113.2 a.example {MD5} b.example c.example",
        ),
        ("203.0.113.0 - 203.0.113.3\n198.51.100.0 255.255.255.0\n", "203.0.113.0/30 198.51.100.0/24"),
        ("; A list, by lists.example\n198.51.100.0/24 ; SBL1\n", "198.51.100.0/24"),
        (
            "203.0.113.9:scanner of a.example\n10.:\nb.example:\n2001:db8::1\n",
            "203.0.113.9 10.0.0.0/8 b.example 2001:db8::1",
        ),
        ('Type,Indicator,URL\nip,"203.0.113.1, 203.0.113.2",https://report.example/1\n', "203.0.113.1 203.0.113.2"),
        (
            "IP address;URL;SHA-512\n203.0.113.1;-;\n;a.example/x;" + SHA_512,
            f"203.0.113.1 a.example/x {SHA_512}",
        ),
        ("\ufeffindicator\na.example\n\ufeffindicator\nb.example\n", "a.example b.example"),
        ('id,indicator\n#1,203.0.113.1\n# A remark, in "words\n#2,a.example\n', "203.0.113.1 a.example"),
        ("indicator;note\n203.0.113.1, 203.0.113.2;x\n", "203.0.113.1 203.0.113.2"),
        ("note;indicator\nseen, twice;203.0.113.1\n; a.example\n", "203.0.113.1 a.example"),
        ('note,indicator\n"seen; twice",203.0.113.1\n', "203.0.113.1"),
    ],
    ids=range(15),
)
def test_a_list_is_read_whole_and_as_it_is_meant(tmp_path, caplog, listed, indicators):
    assert read(tmp_path, listed) == set(indicators.split())
    assert not caplog.messages


@pytest.mark.parametrize("valid_row_first", [False, True])
@pytest.mark.parametrize(
    "row",
    [
        *("203.0.113.999", "203.0.113.0/33", "ab" * 17, "someone@a.example", "a..example", "1. 203.0.113.7"),
        *("203.0.113.7 203.0.113.888", "10.0.0.53 a.example", "0.0.0.0 a..example", "ip,203.0.113.7"),
    ],
)
def test_a_row_that_cannot_be_read_is_refused_wherever_it_stands(tmp_path, row, valid_row_first):
    with pytest.raises(InputError, match=f"line {1 + valid_row_first}: "):
        read(tmp_path, "203.0.113.1\n" * valid_row_first + f"{row}\n203.0.113.2\n")


@pytest.mark.parametrize(
    ("listed", "named"),
    [
        ("Bad things of March\n203.0.113.1\n", "line 1, 'bad things of march'"),
        ("203.0.113.1 attacked hospital.example\n", "line 1, 'hospital.example'"),
        ("203.0.113.1,https://tickets.example/7\n", "line 1, 'https://tickets.example/7'"),
        ("203.0.113.1,vendor.example\n" * 3, "line 1, 'vendor.example'"),
        ("ip,victim\n203.0.113.1,10.0.0.5\n", "line 2, '10.0.0.5'"),
        ("note,ip\nx,203.0.113.1\n!now,203.0.113.2\n", "line 3, '!now 203.0.113.2'"),
        ("ip,note\n203.0.113.1,x\n#203.0.113.2,x\n", "line 3, '#203.0.113.2 x'"),
        ("203.0.113.1\n127.0.0.1\n", "line 2, '127.0.0.1'"),
    ],
)
def test_what_is_taken_for_a_remark_is_named(tmp_path, caplog, listed, named):
    assert read(tmp_path, listed) == {"203.0.113.1"}
    assert named in caplog.text


def test_each_kind_matches_an_alert(tmp_path):
    assert matches(tmp_path, HOSTS, srcip="127.0.0.1", query="www.a.example") == ["a.example"]
    assert matches(tmp_path, SHA_512, sha512=SHA_512.upper()) == [SHA_512]
    assert matches(tmp_path, "http://a.example/x.exe", query="a.example") == ["a.example"]
    assert matches(tmp_path, "http://203.0.113.9/x.exe", dstip="203.0.113.9") == ["203.0.113.9"]
    for listed in ("Bücher.example", "xn--bcher-kva.example"):
        for seen in ("bücher.example", "xn--bcher-kva.example"):
            assert matches(tmp_path, listed, domain=seen) == ["xn--bcher-kva.example"]


def test_a_url_on_a_shared_host_does_not_list_the_host(tmp_path):
    listed = "https://github.com/Evil/tool"
    assert matches(tmp_path, listed, url="https://github.com/evil/tool/a.exe?x=1") == ["github.com/evil/tool"]
    assert matches(tmp_path, listed, http={"hostname": "github.com", "url": "/evil/tool"}) == ["github.com/evil/tool"]
    assert not matches(tmp_path, listed, url="https://github.com/evil/toolbox", query="github.com")


@pytest.mark.parametrize(
    ("listed", "indicators"),
    [
        ("# Start\tEnd\n198.51.100.0\t198.51.100.255\t24\t912\tA NET\tUS\tNone\n", "198.51.100.0/24"),
        ("Start IP;End IP;Seen\n203.0.113.8;203.0.113.11;today\n", "203.0.113.8/30"),
        ("first_ip,last_ip\n203.0.113.8,203.0.113.11\n", "203.0.113.8/30"),
        ("203.0.113.8,203.0.113.11\n", "203.0.113.8 203.0.113.11"),
        ("from,to\n203.0.113.8,203.0.113.11\n", "203.0.113.8 203.0.113.11"),
    ],
)
def test_two_addresses_are_a_range_only_under_such_a_header_or_around_a_whole_block(tmp_path, listed, indicators):
    assert read(tmp_path, listed) == set(indicators.split())
