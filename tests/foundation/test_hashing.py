import hashlib
import runpy
import sys
from types import SimpleNamespace

import pytest

from foundation import hashing


def refuse(*_, **__):
    raise ValueError("disabled for FIPS")


@pytest.mark.parametrize("module", ["present", "missing", "refusing"])
def test_stored_keys_are_the_same_in_fips_mode(monkeypatch, module):
    text = "5710\0Überwachung"
    short, identity = (hashlib.blake2b(text.encode(), digest_size=size).digest() for size in (8, 7))
    monkeypatch.setattr(hashlib, "blake2b", refuse)
    if module != "present":
        monkeypatch.setitem(sys.modules, "_blake2", None if module == "missing" else SimpleNamespace(blake2b=refuse))
    fresh = runpy.run_path(hashing.__file__)
    assert fresh["short_hash"]("5710", "Überwachung") == short.hex()
    assert fresh["identity_hash"](text) == int.from_bytes(identity, "big")


def test_a_keyed_hash_is_stable_and_depends_on_its_key():
    # The first eight bytes of the SHA-256 test vector for "abc".
    assert hashing.keyed_hash(b"a", "bc") == 0xBA7816BF8F01CFEA
    assert hashing.keyed_hash(b"b", "bc") != hashing.keyed_hash(b"a", "bc")


def test_half_a_surrogate_pair_can_be_hashed():
    assert hashing.short_hash("\ud800") != hashing.short_hash("\ud801")
    assert hashing.identity_hash("\ud800") != hashing.keyed_hash(b"key", "\ud800")
