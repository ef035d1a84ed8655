-- The console's sign-in links and sessions, each under the SHA-256 of its secret. `user` is empty for the shell.
CREATE TABLE sign_ins (
    hash TEXT PRIMARY KEY, kind TEXT NOT NULL, user TEXT NOT NULL, name TEXT NOT NULL, page TEXT NOT NULL,
    begins REAL NOT NULL, ends REAL NOT NULL
) WITHOUT ROWID;

-- The next three tables are filled while the service has time to spare: see triage/store/blocks.py.
-- For each block of consecutive alerts, its span of time, and the accounts, addresses and rules in it.
CREATE TABLE alert_blocks (block INTEGER PRIMARY KEY, first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, names TEXT NOT NULL);
-- The distinct words of a block's whole alerts. They are unmasked, so they go with the first of those alerts.
CREATE TABLE block_words (block INTEGER PRIMARY KEY, first_seq INTEGER NOT NULL UNIQUE, words BLOB NOT NULL);
CREATE TRIGGER words_go_with_raws AFTER DELETE ON raws BEGIN DELETE FROM block_words WHERE first_seq <= old.last_seq; END;
-- How many alerts each reason hid on each day of the site's calendar.
CREATE TABLE hidden_tallies (
    day TEXT NOT NULL, reason TEXT NOT NULL, rule INTEGER NOT NULL, alerts INTEGER NOT NULL, latest_seq INTEGER NOT NULL,
    PRIMARY KEY (day, reason, rule)
) WITHOUT ROWID;
