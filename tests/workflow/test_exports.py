import csv
import json
import logging
import os
import signal
import tempfile
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

from mcidesk.errors import Refusal
from mcidesk.paper.reading import read_drawing
from mcidesk.records import keys
from mcidesk.records.refusals import Locked
from mcidesk.records.store import Store
from mcidesk.workflow import export_journal
from mcidesk.workflow.door import Door
from mcidesk.workflow.exports import Exports
from mcidesk.workflow.preferences import FhirSite
from tests.support.stores import CHEAP_ARGON2, PASSPHRASE, files_in, restore
from tests.support.visits import add_visit, make_patient

FILES = {
    "report": lambda e, visit, path, **how: e.save_report(visit.id, path, **how),
    "fhir": lambda e, visit, path, **how: e.fhir(visit.id, path, **how),
    "strokes": lambda e, visit, path, **how: e.strokes(visit.id, path, **how),
    "table": lambda e, visit, path, **how: e.visits_csv(path, **how),
}


@pytest.fixture
def store():
    with Store.in_memory() as store:
        yield store


@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_audited_and_replaces_another_only_when_asked(store, tmp_path, kind):
    visit, path = add_visit(store, battery=("cube",)), tmp_path / "out"
    path.write_bytes(b"precious")
    with pytest.raises(Refusal, match="already exists"):
        FILES[kind](Exports(store), visit, path)
    with pytest.raises(Refusal, match="cannot be written"):
        FILES[kind](Exports(store), visit, tmp_path / "no folder" / "out")
    assert path.read_bytes() == b"precious" and store.audit.entries(action="export") == []
    FILES[kind](Exports(store), visit, path, overwrite=True)
    assert path.read_bytes() != b"precious" and list(tmp_path.iterdir()) == [path]
    [entry] = store.audit.entries(action="export")
    assert entry.visit_id == visit.id


def test_no_file_appears_unless_it_can_be_audited(store, tmp_path):
    visit = add_visit(store, battery=("cube",))
    store.close()
    with pytest.raises(Locked):
        Exports(store).save_report(visit.id, tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_the_table_shows_consent_as_it_is_now_not_as_it_was_signed(store, tmp_path):
    visit = add_visit(store, make_patient(research_consent=True), signed=True)
    store.patients.update(visit.patient.model_copy(update={"research_consent": False}))
    assert Exports(store).visits_csv(tmp_path / "visits.csv") == 1
    [row] = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    assert (row["research_consent"], row["birth_date"]) == ("0", "1948-05-17")


def test_the_name_is_in_no_file_but_those_that_were_asked_for(tmp_path, monkeypatch, caplog, capfd):
    """A store's whole life, with the home, cache, temporary and working folders all watched."""
    asked, scratch = tmp_path / "asked for", tmp_path / "scratch"
    for folder in (asked, scratch):
        folder.mkdir()
    for variable in ("TMPDIR", "SQLITE_TMPDIR", "MCIDESK_CACHE"):
        monkeypatch.setenv(variable, str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    monkeypatch.chdir(scratch)
    caplog.set_level(logging.DEBUG)
    patient = make_patient(
        name="Xanthe Quillfeather", record_number="QX-99317", research_consent=True
    )
    secrets = ("Quillfeather", "quillfeather", "QX-99317", "qx99317", "1948-05-17", PASSPHRASE)
    needles = [text.encode(code) for text in secrets for code in ("utf-8", "utf-16-le")]

    def leaks():
        files = files_in(tmp_path).items()
        return {
            path
            for path, data in files
            if any(n in data + bytes(path.relative_to(tmp_path)) for n in needles)
        }

    with Store.at() as store:
        store.create(PASSPHRASE)
        visit = add_visit(store, patient, note="Mrs Quillfeather", moca_total=24, signed=True)
        assert leaks() == set()
        exports = Exports(store)
        exports.note(visit.id)
        exports.report(visit.id)
        exports.fhir(visit.id, asked / "visit.json")
        exports.research(tmp_path / "research")
        store.patients.search("Quillfeather")
        store.back_up(tmp_path / "backup")
        restore(store, tmp_path / "backup")
        store.visits.amend(visit.id, "Quillfeather misspelt")
        assert leaks() == {asked / "visit.json"}
        assert "Quillfeather" not in json.dumps([entry.what for entry in store.audit.entries()])
    assert leaks() == {asked / "visit.json"}
    logged = caplog.text + "".join(capfd.readouterr())
    assert not any(text in logged for text in secrets)


def test_exported_strokes_are_read_back_as_they_were_drawn(store, tmp_path):
    visit = add_visit(store, battery=("cube",))
    Exports(store).strokes(visit.id, tmp_path / "ink.zip")
    with ZipFile(tmp_path / "ink.zip") as archive:
        archive.extractall(tmp_path)
    drawn = visit.attempt("cube").ink
    for name in ("inkml/cube.inkml", "json/cube.json"):
        ink = read_drawing(tmp_path / name)
        assert (ink.points_mm == drawn.points_mm).all()
        assert (ink.strokes[0].t_ms == drawn.strokes[0].t_ms).all()


def test_an_export_whose_rename_fails_is_not_audited_as_saved(store, tmp_path, monkeypatch):
    visit = add_visit(store, battery=("cube",))

    def fail(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(Refusal, match="Permission denied"):
        Exports(store).strokes(visit.id, tmp_path / "ink.zip")
    export_journal.tidy(store)
    assert store.audit.entries(action="export") == [] and list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the process is forked to keep the test quick")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_what_a_kill_leaves_of_an_export_is_erased_and_audited_at_the_next_unlock(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    out = tmp_path / "out"
    out.mkdir()
    with Store.at() as store:
        store.create(PASSPHRASE, "Dr Test")
        add_visit(store, battery=("cube",))
    if (child := os.fork()) == 0:
        try:
            door = Door.at()
            door.people.unlock("Dr Test", PASSPHRASE)
            Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
            door.exports.visits_csv(out / "visits.csv")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert b"Testa" in b"".join(files_in(out).values())
    with Door.at() as door:
        door.people.unlock("Dr Test", PASSPHRASE)
        [entry] = door._store.audit.entries(action="export")
    assert entry.code == "export_interrupted" and files_in(out) == {}


def test_no_two_visits_or_patients_share_an_id_even_from_different_records(tmp_path):
    rows = []
    for name in ("one.csv", "other.csv"):
        with Store.in_memory() as store:
            add_visit(store, battery=("cube",))
            Exports(store).visits_csv(tmp_path / name)
        rows += csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())
    assert len({row[column] for row in rows for column in ("visit_id", "patient_id")}) == 4


def test_a_folder_for_redcap_or_of_signed_fhir_bundles(store, tmp_path):
    signed, _ = (add_visit(store, battery=("cube",), signed=s) for s in (True, False))
    assert Exports(store).redcap(tmp_path / "out") == 2
    assert Exports(store).fhir_folder(tmp_path / "out") == 1
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"dictionary.csv", "visits.csv", f"visit-{signed.uid}.json"}


def test_redcap_has_global_ids_even_for_released_visits_and_blanks_what_was_cleared(
    released, tmp_path
):
    def exported():
        released.exports.redcap(tmp_path, overwrite=True)
        with (tmp_path / "visits.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["visit_id"]: row for row in csv.DictReader(file)}

    store = released._store
    old = store.visits.get(1)
    new = add_visit(store, make_patient(record_number="00123"), signed=True, moca_total=20)
    rows = exported()
    assert (rows[old.uid]["former_visit_id"], rows[old.uid]["patient_id"]) == ("1", old.patient.uid)
    assert (rows[new.uid]["record_number"], rows[new.uid]["moca_total"]) == ("00123", "20")
    released.visits.amend(new.id, "Not theirs")
    released.visits.edit(new.id, moca_total=None)
    assert exported()[new.uid]["moca_total"] == ""


def test_a_merged_patient_is_one_patient_to_other_systems(store, tmp_path):
    visits = [add_visit(store, make_patient(record_number=n), signed=True) for n in "12"]
    store.filing.merge(*(visit.patient.id for visit in visits))
    store.settings.put(FhirSite(system="urn:oid:1.2.3"))
    exports = Exports(store)
    exports.fhir(visits[0].id, tmp_path / "visit.json")
    request = json.loads((tmp_path / "visit.json").read_bytes())["entry"][0]["request"]
    assert unquote(request["ifNoneExist"]) == "identifier=urn:oid:1.2.3|2"
    exports.visits_csv(tmp_path / "visits.csv")
    rows = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    assert {row["patient_id"] for row in rows} == {visits[1].patient.uid}
