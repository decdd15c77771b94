"""fhir.resources has R4B, which leaves these four resources as they are in R4."""

import base64
import json

import pytest
from fhir.resources.R4B.bundle import Bundle

from mcidesk.findings.derive import derive
from mcidesk.records.models import Patient
from mcidesk.reports.fhir import fhir_bundle
from tests.support.visits import FULL, MORNING, make_attempt, make_score, make_visit

PDF = b"%PDF-1.7 \xff"


def validated(visit):
    data = fhir_bundle(derive(visit), PDF, MORNING)
    Bundle.model_validate_json(data)
    assert not any(empty in data for empty in (b"null", b'""', b"[]", b"{}"))
    return {entry["fullUrl"]: entry["resource"] for entry in json.loads(data)["entry"]}


def by_code(resources):
    return {r["code"]["coding"][0]["code"]: r for r in resources.values() if "code" in r}


def test_a_full_visit_is_valid_and_its_references_resolve():
    resources = validated(make_visit(FULL, probability=0.62, moca_total=21))
    found = by_code(resources)
    report = found.pop("drawing-tests")
    assert base64.b64decode(report["presentedForm"][0]["data"]) == PDF
    assert [resources[result["reference"]] for result in report["result"]] == list(found.values())
    patient = resources[report["subject"]["reference"]]
    assert (patient["identifier"][0]["value"], patient["birthDate"]) == ("T-0001", "1948-05-17")
    assert found["screening-band"]["valueCodeableConcept"]["coding"][0]["code"] == "elevated"
    assert found["screening-band"]["component"][0]["valueQuantity"]["value"] == 62
    values = [
        found[c]["valueQuantity"]["value"]
        for c in ("clock", "trail_a", "rocf_copy", "rocf_copy-estimate")
    ]
    assert values == [3, 42, 36, 30]
    assert "loinc" not in json.dumps(resources)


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
