"""The tables, as the steps that build them. A store's version is the number of steps it has had.

To change the tables, or the JSON kept in them, append a step: released steps are never edited.
"""

_FIRST = """
CREATE TABLE patients (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    details TEXT NOT NULL,
    number_key TEXT NOT NULL,
    name_key TEXT NOT NULL,
    search_key TEXT NOT NULL,
    active_s REAL NOT NULL
);
CREATE INDEX patients_by_number ON patients (number_key);
CREATE INDEX patients_by_name ON patients (name_key);
CREATE INDEX patients_by_activity ON patients (active_s, search_key);

CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    patient_id INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    started_s REAL NOT NULL,
    under_way INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX visits_by_patient ON visits (patient_id, started_s);
CREATE INDEX visits_under_way ON visits (started_s) WHERE under_way;

CREATE TABLE versions (
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    version INTEGER NOT NULL,
    signed INTEGER NOT NULL,
    band TEXT,
    details TEXT NOT NULL,
    assessment TEXT,
    PRIMARY KEY (visit_id, version)
);
CREATE TRIGGER signed_versions_are_frozen BEFORE UPDATE ON versions WHEN old.signed
BEGIN SELECT raise(ABORT, 'a signed version is frozen'); END;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    takes_strokes INTEGER NOT NULL DEFAULT 1,
    picture_png BLOB
);
CREATE INDEX attempts_by_visit ON attempts (visit_id);

CREATE TABLE strokes (
    id INTEGER PRIMARY KEY,
    attempt_id INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    samples BLOB NOT NULL
);
CREATE INDEX strokes_by_attempt ON strokes (attempt_id);
CREATE TRIGGER strokes_are_frozen BEFORE UPDATE ON strokes
BEGIN SELECT raise(ABORT, 'a stroke is frozen'); END;

CREATE TABLE scores (
    id INTEGER PRIMARY KEY,
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    task TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX scores_by_visit ON scores (visit_id, task);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    user TEXT NOT NULL,
    action TEXT NOT NULL,
    what TEXT NOT NULL,
    patient_id INTEGER,
    visit_id INTEGER
);
CREATE INDEX audit_by_patient ON audit (patient_id);
CREATE TRIGGER audit_is_not_edited BEFORE UPDATE ON audit
BEGIN SELECT raise(ABORT, 'the audit trail only grows'); END;
CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit
BEGIN SELECT raise(ABORT, 'the audit trail only grows'); END;

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""

_SECOND = """
CREATE TABLE seals (
    visit_id INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    version INTEGER NOT NULL,
    findings TEXT NOT NULL,
    pdf BLOB,
    PRIMARY KEY (visit_id, version)
);
CREATE TRIGGER seals_are_frozen BEFORE UPDATE ON seals
WHEN old.pdf IS NOT NULL OR new.findings != old.findings
BEGIN SELECT raise(ABORT, 'a signed version is frozen'); END;

ALTER TABLE audit RENAME COLUMN what TO details;
ALTER TABLE audit ADD COLUMN code TEXT;
CREATE INDEX audit_by_visit ON audit (visit_id, code);
"""

MIGRATIONS = [_FIRST, _SECOND]
