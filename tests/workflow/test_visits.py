"""Scoring, signing and amending through the door, and what the outputs then say."""

import csv
import json
from dataclasses import replace
from datetime import timedelta

import pypdfium2
import pytest

from mcidesk.errors import Refusal
from mcidesk.records.models import Account, Clinic
from mcidesk.records.refusals import NotAllowed
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow import cases
from tests.support.pdf import page_texts
from tests.support.visits import add_faulty_visit, add_visit, make_assessment


@pytest.fixture
def outputs(door, tmp_path):
    def outputs(visit, version=None):
        exports, path = door.exports, tmp_path / "out"
        exports.fhir(visit.id, path, version=version, overwrite=True)
        fhir = json.loads(path.read_bytes())["entry"]
        exports.visits_csv(path, overwrite=True)
        rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
        return {
            "pdf": exports.report(visit.id, version=version),
            "note": exports.note(visit.id, version=version),
            "fhir": fhir,
            "row": next(row for row in rows if row["visit_id"] == visit.uid),
        }

    return outputs


def test_nothing_that_happens_after_signing_changes_an_output(store, door, outputs, monkeypatch):
    visit = add_visit(store, battery=("cube",), signed=True)
    findings = door.visits.case(visit.id).findings
    add_visit(store, visit.patient, ("cube",), started_at=visit.started_at - timedelta(days=90))
    store.settings.put(Clinic(name="Another name"))
    [item] = TASKS["cube"].rubric
    wider = (item.model_copy(update={"choices": (0, 1, 2)}),)
    monkeypatch.setitem(TASKS, "cube", replace(TASKS["cube"], rubric=wider))
    first = outputs(visit)
    text = " ".join(page_texts(first["pdf"]))
    assert "1 / 1" in text and "Another name" not in text and "earlier visits" not in text
    assert door.visits.case(visit.id).findings == findings
    monkeypatch.setattr("mcidesk.reports.pdf.document._FOOTER", "A later release's layout")
    assert outputs(visit) == first


def test_a_superseded_version_says_so_everywhere_and_holds_its_signed_report(store, door, outputs):
    visit = add_visit(store, battery=("cube",), signed=True, moca_total=20)
    signed = outputs(visit)
    door.visits.amend(visit.id, "Scored too kindly")
    door.visits.score(visit.id, "cube", {"cube": 0}, reason="An edge is missing")
    door.visits.edit(visit.id, moca_total=22, note="Seen again")
    door.visits.sign(visit.id)
    old, new = outputs(visit, 1), outputs(visit)
    assert all("SUPERSEDED" in page for page in page_texts(old["pdf"]))
    assert old["note"].startswith("SUPERSEDED") and "Use version 2" in old["note"]
    assert bytes(pypdfium2.PdfDocument(old["pdf"]).get_attachment(0).get_data()) == signed["pdf"]
    was, superseded, now = (each["fhir"][-1] for each in (signed, old, new))
    assert was["fullUrl"] == now["fullUrl"] != superseded["fullUrl"]
    assert superseded["resource"]["status"] == "entered-in-error"
    assert (now["resource"]["status"], new["row"]["visit_status"]) == ("amended", "amended")
    for text in (new["note"], now["resource"]["conclusion"], " ".join(page_texts(new["pdf"]))):
        assert "Cube: was 1, now 0." in text and "was 20, now 22" in text
        assert "The note was changed." in text and "SUPERSEDED" not in text


def test_every_output_says_whose_word_a_fault_rests_on(store, door, outputs):
    visit = add_faulty_visit(store)
    door.visits.score(visit.id, "clock", {"hands": 0}, faults=["clock_wrong_time"])
    said = outputs(visit)
    first_page = page_texts(said["pdf"])[0]
    assert "Shows 10:50, not 11:10 confirmed" in first_page
    assert "Edges missing: 1 of 12 reader only" in first_page
    assert "Clock: Shows 10:50, not 11:10 (confirmed)." in said["note"]
    row = said["row"]
    assert (row["clock_faults"], row["clock_reader_faults"]) == ("clock_wrong_time", "")
    assert (row["cube_faults"], row["cube_reader_faults"]) == ("", "cube_edges_missing")
    coded = [
        [result[key]["coding"][0]["code"] for key in ("valueCodeableConcept", "method")]
        for result in said["fhir"][-1]["resource"]["contained"]
        if "coding" in result.get("method", {})
    ]
    assert coded == [["clock_wrong_time", "fault-confirmed"], ["cube_edges_missing", "fault-read"]]


def test_a_test_that_counted_without_a_drawing_is_named_with_the_estimate(store, outputs):
    visit = add_visit(store, drawn=("clock", "cube"))
    store.attempts.not_testable(visit.id, "trail", "", cause="not_grasped")
    assessment = make_assessment(visit.drawings())
    weights = dict.fromkeys(visit.battery, 1 / 3)
    changes = {"weights": weights, "failed": ("trail",), "missing": ()}
    screening = assessment.screening.model_copy(update=changes)
    visit = store.visits.get(visit.id)
    store.visits.save_assessment(visit, assessment.model_copy(update={"screening": screening}))
    said = outputs(visit)
    for text in (said["note"], page_texts(said["pdf"])[0], json.dumps(said["fhir"][1])):
        assert "Counted as evidence of impairment: Short trail (not understood)." in text
    assert said["row"]["failed_tests"] == "trail"


def test_an_unseen_estimate_leaves_through_no_other_visits_export(store, door, tmp_path):
    then = store.now() - timedelta(days=90)
    unseen = add_faulty_visit(store, started_at=then)
    later = add_visit(store, unseen.patient, probability=0.1, signed=True)
    text = " ".join(page_texts(door.exports.report(later.id)))
    assert "45%" not in text
    door.exports.visits_csv(tmp_path / "visits.csv")
    row, _ = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    assert row["band"] == row["probability"] == row["clock_reader_faults"] == ""
    assert (row["faults"], row["clock_hands_reader"], row["results_withheld"]) == ("", "", "1")
    assert door.visits.history(later.patient.id)[0].screening is None
    door.visits.score(unseen.id, "cube", {"cube": 1})
    assert "45%" in door.exports.note(unseen.id)
    door.visits.score(unseen.id, "trail", {"trail": 1})
    scores = store.visits.get(unseen.id).scores
    assert scores["cube"].blind and not scores["trail"].blind


def test_an_assistant_scores_in_their_own_name_and_neither_signs_nor_amends(store, door, tmp_path):
    visit, signed = (add_visit(store, battery=("cube",), scored=s, signed=s) for s in (False, True))
    store.act_as(Account(name="An Assistant", role="assistant"))
    door.visits.score(visit.id, "cube", {"cube": 1})
    for forbidden in (
        lambda: door.visits.sign(visit.id),
        lambda: door.visits.amend(signed.id, "Because"),
        lambda: door.visits.delete(visit.id),
        lambda: door.exports.visits_csv(tmp_path / "visits.csv"),
        lambda: door.exports.fhir_folder(tmp_path),
        lambda: door.exports.research(tmp_path),
    ):
        with pytest.raises(NotAllowed):
            forbidden()
    store.act_as(Account(name="A Clinician", role="clinician"))
    door.visits.sign(visit.id)
    visit = store.visits.get(visit.id)
    assert (visit.scores["cube"].author, visit.signature.by) == ("An Assistant", "A Clinician")


def test_an_impossible_retention_is_not_signed_until_it_has_been_checked(store, door):
    visit = add_visit(store, battery=("rocf_copy", "rocf_delayed"), scored=False)
    for task, points in (("rocf_copy", 1), ("rocf_delayed", 2)):
        door.visits.score(visit.id, task, {f"e{n}": points for n in range(1, 19)})
    with pytest.raises(Refusal, match="in doubt"):
        door.visits.sign(visit.id)
    assert store.visits.get(visit.id).signature is None and not store.audit.entries(action="sign")
    door.visits.sign(visit.id, doubts_checked=True)
    assert "Delayed retention is 200%" in door.exports.note(visit.id)


def test_an_unknown_fault_is_refused(store, door):
    visit = add_visit(store, battery=("cube",))
    with pytest.raises(Refusal, match="no fault with the code"):
        door.visits.score(visit.id, "cube", {"cube": 1}, faults=["made_up"])


def test_the_estimate_says_that_it_ignores_the_clinicians_corrections(store, door, outputs):
    visit = add_faulty_visit(store)
    assert "takes no account" not in outputs(visit)["note"]
    door.visits.score(visit.id, "clock", {"hands": 1}, cleared=["clock_wrong_time"])
    door.visits.score(visit.id, "trail", {"trail": 0}, faults=["trail_incomplete"])
    said = outputs(visit)
    fhir = " ".join(note["text"] for note in said["fhir"][1]["resource"]["note"])
    for text in (said["note"], page_texts(said["pdf"])[0], fhir):
        assert "cleared “Wrong time”. The estimate takes no account of that" in text
        assert "too high" in text and "added “Connections missing”" in text and "too low" in text


def test_a_suggestion_that_the_reader_withheld_is_said_to_be_so(store, door, outputs):
    said = outputs(add_faulty_visit(store))
    assert "the reader suggests Contour 1, Numbers unsure, Hands 0" in said["note"]
    assert "Numbers unsure" in " ".join(page_texts(door.exports.report(1, kind="technical")))
    row = said["row"]
    assert [row[f"clock_{k}_reader"] for k in ("contour", "numbers", "hands")] == ["1", "", "0"]
    assert row["clock_hands"] == "" and "Clock: Shows 10:50, not 11:10" in row["faults"]


def test_a_blind_case_holds_nothing_that_the_reader_said(store, door):
    visit = add_faulty_visit(store)
    for test in door.visits.case(visit.id).tests.values():
        assert not (test.suggested or test.undecided or test.faults or test.marks or test.ignored)
        assert {measure.group for measure in test.measures} == {"pen"}


def test_a_long_trails_errors_are_counted_by_the_clinician_first(store, door):
    visit = add_visit(store, battery=("trail_a",), scored=False, impairment=0.9)
    blind, seen = (door.visits.case(visit.id, results=r).tests["trail_a"] for r in (False, True))
    assert "errors" in seen.suggested and "errors" not in blind.suggested and not blind.marks
    hidden = {m.label for m in seen.measures} - {m.label for m in blind.measures}
    assert "Wrong connections" in hidden


def test_a_low_band_is_never_given_alone_beside_a_gross_fault(store, door):
    visit = add_visit(store, scored=False, probability=0.1)
    door.visits.score(visit.id, "cube", {"cube": 0}, faults=["cube_flat"])
    note = door.exports.note(1)
    assert "Concern: The drawing has no depth." in note and "Outweighed" in note
    assert "Low" not in note


def test_why_a_test_could_not_be_given_leaves_as_a_code(store, outputs):
    visit = add_visit(store, battery=("cube",), drawn=())
    store.attempts.not_testable(visit.id, "cube", "Arm in a cast", cause="physical")
    said = outputs(visit)
    absent = said["fhir"][-1]["resource"]["contained"][0]["dataAbsentReason"]
    assert [coding["code"] for coding in absent["coding"]] == ["not-performed", "cause-physical"]
    assert (said["row"]["cube_cause"], said["row"]["cube_point"]) == ("physical", "")


def test_an_amended_date_keeps_the_visits_fhir_address(store, door, outputs):
    visit = add_visit(store, battery=("cube",), signed=True)
    before = outputs(visit)["fhir"]
    door.visits.amend(visit.id, "The wrong day")
    door.visits.edit(visit.id, started_at=visit.started_at - timedelta(days=1))
    assert [e["fullUrl"] for e in outputs(visit)["fhir"]] == [e["fullUrl"] for e in before]


def test_a_draft_still_rendering_at_the_signing_is_not_kept_as_the_signed_report(
    store, door, monkeypatch
):
    visit, read_case = add_visit(store, battery=("cube",)), cases.read_case

    def signed_meanwhile(*arguments, **how):
        draft = read_case(*arguments, **how)
        door.visits.sign(visit.id)
        return draft

    with monkeypatch.context() as patch:
        patch.setattr(cases, "read_case", signed_meanwhile)
        door.exports.report(visit.id)
    assert "Not signed" not in page_texts(door.exports.report(visit.id))[0]
