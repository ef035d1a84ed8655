-- A notice may wait, so that it can share a message with later ones.
ALTER TABLE outbox ADD COLUMN due REAL NOT NULL DEFAULT 0;
CREATE INDEX outbox_by_incident ON outbox (incident, route, kind);
CREATE UNIQUE INDEX one_details ON outbox (incident, route) WHERE kind = 'details';

-- The reply in a card's thread that holds its details. `ts` is empty until it is posted.
CREATE TABLE card_details (
    incident INTEGER NOT NULL,
    route TEXT NOT NULL,
    ts TEXT NOT NULL DEFAULT '',
    digest INTEGER NOT NULL, -- of what was last queued, so that the same text needs no edit
    PRIMARY KEY (incident, route)
) WITHOUT ROWID;
CREATE TRIGGER details_go_with_their_card AFTER DELETE ON cards BEGIN
    DELETE FROM card_details WHERE incident = old.incident AND route = old.route;
    DELETE FROM outbox WHERE incident = old.incident AND route = old.route AND kind = 'details';
END;

-- What the daily lists have had a line for: each different alert of a listed incident, on each host.
CREATE TABLE first_seen_alerts (
    incident INTEGER NOT NULL,
    habit TEXT NOT NULL,
    host INTEGER NOT NULL,
    reason TEXT NOT NULL,
    seq INTEGER NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (incident, habit, host, reason)
) WITHOUT ROWID;
CREATE INDEX first_seen_alerts_in_order ON first_seen_alerts (incident, seq);
CREATE TRIGGER first_seen_alerts_go_with_their_incident AFTER DELETE ON incidents BEGIN
    DELETE FROM first_seen_alerts WHERE incident = old.id;
END;
-- A line's version becomes the latest alert of its incident that has been looked at.
UPDATE first_seen SET version = coalesce((SELECT last_seq FROM incident_index WHERE id = incident), 0);
