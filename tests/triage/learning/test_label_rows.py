import pytest

from foundation.errors import InputError
from triage.learning.datasets import Labels


def take_one(tmp_path, rows):
    (tmp_path / "labels.csv").write_text(f"id,label\n{rows}")
    labels = Labels(tmp_path)
    labels.take("1.1")
    labels.check_all_taken()


def test_a_row_that_no_alert_takes_is_refused_unless_it_only_repeats_one(tmp_path):
    take_one(tmp_path, "1.1,threat\n1.1,threat\n")
    with pytest.raises(InputError, match=r"`id` '1\.1' disagree"):
        take_one(tmp_path, "1.1,false_alarm\n1.1,threat\n")
    with pytest.raises(InputError, match="match no alert, such as `id` '2'"):
        take_one(tmp_path, "1.1,threat\n2,threat\n2,threat\n")
    with pytest.raises(InputError, match="match no alert, such as `id` '#2'"):
        take_one(tmp_path, "1.1,threat\n#2,threat\n")
