-- Totals, read positions and other single values.
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- What features, routine and incidents have learnt: see wazuh_integration.history.
CREATE TABLE history (
    kind TEXT NOT NULL, key TEXT NOT NULL, record BLOB NOT NULL, touched INTEGER NOT NULL, PRIMARY KEY (kind, key)
) WITHOUT ROWID;

-- Rules, hosts and circumstances as JSON, stored once however many alerts share them.
CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (key, body));

CREATE TABLE alerts (
    seq INTEGER PRIMARY KEY,
    ms INTEGER NOT NULL,
    identity INTEGER NOT NULL,
    received INTEGER NOT NULL,
    id TEXT NOT NULL,
    rule INTEGER NOT NULL,
    host INTEGER NOT NULL,
    source TEXT NOT NULL,
    destination TEXT NOT NULL,
    account TEXT NOT NULL,
    facts BLOB NOT NULL,
    circumstances INTEGER NOT NULL,
    features BLOB NOT NULL, -- without those that follow from the rule
    days INTEGER NOT NULL,
    forwarded INTEGER NOT NULL,
    reason TEXT NOT NULL,
    score INTEGER NOT NULL, -- millionths
    incident INTEGER
);
CREATE UNIQUE INDEX alerts_by_identity ON alerts (ms, identity);
CREATE INDEX alerts_by_id ON alerts (id);
CREATE INDEX alerts_by_host ON alerts (host);
CREATE INDEX alerts_by_incident ON alerts (incident) WHERE incident IS NOT NULL;

-- Whole alerts: consecutive ones, a line each, compressed together.
CREATE TABLE raws (last_seq INTEGER PRIMARY KEY, first_seq INTEGER NOT NULL, received INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE rejected (id INTEGER PRIMARY KEY, received INTEGER NOT NULL, cause TEXT NOT NULL, line BLOB NOT NULL);

CREATE TABLE incidents (id INTEGER PRIMARY KEY, first REAL NOT NULL, updated REAL NOT NULL, body TEXT NOT NULL);
CREATE INDEX incidents_by_update ON incidents (updated);

-- Where an incident stands in Slack. A row without `ts` was listed in a roll-up.
CREATE TABLE cards (
    incident INTEGER NOT NULL,
    route TEXT NOT NULL,
    channel TEXT NOT NULL,
    ts TEXT NOT NULL,
    posted REAL NOT NULL,
    urgent INTEGER NOT NULL,
    escalated INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (incident, route)
) WITHOUT ROWID;
CREATE INDEX cards_by_time ON cards (posted);

-- Slack calls still owed. A card is drawn when it is sent, so it has at most one row.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    incident INTEGER,
    route TEXT NOT NULL,
    priority INTEGER NOT NULL,
    created REAL NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX one_card ON outbox (incident, route) WHERE kind = 'card';

-- Everything that analysts did to an incident or a single alert. Nothing is ever changed or removed.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    incident INTEGER,
    alert INTEGER,
    kind TEXT NOT NULL,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    time REAL NOT NULL,
    alert_time REAL NOT NULL,
    round INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    count INTEGER NOT NULL,
    text TEXT NOT NULL,
    click TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL
);
CREATE INDEX actions_by_incident ON actions (incident);

-- Some of the alerts under each verdict, with what the network saw, kept as long as the verdict.
CREATE TABLE samples (
    seq INTEGER PRIMARY KEY, incident INTEGER, decision TEXT NOT NULL, window BLOB NOT NULL, context TEXT NOT NULL
);
CREATE INDEX samples_by_incident ON samples (incident);

CREATE TABLE drafts (id INTEGER PRIMARY KEY, state TEXT NOT NULL, author TEXT NOT NULL, changed REAL NOT NULL, rule TEXT NOT NULL);
CREATE TABLE rule_hits (id TEXT PRIMARY KEY, hits INTEGER NOT NULL, last REAL NOT NULL) WITHOUT ROWID;

-- What became routine, and whether a lead rejected it. `host` is empty for the whole estate.
CREATE TABLE routines (
    id INTEGER PRIMARY KEY,
    habit TEXT NOT NULL,
    host TEXT NOT NULL,
    earned REAL NOT NULL,
    rejected INTEGER NOT NULL DEFAULT 0,
    shown TEXT NOT NULL,
    UNIQUE (habit, host)
);

CREATE TABLE feeds (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    first REAL NOT NULL,
    last REAL NOT NULL,
    longest_gap REAL NOT NULL DEFAULT 0,
    silent INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Every model that has decided or may decide, so that an old decision can be explained.
CREATE TABLE models (name TEXT PRIMARY KEY, added REAL NOT NULL, note TEXT NOT NULL, files BLOB NOT NULL);

CREATE TABLE audit (
    seq INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL, detail TEXT NOT NULL, hash TEXT NOT NULL
);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_is_never_cut BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
