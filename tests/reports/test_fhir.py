"""fhir.resources has R4B, which leaves these resources as they are in R4."""

import base64
import json
from dataclasses import replace
from urllib.parse import parse_qs, unquote

import pytest
from fhir.resources.R4B.bundle import Bundle

from mcidesk.findings.derive import derive
from mcidesk.records.models import Patient
from mcidesk.reports.fhir import CODE_SYSTEM, fhir_bundle
from tests.support.visits import FULL, MORNING, make_attempt, make_patient, make_score, make_visit

SYSTEM, UID = "https://hospital.example/mrn", "5f0e3c1a-7c52-4b7e-9d55-0c1f6a2b3d4e"
PDF = b"%PDF-1.7 \xff"


def entries(case, match=True):
    data = fhir_bundle(case, PDF, MORNING, SYSTEM, match=match)
    assert Bundle.model_validate_json(data).type == "transaction"
    assert not any(empty in data for empty in (b"null", b'""', b"[]", b"{}"))
    return json.loads(data)["entry"]


def validated(visit):
    resources = {entry["fullUrl"]: entry["resource"] for entry in entries(derive(visit))}
    contained = [*resources.values()][-1].get("contained", ())
    return resources | {f"#{each['id']}": each for each in contained}


def by_code(resources):
    return {r["code"]["coding"][0]["code"]: r for r in resources.values() if "code" in r}


def test_a_full_visit_is_valid_and_its_references_resolve():
    resources = validated(make_visit(FULL, probability=0.62, moca_total=21))
    found = by_code(resources)
    report = found.pop("drawing-tests")
    [document] = [each for each in resources.values() if "docStatus" in each]
    for attachment in (report["presentedForm"][0], document["content"][0]["attachment"]):
        assert base64.b64decode(attachment["data"]) == PDF
    assert resources[document["context"]["related"][0]["reference"]] is report
    assert [resources[result["reference"]] for result in report["result"]] == list(found.values())
    patient = resources[report["subject"]["reference"]]
    assert (patient["identifier"][0]["system"], patient["birthDate"]) == (SYSTEM, "1948-05-17")
    assert found["screening-band"]["valueCodeableConcept"]["coding"][0]["code"] == "elevated"
    assert found["screening-band"]["component"][0]["valueQuantity"]["value"] == 62
    totals = by_code(dict(enumerate(found["totals"]["component"])))
    for each in (found, totals):
        codes = ("clock", "trail_a", "rocf_copy", "rocf_copy-estimate")
        assert [each[code]["valueQuantity"]["value"] for code in codes] == [3, 42, 36, 30]
    assert report["category"] and "loinc" not in json.dumps(resources)


def test_every_version_replaces_the_same_few_resources_by_their_identifiers():
    full = make_visit(FULL)
    bare = make_visit(("cube",), uid=full.uid, version=2, assessment=None)
    first, second = (entries(derive(visit)) for visit in (full, bare))
    assert [each["request"] for each in first] == [each["request"] for each in second]
    assert len(first) <= 8  # the most that Medplum takes in a transaction with conditions
    for each in first[1:]:
        resource, request = each["resource"], each["request"]
        kind, query = request["url"].split("?")
        [token] = parse_qs(query)["identifier"]
        assert token == "{system}|{value}".format(**resource["identifier"][0])
        assert (request["method"], kind) == ("PUT", resource["resourceType"])
        assert "id" not in resource
    for each in first:  # a server rewrites an entry's address wherever it finds it
        assert each["fullUrl"] not in unquote(
            json.dumps([each["request"], each["resource"]["identifier"]])
        )
    superseded = entries(replace(derive(full), superseded_by=2))
    assert not {e["request"]["url"] for e in superseded[1:]} & {e["request"]["url"] for e in first}


@pytest.mark.parametrize(
    ("number", "match", "token"),
    [
        ("00123", True, f"{SYSTEM}|00123"),
        ("A/1+2&b= #ü", True, f"{SYSTEM}|A/1+2&b= #ü"),
        ("7,8", True, f"{CODE_SYSTEM}|{UID}"),
        ("", True, f"{CODE_SYSTEM}|{UID}"),
        ("00123", False, f"{CODE_SYSTEM}|{UID}"),
    ],
)
def test_the_patient_is_found_and_never_overwritten(number, match, token):
    visit = make_visit(("cube",), patient=make_patient(id=1, uid=UID, record_number=number))
    request = entries(derive(visit), match)[0]["request"]
    assert request["method"] == "POST"
    assert parse_qs(request["ifNoneExist"]) == {"identifier": [token]}


@pytest.mark.parametrize(
    ("name", "family", "given"),
    [
        ("Ann Mary Lee", "Lee", ["Ann", "Mary"]),
        ("Núñez Gil, Ana", "Núñez Gil", ["Ana"]),
        ("Sukarno", "Sukarno", None),
    ],
)
def test_a_name_has_its_parts(name, family, given):
    visit = make_visit(("cube",), patient=make_patient(id=1, name=name))
    [parts] = entries(derive(visit))[0]["resource"]["name"]
    assert (parts["text"], parts["family"], parts.get("given")) == (name, family, given)


def test_a_bare_visit_is_valid_and_untested_is_not_zero():
    attempts = (make_attempt("cube", status="not_testable"), make_attempt("trail", 2))
    visit = make_visit(
        patient=Patient(id=1, name="Only A Name"),
        examiner=" ",
        attempts=attempts,
        scores={"trail": make_score("trail", points={"trail": 0})},
        assessment=None,
    )
    found = by_code(validated(visit))
    assert found["cube"]["dataAbsentReason"]["coding"][0]["code"] == "not-performed"
    assert "valueQuantity" not in found["cube"]
    assert found["trail"]["valueQuantity"]["value"] == 0


@pytest.mark.parametrize(
    ("changes", "status"),
    [({}, "final"), ({"signature": None}, "preliminary"), ({"version": 2}, "amended")],
)
def test_status_follows_the_signature(changes, status):
    found = by_code(validated(make_visit(("cube",), **changes)))
    assert {resource["status"] for resource in found.values()} == {status}
