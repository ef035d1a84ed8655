-- Every finding that an alert raised, with its excuse. An older row has none.
ALTER TABLE alerts ADD COLUMN findings BLOB;

-- What joined a card only as context now counts as listed.
UPDATE incidents SET body = replace(body, '"priority":0,', '"priority":1,') WHERE instr(body, '"priority":0,');
UPDATE incident_index SET priority = 1 WHERE priority = 0;

-- See triage.upgrade: a state that has decided alerts has history to convert. One of the first release is on its way already.
INSERT INTO marks SELECT 'upgrade_stage', 4 WHERE EXISTS (SELECT 1 FROM marks WHERE name = 'last_seq')
ON CONFLICT (name) DO UPDATE SET value = 4 WHERE value = 0;
