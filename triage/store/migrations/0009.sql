-- Every finding that an alert raised, with its excuse. An older row has none.
ALTER TABLE alerts ADD COLUMN findings BLOB;

-- What joined a card only as context now counts as listed.
UPDATE incidents SET body = replace(body, '"priority":0,', '"priority":1,') WHERE instr(body, '"priority":0,');
UPDATE incident_index SET priority = 1 WHERE priority = 0;

-- See triage.upgrade: a state that has decided alerts has history to convert. One of the first release is on its way already.
INSERT INTO marks SELECT 'upgrade_stage', 4 WHERE EXISTS (SELECT 1 FROM marks WHERE name = 'last_seq')
ON CONFLICT (name) DO UPDATE SET value = 4 WHERE value = 0;

-- The console's sign-in links and sessions, each under the SHA-256 of its secret. `user` is empty for the shell.
CREATE TABLE sign_ins (
    hash TEXT PRIMARY KEY, kind TEXT NOT NULL, user TEXT NOT NULL, name TEXT NOT NULL, page TEXT NOT NULL,
    begins REAL NOT NULL, ends REAL NOT NULL
) WITHOUT ROWID;

-- An index for each 4,096 consecutive alerts. Only its end ever changes, so a commit writes few pages for it.
CREATE INDEX alerts_by_account ON alerts (seq >> 12, account COLLATE NOCASE) WHERE account != '';

-- The distinct words of consecutive whole alerts. They are unmasked, so they go with any of those alerts.
CREATE TABLE raw_words (first_seq INTEGER PRIMARY KEY, last_seq INTEGER NOT NULL, words BLOB NOT NULL);
CREATE TRIGGER words_go_with_raws AFTER DELETE ON raws BEGIN
    DELETE FROM raw_words WHERE first_seq <= old.last_seq AND last_seq >= old.first_seq; END;

-- Responses that a person confirmed. `attempt` counts the confirmations of one effect, so none is sent twice.
CREATE TABLE orders (
    id TEXT NOT NULL UNIQUE, incident INTEGER NOT NULL, effect TEXT NOT NULL, attempt INTEGER NOT NULL,
    stage TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (effect, attempt)
);
CREATE INDEX orders_by_incident ON orders (incident);
CREATE INDEX orders_by_stage ON orders (stage);

-- What people were asked in a direct message. `id` is that of the form that asked, so none is asked twice.
CREATE TABLE questions (id TEXT NOT NULL UNIQUE, incident INTEGER NOT NULL, reply TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX questions_by_incident ON questions (incident);
CREATE INDEX questions_by_reply ON questions (reply);

-- A copy of the list of agents in Wazuh's API, so that no card waits for the API.
CREATE TABLE agents (id TEXT PRIMARY KEY, address TEXT NOT NULL, body TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX agents_by_address ON agents (address);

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
