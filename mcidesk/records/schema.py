"""The tables, as the steps that build them. A store's version is the number of steps it has had.

To change the tables, or the JSON kept in them, append a step: released steps are never edited.
"""

from collections.abc import Callable

from mcidesk.language import tr
from mcidesk.records import from_release_1
from mcidesk.records.database import Database
from mcidesk.records.refusals import TooNew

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

CREATE TABLE accounts (uid TEXT PRIMARY KEY, details TEXT NOT NULL, wrapped TEXT NOT NULL);

ALTER TABLE patients ADD COLUMN uid TEXT;
CREATE UNIQUE INDEX patients_by_uid ON patients (uid);
ALTER TABLE visits ADD COLUMN uid TEXT;
CREATE UNIQUE INDEX visits_by_uid ON visits (uid);
CREATE INDEX versions_to_sign ON versions (visit_id) WHERE NOT signed;

UPDATE settings SET name = iif(name = 'ResearchIds', 'research_ids', lower(name));

DROP TRIGGER signed_versions_are_frozen;
DROP TRIGGER audit_is_not_edited;
DROP TRIGGER audit_is_not_cut;
ALTER TABLE audit RENAME TO first_audit;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    user TEXT NOT NULL,
    account_uid TEXT NOT NULL,
    action TEXT NOT NULL,
    code TEXT NOT NULL,
    details TEXT NOT NULL,
    patient_id INTEGER,
    patient_uid TEXT,
    visit_id INTEGER,
    visit_uid TEXT,
    link TEXT NOT NULL
);
CREATE TABLE audit_head (entries INTEGER NOT NULL, link TEXT NOT NULL);
INSERT INTO audit_head VALUES (0, '');
"""

_AFTER_SECOND = """
DROP TABLE first_audit;
CREATE INDEX audit_by_patient ON audit (patient_uid);
CREATE INDEX audit_by_visit ON audit (visit_uid);
CREATE INDEX audit_by_code ON audit (code);
CREATE TRIGGER audit_is_not_edited BEFORE UPDATE ON audit
BEGIN SELECT raise(ABORT, 'the audit trail only grows'); END;
CREATE TRIGGER audit_is_not_cut BEFORE DELETE ON audit
BEGIN SELECT raise(ABORT, 'the audit trail only grows'); END;
CREATE TRIGGER signed_versions_are_frozen BEFORE UPDATE ON versions WHEN old.signed
BEGIN SELECT raise(ABORT, 'a signed version is frozen'); END;
"""

_THIRD = """
ALTER TABLE patients ADD COLUMN merged_into TEXT;
ALTER TABLE patients ADD COLUMN home_id INTEGER;
ALTER TABLE patients ADD COLUMN apart TEXT NOT NULL DEFAULT '[]';
CREATE INDEX patients_merged ON patients (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX patients_by_home ON patients (home_id) WHERE home_id IS NOT NULL;

ALTER TABLE visits ADD COLUMN filed_uid TEXT;
UPDATE visits SET filed_uid = (SELECT uid FROM patients WHERE id = patient_id);
CREATE INDEX visits_by_filing ON visits (filed_uid);

ALTER TABLE attempts ADD COLUMN uid TEXT;
UPDATE attempts SET uid = (
    SELECT value ->> 'uid' FROM versions, json_each(details, '$.attempts')
    WHERE versions.visit_id = attempts.visit_id AND value ->> 'id' = attempts.id
);
"""

MIGRATIONS: list[tuple[str | Callable[[Database], None], ...]] = [
    (_FIRST,),
    (_SECOND, from_release_1.convert, _AFTER_SECOND),
    (_THIRD,),
]


def migrate(database: Database, *, new: bool) -> int:
    """Take the pending steps, inside the caller's transaction. Returns the version before them."""
    [(version,)] = database.rows("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise TooNew(
            tr(
                "{path}: written by a newer version of MCI Desk. Update the app.",
                path=database.path,
            )
        )
    if version == 0 and not new:
        raise database.damaged()
    for number, step in enumerate(MIGRATIONS[version:], start=version + 1):
        for part in step:
            if isinstance(part, str):
                # Statement by statement, as running a script would commit.
                for statement in part.split(";\n"):
                    database.rows(statement)
            else:
                part(database)
        database.rows(f"PRAGMA user_version = {number}")
    return version
