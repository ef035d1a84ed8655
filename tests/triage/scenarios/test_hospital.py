from tests.support import Bench
from triage.scenarios.hospital import INVENTORY, hospital_stream


def test_its_attacks_are_of_the_papers_nine_kinds(tmp_path):
    site = Bench(tmp_path, {"assets.csv": INVENTORY}, assets="assets.csv")
    attacks = [each for each in hospital_stream() if each.attack]
    decisions = site.feed(each.line for each in attacks)
    read = zip(attacks, decisions, strict=True)
    assert len({each.attack for each, decision in read if decision.circumstances.kind == each.attack}) == 9
