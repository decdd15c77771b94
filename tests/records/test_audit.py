"""An edit of the audit trail, or a gap in it, shows."""

import pytest

from mcidesk.records.events import EVENTS, words
from tests.support.stores import restore
from tests.support.visits import add_visit


def tamper(store, sql):
    for trigger in ("audit_is_not_edited", "audit_is_not_cut"):
        store.database.rows(f"DROP TRIGGER {trigger}")
    store.database.rows(sql)


@pytest.mark.parametrize(
    ("sql", "fault", "sound"),
    [
        ("SELECT 1", None, 8),
        ("UPDATE audit SET user = 'Another' WHERE id = 4", "edit", 3),
        ("UPDATE audit SET patient_uid = NULL WHERE id = 8", "edit", 7),
        ("UPDATE audit_head SET entries = 7", "edit", 7),
        ("DELETE FROM audit WHERE id = 1", "gap", 0),
        ("DELETE FROM audit WHERE id = 5", "gap", 4),
        ("DELETE FROM audit WHERE id > 6", "gap", 6),
    ],
)
def test_the_check_says_what_happened_and_where(store, sql, fault, sound):
    add_visit(store, battery=("cube",), signed=True)
    tamper(store, sql)
    check = store.audit.check()
    assert (check.fault, check.sound_entries) == (fault, sound)


def test_neither_later_entries_nor_a_restore_hide_a_cut(store, tmp_path):
    store.back_up(tmp_path / "backup")
    add_visit(store, battery=("cube",))
    tamper(store, "DELETE FROM audit WHERE id > 5")
    store.audit.record("unlocked")
    assert store.audit.check().fault == "gap"
    restore(store, tmp_path / "backup")
    assert "replaced_trail_broken" in [entry.code for entry in store.audit.entries()]


def test_a_test_is_named_by_its_title(memory):
    memory.audit.record("visit_scored", task="cube")
    assert memory.audit.entries()[0].what == "Scored “Cube”"


def test_codes_are_stored_and_words_are_rendered(memory, monkeypatch):
    memory.audit.record("visit_changed", fields=["moca_total", "note"])
    assert memory.audit.entries()[0].what == "Changed the visit's MoCA total, note"
    monkeypatch.setitem(EVENTS, "visit_changed", ("edit", "Cambió: {fields}"))
    assert memory.audit.entries()[0].what.startswith("Cambió")
    assert words("from_a_later_release", {}) == "from_a_later_release"
