"""The compiled form of our own rules is what their files say."""

import pytest

from rules.sigma.compilation import read_cache
from rules.sigma.library import why_unusable
from rules.sigma.shipped import COMPILED_NAME, compile_folder, folders, shipped_detections


@pytest.mark.parametrize("folder", folders(), ids=lambda folder: folder.name)
def test_the_compiled_form_is_up_to_date(folder):
    fresh = compile_folder(folder, {})
    is_current = read_cache(folder / COMPILED_NAME) == fresh
    assert is_current, "Run `python -m rules.sigma`, and commit what it writes."


def test_each_has_an_id_of_its_own_and_a_log_source_and_fields_that_exist():
    own = shipped_detections()
    assert len(own.by_id) == len(own.rules) > 0
    assert [rule.match.title for rule in own.rules if why_unusable(rule)] == []
