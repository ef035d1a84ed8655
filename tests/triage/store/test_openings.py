import sqlite3
from contextlib import closing

from triage.service.rejections import Rejections
from triage.store import FILE, Store
from triage.store.database import MIGRATIONS
from triage.store.marks import Mark


def test_an_upgrade_keeps_what_is_owed_and_repeats_no_old_news(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as old:
        old.executescript(
            f"""{MIGRATIONS[1].read_text()}
            PRAGMA user_version = 1;
            INSERT INTO cards VALUES (4, '', 'C1', '1.1', 0, 0, 0);
            INSERT INTO outbox (kind, incident, route, priority, created) VALUES ('card', 5, '', 2, 0);
            INSERT INTO marks VALUES ('written_incident', 4), ('rejected', 30);"""
        )
    store = Store(tmp_path)
    assert [store.outbox.has_opened(number) for number in (3, 4, 5)] == [False, True, True]
    store.outbox.queue_cards([(4, "", 2), (3, "", 2)], 0)
    untold = store.outbox.openings.after(Mark("written_opening", 0).read(store), 9)
    assert [incident for _, incident in untold] == [5, 3]

    Rejections(store).report(1e9)
    assert [entry.incident for entry in store.outbox.posts("", 0, 9)] == [5, 3]
