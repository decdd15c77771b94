"""Whatever the first release stored opens whole."""

import itertools
import os
import shutil
import signal
from uuid import UUID

import pytest

from mcidesk.ink.ink_json import from_json
from mcidesk.paper.reading import read_strokes
from mcidesk.records import keys
from mcidesk.records.database import Database
from mcidesk.records.models import Clinic, Sealed
from mcidesk.records.store import Store
from mcidesk.scoring import library
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.instructions import instructions
from mcidesk.ui.capture.screens import Screens
from mcidesk.workflow.door import Door
from mcidesk.workflow.preferences import Preferences
from mcidesk.workflow.protocol import Protocol
from tests.support.release_1 import BACKUP, FOLDER, SHOWN
from tests.support.stores import files_in
from tests.support.visits import PAGE_MM, SCREEN, make_drawing

SECRET = keys.secret_from_recovery_key(SHOWN["recovery_key"])


def assert_whole(store):
    for patient, shown in zip(store.patients.all(), SHOWN["patients"], strict=True):
        assert patient.model_dump(mode="json").items() >= shown.items()
    for shown in SHOWN["versions"]:
        visit = store.visits.get(shown["id"], shown["version"])
        assert visit.patient.model_dump(mode="json").items() >= shown["patient"].items()
        assert (visit.signature and visit.signature.by) == shown["signed_by"]
        assert bool(store.visits.sealed(visit.id, visit.version)) == bool(visit.signature)
        assert shown["attempts"] == [
            [a.task, a.status, len(a.ink.strokes), sum(s.xy_mm.sum() for s in a.ink.strokes)]
            for a in visit.attempts
        ]
    trail = [[e.user, e.action, e.what] for e in reversed(store.audit.entries())]
    assert trail[: len(SHOWN["audit"])] == SHOWN["audit"]
    assert store.audit.check().fault is None
    store.verify()


def test_the_records_open_whole_with_their_settings(released):
    store = released._store
    assert_whole(store)
    assert store.visits.get(8).note == "Typed just before the crash."
    assert store.attempts.picture_png(store.visits.get(5).attempts[0].id).startswith(b"\x89PNG")
    assert store.audit.has("results_seen", 7) and not store.audit.has("results_seen", 8)
    assert [row.patient.id for row in store.patients.search("1234")] == [4]
    assert store.settings.get(Clinic).name == "Made-up clinic"
    assert store.settings.get(Preferences).idle_minutes == 30
    assert store.settings.get(Protocol).time_limits_s == {"trail_b": 0}
    assert store.settings.get(Screens).long_sides_mm == {"Tablet": 294.0}
    visits = [store.visits.get(visit_id) for visit_id in store.visits.ids()]
    things = [*store.patients.all(), *visits, *(a for v in visits for a in v.attempts)]
    assert len({UUID(each.uid) for each in things}) == len(things)
    assert store.visits.get(2, 1).patient.uid == store.patients.get(2).uid


def test_only_the_first_name_claims_the_shared_passphrase(released):
    released.lock()
    with pytest.raises(Exception, match="No account of that name"):
        released.people.unlock("Nurse Example", SHOWN["passphrase"])
    released.people.unlock("dr  example", SHOWN["passphrase"])
    assert [(a.name, a.role) for a in released.people.all()] == [("Dr Example", "administrator")]
    assert released.account.shares_passphrase
    released.people.change_passphrase(SHOWN["passphrase"], "mine and mine alone")
    assert not released.account.shares_passphrase


def test_the_store_alone_opens_them_and_the_door_seals_them_later(released_home):
    with Store.at(released_home) as store:
        store.unlock(SHOWN["passphrase"])
        signed = [v for v in map(store.visits.get, store.visits.ids()) if v.signature]
        assert signed and store.account.name == "Administrator"
    with Door.at() as door:
        door.people.unlock(None, SHOWN["passphrase"])
        assert all(door._store.visits.sealed(visit.id, visit.version) for visit in signed)


def test_the_recovery_key_still_opens_them(released_home):
    with Door.at() as door:
        door.people.recover("Dr New", SHOWN["recovery_key"], "a new passphrase")
        door.lock()
        door.people.unlock("Dr New", "a new passphrase")
        assert door.may("manage") and door.patients.count() == len(SHOWN["patients"])


def test_an_old_backup_restores_without_reviving_anything(released):
    ann = released.patients.get(1)
    restore = released.backups.prepare_restore(BACKUP, "Dr Example", SHOWN["passphrase"])
    preview = restore.preview
    assert (preview.deletions, preview.withdrawals, len(preview.lost_patients)) == (1, 1, 3)
    restore.finish()
    store = released._store
    assert [(p.name, p.research_consent) for p in store.patients.all()] == [
        ("Ann Sample", True),
        ("Bob Núñez", False),
    ]
    assert store.patients.get(1).uid == ann.uid and store.visits.sealed(1, 1)
    trail = [[e.user, e.action, e.what] for e in reversed(store.audit.entries())]
    assert trail[: len(SHOWN["audit"])] == SHOWN["audit"]


def test_an_old_backup_restores_on_a_new_computer():
    with Door.at() as door:
        door.backups.prepare_restore(BACKUP, "Anyone", SHOWN["passphrase"]).finish()
        assert door.patients.count() == 3 and door.account.name == "Anyone" and door.may("manage")


def stand_in(store, visit):
    return Sealed(findings_json="{}")


def test_a_migration_that_fails_leaves_the_first_releases_records(released_home):
    def failing(store, visit):
        return 1 / 0 if visit.id == 5 else stand_in(store, visit)

    key_file = files_in(released_home)[released_home / "records" / "key.json"]
    with Store.at(released_home, failing) as store, pytest.raises(ZeroDivisionError):
        store.unlock(SHOWN["passphrase"], "Dr Example")
    assert schema_version(released_home) == 1
    assert (released_home / "records" / "key.json").read_bytes() == key_file


def schema_version(home):
    database = Database(home / "records" / "records.db")
    database.connect(SECRET)
    [(version,)] = database.rows("PRAGMA user_version")
    [(seals,)] = database.rows("SELECT count(*) FROM sqlite_schema WHERE name = 'seals'")
    database.disconnect()
    assert bool(seals) == (version > 1)
    return version


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the process is forked to keep the test quick")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path):
    """The child dies at its nth statement, with a cache so small that pages reach the log."""
    versions = []
    for nth in itertools.count(5, 61):
        home = shutil.copytree(FOLDER / "home", tmp_path / str(nth))
        if (child := os.fork()) == 0:
            die_at(home, nth)
        status = os.waitpid(child, 0)[1]
        versions.append(schema_version(home))
        with Store.at(home, stand_in) as store:
            store.connect(SECRET)
            assert_whole(store)
        if not os.WIFSIGNALED(status):
            break
    assert len(versions) > 5 and versions[0] == 1 and versions[-1] > 1


def die_at(home, nth):
    rows, statements = Database.rows, itertools.count()

    def counted(self, *arguments):
        if next(statements) == nth:
            os.kill(os.getpid(), signal.SIGKILL)
        if arguments[0] == "PRAGMA user_version":
            rows(self, "PRAGMA cache_size = 5")
        return rows(self, *arguments)

    try:
        Database.rows = counted
        Store.at(home, stand_in).connect(SECRET)
    finally:
        os._exit(0)


def test_ink_files_open():
    ink = from_json((FOLDER / "cube.json").read_bytes())
    assert (ink.source, ink.page_mm) == ("pen", PAGE_MM) and ink.strokes[0].pressure is not None
    again = read_strokes(FOLDER / "cube.inkml")
    assert again.points_mm == pytest.approx(ink.points_mm, abs=0.01)


def test_a_sites_bundle_language_and_stimulus_still_serve(released_home):
    assert instructions("xx").name == "Site language"
    assert TASKS["trail_b"].stimulus(PAGE_MM, False).layout == "site:ours"
    [own] = [bundle for bundle in library.installed() if not bundle.shipped]
    assert own.active
    screening = Scorer("cpu").assess({task: make_drawing(task) for task in SCREEN}).screening
    assert screening.model.version == "site"
    assert screening.probability == pytest.approx(0.7, abs=0.01)
