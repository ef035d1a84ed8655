import pytest

from foundation.domains import is_top_level_domain, registered_domain


@pytest.mark.parametrize(
    ("host", "domain"),
    [("CDN.Example.co.uk", "example.co.uk"), ("a.b.XN--P1AI", "b.xn--p1ai"), ("pc7.ward.local", ""), ("a b.com", "")],
)
def test_the_registered_domain(host, domain):
    assert registered_domain(host) == domain


def test_a_top_level_domain_may_be_in_punycode():
    assert [is_top_level_domain(label) for label in ("org", "xn--p1ai", "exe")] == [True, True, False]
