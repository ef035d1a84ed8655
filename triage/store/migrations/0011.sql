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
