"""A visit as a FHIR R4 transaction of five resources, which can be sent any number of times.

They are the same five for every visit. Results that come and go are contained in the report, so an
amendment leaves none behind, and no server's limit on conditional entries is met (Medplum's is 8).

The codes are our own, as no LOINC code fits these results. Nothing is filed under the MoCA's.
"""

import base64
import json
import re
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

from mcidesk.findings.values import Case, NamedFault, Status, TaskFindings
from mcidesk.records.models import OutsideScore, Patient
from mcidesk.reports import conclusion, summary, trends
from mcidesk.reports.faults import VERDICTS
from mcidesk.reports.ids import lasting_id
from mcidesk.reports.note import fault_lines, model_text, screening_lines
from mcidesk.scoring import wording
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS, fault_text

Json = dict[str, Any]

_NAMESPACE = uuid.UUID("7d0c5a3e-41b6-4f52-9a8d-6c2e1f9b7a44")
CODE_SYSTEM = _NAMESPACE.urn
_SEARCH_SYNTAX = set("\\|,$")
"""Servers differ on escaping these, so a record number that has one is not searched for."""
_HL7 = "http://terminology.hl7.org/CodeSystem"
_ABNORMAL = {"coding": [{"system": f"{_HL7}/v3-ObservationInterpretation", "code": "A"}]}
_UNITS = {"points": "{score}", "seconds": "s", "count": "{count}"}
_STATUSES: dict[Status, str] = {
    "draft": "preliminary",
    "signed": "final",
    "amended": "amended",
    "superseded": "entered-in-error",
}


def fhir_bundle(case: Case, pdf: bytes, now: datetime, system: str, *, match: bool) -> bytes:
    """`system` is that of the record numbers. With `match`, the server's patient is found by it."""
    visit = case.visit
    seed = lasting_id(visit)
    if seed != visit.uid:  # a number, which needs the date to tell it from another computer's
        seed = f"{visit.started_at.isoformat()} {seed}"

    def address(name: str) -> str:
        """The same at every export, so that a resend or an amendment replaces what was sent.

        A superseded version has addresses of its own, and so cannot replace its successor.
        """
        name += f" version {visit.version}" if case.superseded_by else ""
        return uuid.uuid5(_NAMESPACE, f"{seed} {name}").urn

    def replacing(name: str, resource: Json) -> Json:
        identifier = _identifier(url := address(name))
        return {
            "fullUrl": url,
            "resource": resource | {"identifier": [identifier]},
            "request": {
                "method": "PUT",
                "url": f"{resource['resourceType']}?{_having(identifier)}",
            },
        }

    patient = f"urn:uuid:{visit.patient.uid}" if visit.patient.uid else address("patient")
    common = {
        "status": _STATUSES[case.status],
        "subject": {"reference": patient},
        "effectiveDateTime": visit.started_at.isoformat(timespec="seconds"),
        "issued": (visit.signature.at if visit.signature else now).isoformat(timespec="seconds"),
    }
    survey = _concept("survey", "Survey", f"{_HL7}/observation-category")
    observation = {"resourceType": "Observation", "category": [survey], **common}
    details = [observation | each | {"id": f"r{n}"} for n, each in enumerate(_observations(case))]
    own = {"screening-band": _screening(case), "totals": _totals(details)}
    attachment = {
        "contentType": "application/pdf",
        "title": f"MCI Desk report, version {visit.version}",
        "data": base64.b64encode(pdf).decode(),
    }
    report = _report(case) | common | {"contained": details, "presentedForm": [attachment]}
    results = (*map(address, own), *(f"#{each['id']}" for each in details))
    document = {
        "resourceType": "DocumentReference",
        "status": "superseded" if case.superseded_by else "current",
        "docStatus": common["status"],
        "type": report["code"],
        "subject": common["subject"],
        "date": common["issued"],
        "author": report["resultsInterpreter"],
        "content": [{"attachment": attachment}],
        "context": {"related": [{"reference": address("report")}]},
    }
    bundle = {
        "resourceType": "Bundle",
        "type": "transaction",
        "timestamp": now.isoformat(timespec="seconds"),
        "entry": [
            _patient(visit.patient, patient, system, match),
            *(replacing(name, observation | each) for name, each in own.items()),
            replacing("document", document),
            replacing("report", report | {"result": [{"reference": url} for url in results]}),
        ],
    }
    return json.dumps(_pruned(bundle), ensure_ascii=False, indent=1).encode()


def _identifier(url: str) -> Json:
    """Not the entry's address itself, which a server rewrites wherever it finds it."""
    return {"system": CODE_SYSTEM, "value": url.removeprefix("urn:uuid:")}


def _having(identifier: Json) -> str:
    return "identifier=" + quote("{system}|{value}".format_map(identifier), safe="")


def _patient(patient: Patient, url: str, system: str, match: bool) -> Json:
    """Made only if the server lacks them: what it knows of a patient is never overwritten."""
    kind, number = _concept("MR", "Medical record number", f"{_HL7}/v2-0203"), patient.record_number
    sites = {"type": kind, "system": system, "value": number}
    family, comma, given = patient.name.partition(",")
    if not comma:
        given, _, family = patient.name.rpartition(" ")
    resource = {
        "resourceType": "Patient",
        "identifier": [number and sites, _identifier(url)],
        "name": [{"text": patient.name, "family": family, "given": given.split()}],
        "gender": patient.sex,
        "birthDate": patient.birth_date and patient.birth_date.isoformat(),
    }
    search = _having(
        sites if match and number and not _SEARCH_SYNTAX & {*number} else _identifier(url)
    )
    request = {"method": "POST", "url": "Patient", "ifNoneExist": search}
    return {"fullUrl": url, "resource": resource, "request": request}


def _report(case: Case) -> Json:
    visit = case.visit
    altered = trends.alteration_texts(case)
    said = [
        summary.status_text(case),
        *conclusion.conclusion_lines(case),
        *screening_lines(case),
        *fault_lines(case),
        *summary.limit_texts(case.findings.limits),
        *([f"Changed in version {visit.version}:", *altered] if altered else []),
        wording.DISCLAIMER,
    ]
    return {
        "resourceType": "DiagnosticReport",
        "category": [_concept("OTH", "Other", f"{_HL7}/v2-0074")],
        "code": _concept("drawing-tests", "Drawing-based cognitive screening"),
        "performer": [{"display": visit.examiner}],
        "resultsInterpreter": [{"display": visit.signature and visit.signature.by}],
        "conclusion": " ".join(said),
        "conclusionCode": list(_conclusion_codes(case)),
    }


def _totals(details: list[Json]) -> Json:
    """Each test's number in one place, where a search can find it."""
    parts = ("code", "valueQuantity", "dataAbsentReason", "interpretation")
    numbers = (each for each in details if "valueCodeableConcept" not in each)
    return {
        "code": _concept("totals", "Drawing-based cognitive screening: totals and times"),
        "component": [{part: each.get(part) for part in parts} for each in numbers],
    }


def _observations(case: Case) -> Iterator[Json]:
    yield from (_outside(case, score) for score in case.visit.outside())
    for task, test in case.tests.items():
        yield _clinician_score(case, test)
        # Two faults of one kind share a code, and so an observation.
        for code in dict.fromkeys(each.fault.code for each in test.standing_faults):
            yield _fault(task, [each for each in test.faults if each.fault.code == code])
        if figure := case.assessment.rocf.get(task):
            yield {
                "code": _concept(f"{task}-estimate", f"{TASKS[task].title}: the model's estimate"),
                "valueQuantity": _quantity(figure.total),
                "method": {"text": model_text(figure.model)},
                "component": [_interval(figure.interval, "{score}")],
            }


def _conclusion_codes(case: Case) -> Iterator[Json]:
    if impression := case.visit.conclusion.impression:
        yield _concept(f"impression-{impression}", conclusion.headline(case))
    for domain in dict.fromkeys(concern.domain for concern in case.concerns):
        yield _concept(f"concern-{domain}", f"Concern: {conclusion.DOMAINS[domain]}")


def _outside(case: Case, score: OutsideScore) -> Json:
    code = score.test if score.test != "other" else f"other-{'-'.join(score.name.split())}"
    concern = any(each.key == score.key and not each.task for each in case.concerns)
    return {
        "code": _concept(f"outside-{code}", summary.outside_name(score.key)),
        "effectiveDateTime": score.day and score.day.isoformat(),
        "valueQuantity": _quantity(score.total),
        "interpretation": [_ABNORMAL] * concern,
        "note": [{"text": summary.outside_text(score)}],
    }


def _fault(task: str, alike: list[NamedFault]) -> Json:
    code, verdict = alike[0].fault.code, alike[0].verdict
    words = "; ".join(fault_text(each.fault) for each in alike)
    return {
        "code": _concept(f"{task}-fault-{code}", f"{TASKS[task].title}: fault"),
        "valueCodeableConcept": _concept(code, FAULTS[code].label) | {"text": words},
        "method": _concept(f"fault-{verdict}", VERDICTS[verdict]),
    }


def _screening(case: Case) -> Json:
    code = _concept("screening-band", "Drawing-based screening band")
    if not (screening := case.screening):
        why = "masked" if case.findings.estimate == "withheld" else "not-performed"
        return {"code": code, "dataAbsentReason": _concept(why, "", f"{_HL7}/data-absent-reason")}
    chance = _component(
        "probability",
        "Estimated chance of scoring under 25 on the MoCA",
        100 * screening.probability,
        "%",
    )
    interval = screening.interval and (100 * screening.interval[0], 100 * screening.interval[1])
    band = "outweighed" if case.outweighed else screening.band
    notes = (summary.band_sentence(case), *summary.caveats(case), wording.DISCLAIMER)
    return {
        "code": code,
        "valueCodeableConcept": _concept(band, summary.band_title(case)),
        "method": {"text": model_text(screening.model)},
        "note": [{"text": text} for text in notes],
        "component": [chance, interval and _interval(interval, "%")],
    }


def _clinician_score(case: Case, test: TaskFindings) -> Json:
    score, best = test.score, test.score.maximum
    what = f"score (0-{best:g}, {best:g} best)" if best else "time"
    value = score.total if best else score.time_s
    components = [
        _component(item.key, item.label, score.points[item.key], _UNITS[item.unit])
        for item in score.rubric
        if item.key in score.points and len(score.rubric) > 1
    ]
    if test.delay_s is not None:
        components.append(_component("delay_s", "Time since the copy", test.delay_s, "s"))
    if (placed := test.percentile) and placed.rank and not placed.bound:
        components.append(_component("percentile", "Percentile", placed.rank, "%"))
    derived = (f"{label}: {text}" for label, text in summary.derived_texts(test).items())
    observation = {
        "code": _concept(test.task, f"{TASKS[test.task].title}: clinician's {what}"),
        "performer": [{"display": score.points and case.visit.scores[test.task].author}],
        "note": [{"text": text} for text in (summary.score_text(test), *derived)],
        "interpretation": [_ABNORMAL] * any(each.task == test.task for each in case.concerns),
        "component": components,
    }
    if value is not None:
        return observation | {"valueQuantity": _quantity(value, "{score}" if best else "s")}
    absent = _concept("not-performed", "Not Performed", f"{_HL7}/data-absent-reason")
    if test.standing in ("drawn", "imported"):
        absent = _concept("unknown", "Unknown", f"{_HL7}/data-absent-reason")
    elif (attempt := case.visit.attempt(test.task)) and attempt.cause:
        absent["coding"] += _concept(f"cause-{attempt.cause}", "")["coding"]
        absent["text"] = summary.reason_text(attempt.cause, attempt.reason)
    return observation | {"dataAbsentReason": absent}


def _concept(code: str, display: str, system: str = CODE_SYSTEM) -> Json:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def _quantity(value: float, unit: str = "{score}") -> Json:
    return {
        "value": round(value, 1),
        "unit": unit.strip("{}"),
        "system": "http://unitsofmeasure.org",
        "code": unit,
    }


def _component(code: str, display: str, value: float, unit: str) -> Json:
    return {"code": _concept(code, display), "valueQuantity": _quantity(value, unit)}


def _interval(interval: tuple[float, float], unit: str) -> Json:
    low, high = (_quantity(value, unit) for value in interval)
    return {
        "code": _concept("interval-90", "90% interval"),
        "valueRange": {"low": low, "high": high},
    }


def _pruned(value: object) -> object:
    """FHIR allows no null, no empty string, list or object, and no control character."""
    empty: tuple[object, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _pruned(item)) not in empty}
    if isinstance(value, list):
        return [kept for item in value if (kept := _pruned(item)) not in empty]
    return re.sub(r"[\x00-\x1f]+", " ", value).strip() if isinstance(value, str) else value
