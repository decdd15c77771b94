"""`mcidesk records`, as a script would run it."""

import csv
import io
import json
import sys

import pytest

from mcidesk.cli.main import main
from mcidesk.workflow.door import Door
from tests.support.release_1 import SHOWN
from tests.support.stores import PASSPHRASE
from tests.support.visits import add_visit


@pytest.fixture
def records(monkeypatch, capfd, tmp_path):
    """Runs the command in a scratch folder; gives its output, or its refusal."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, user="Admin", typed=PASSPHRASE):
        named = ["--user", user] if user else []
        piped = ["--passphrase-stdin"] if typed else []
        monkeypatch.setattr(sys, "argv", ["mcidesk", "records", *arguments, *named, *piped])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{typed}\r\n".encode())))
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or capfd.readouterr().out

    return run


def test_the_first_releases_records_verify_back_up_and_export(released_home, records, tmp_path):
    who = {"user": "Dr Script", "typed": SHOWN["passphrase"]}
    assert "--user NAME" in records("verify", user=None)
    assert "entries are as written" in records("verify", **who)
    assert records("backup", "friday", **who) == "Saved friday\n"
    assert "already exists" in records("backup", "friday", **who)
    assert "Saved 7 visits" in records("export", "--csv", "all.csv", **who | {"user": None})
    assert len(list(csv.DictReader((tmp_path / "all.csv").open(encoding="utf-8-sig")))) == 7
    assert "Saved 7 visits" in records("export", "--redcap", "redcap", **who)
    assert len(list((tmp_path / "redcap").iterdir())) == 2
    assert "Saved 4 visits" in records("export", "--fhir", "fhir", **who)
    bundles = [json.loads(path.read_bytes()) for path in (tmp_path / "fhir").iterdir()]
    assert [bundle["resourceType"] for bundle in bundles] == ["Bundle"] * 4
    with Door.at() as door:
        door.people.unlock(who["user"], who["typed"])
        codes = {entry.code for entry in door._store.audit.entries() if entry.user == "Dr Script"}
        assert codes >= {"verified", "backed_up", "table_exported", "fhir_exported"}
        door.backups.prepare_restore(tmp_path / "friday", *who.values()).finish()


def test_each_refusal_names_its_cause(records, request, tmp_path):
    assert "no records" in records("verify")
    clinic = request.getfixturevalue("clinic")
    add_visit(clinic._store, battery=("cube",))
    assert "already open" in records("verify")
    clinic._store.database.rows("UPDATE audit_head SET entries = entries + 1")
    clinic.close()
    assert "not the passphrase" in records("verify", typed="a wrong guess")
    assert "--passphrase-stdin" in records("verify", typed=None)
    assert "give one of" in records("export")
    assert "entries are missing" in records("verify")
    assistant = {"user": "Assistant", "typed": "the assistant's own"}
    for kind in ("--csv", "--redcap", "--fhir"):
        assert "Only a clinician" in records("export", kind, "out", **assistant)
    assert not (tmp_path / "out").exists()


def test_sync_says_what_it_did_or_why_it_could_not(tablets, records, monkeypatch):
    office, ward = tablets.first, tablets.join("Ward")
    visit = add_visit(office.store, battery=("cube",))
    office.sync()
    ward.close()
    monkeypatch.setenv("MCIDESK_HOME", str(ward.home))
    assert records("sync") == "Sent: patients 0, visits 0\nReceived: patients 1, visits 1\n"
    tablets.sql("UPDATE mcidesk_clinic SET format = 99")
    assert "Update this one" in records("sync")
    assert tablets.alone("Ward").unlock().visit(visit.uid)


def test_sync_on_one_tablet_says_that_nothing_is_shared(clinic, records):
    clinic.close()
    assert "not shared" in records("sync")
