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
