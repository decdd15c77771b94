"""The whole window and every report, in each language.

Thai shows up whatever escapes translation: the made-up people are Thai too, so a phrase in Latin
letters can only be a name that the catalogue keeps, such as MoCA, or English that was left.
"""

import re
import shutil
from datetime import timedelta
from typing import get_args

import pytest

from mcidesk import language
from mcidesk.findings.derive import derive
from mcidesk.paths import resource
from mcidesk.records import keys
from mcidesk.records.models import Clinic
from mcidesk.records.store import Store
from mcidesk.records.transitions import NO_PAGE
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.ui import languages
from mcidesk.workflow.door import Door
from mcidesk.workflow.exports import ReportKind
from tests.support import visits
from tests.support.pdf import page_texts
from tests.support.stores import CHEAP_ARGON2
from tests.support.tour import clipped, explore, texts, tour
from tests.support.user import PASSPHRASE
from tests.support.visits import FULL, add_visit, make_patient, sign

DOCTOR = "พญ. สมใจ"
LATIN = re.compile(r"[A-Za-z]{2,}(?:[ -][A-Za-z]+)*")
NAMES = {"CPU", "MMSE", "RUDAS", "ACE-III", "reader finder", "reader clock", "screening", "png"}
"""Of devices, other tests and the models' recipes."""
NOT_WORDS = re.compile(
    r"\S*[/\\]\w\S*|\b[0-9a-f-]{8,}\b|<[^>]*>|Ctrl\+|English|Español|Test tablet"
)
"""Paths, hashes, markup, keys, the languages' own names and the pen's."""


@pytest.fixture(scope="module")
def scorer():
    return Scorer("cpu")


@pytest.fixture(params=language.LANGUAGES)
def code(request, qapp):
    languages.speak(request.param)
    yield request.param
    languages.speak("en")


@pytest.fixture
def store(code, scorer, monkeypatch, tmp_path):
    """A well visit, and a year later a poor one, both signed; one to sign; and one to give."""
    monkeypatch.setattr(visits, "EXAMINER", DOCTOR)
    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    store = Store.at(tmp_path / "clinic")
    store.create(PASSPHRASE, DOCTOR)
    store.settings.put(Clinic(name="คลินิกความจำ"))
    details = {"name": "สมชาย ตัวอย่าง", "record_number": "1024", "confounds": ("tremor",)}
    patient = store.patients.add(make_patient(**details, language=code, education_years=4))
    for days, battery, impairment in ((400, FULL[:5], 0), (30, FULL, 0.8), (0, FULL, 0.5)):
        day = store.now() - timedelta(days=days)
        given = {"started_at": day, "impairment": impairment, "scored": bool(days)}
        visit = add_visit(store, patient, battery, probability=None, **given)
        store.visits.save_assessment(visit, scorer.assess(visit.drawings()))
        if days:
            sign(store, visit.id, DOCTOR)
    add_visit(store, patient, BATTERIES["Screen with Trails A and B"], drawn=())
    yield store
    store.close()


def english_in(shown):
    kept = " ".join(language.catalogue("th")._catalog.values())
    found = {words for text in shown for words in LATIN.findall(NOT_WORDS.sub("", text))}
    return sorted(found - NAMES - set(LATIN.findall(NOT_WORDS.sub("", kept))))


def test_nothing_in_the_window_is_clipped_or_left_in_english(code, store, open_window, tmp_path):
    shown, cut = set(), {}

    def look(stop):
        shown.update(texts(user.front))
        cut.update({text: stop for text in clipped(user.front) if text not in cut})

    user = open_window()
    look("welcome")
    user.window.close()
    user = open_window(store)
    steps = ("tests", "score", "result", "sign", "report")
    places = [
        ("patients",),
        ("patient", 1),
        ("patient", 1, "history"),
        ("patients", 0, "to_sign"),
        ("scans",),
        ("models",),
        ("audit",),
    ]
    places += [
        ("settings", 0, tab)
        for tab in ("clinic", "tests", "pen", "findings", "people", "sharing", "security")
    ]
    places += [("visit", visit, step) for visit in (2, 3) for step in steps]
    tour(user, [*places, ("visit", 4, "tests"), ("visit", 4, "import")], look)
    scan = shutil.copy(
        resource("samples", "typical", "clock.png"), tmp_path / "1024_2020-01-02.png"
    )
    for place in (("visit", 4, "import"), ("scans",)):
        user.go(*place)
        user.press(language.tr("Choose files…"))
        user.choose_path(scan)
        look(f"{place[0]} with a scan")
    user.press(language.tr("Start again"))
    user.desk.sitting_asked.emit(4)
    user.wait()
    examiner = user.window.capture.examiner
    explore(user, "sitting", look)
    examiner.steps.setCurrentRow(1)
    examiner.go.click()
    user.wait()
    look("words")
    examiner.leave.click()
    user.window.lock()
    user.wait()
    look("locked")
    assert cut == {}
    assert code != "th" or english_in(shown) == []


@pytest.mark.parametrize("code", ["th"], indirect=True)
def test_nothing_in_a_report_is_left_in_english(code, store, open_window):
    exports = open_window(store).door.exports
    pages = [exports.note(2)]
    for kind in get_args(ReportKind):
        pages += page_texts(exports.report(2, kind=kind))
    assert english_in(pages) == []


@pytest.mark.parametrize("code", ["en"], indirect=True)
def test_what_is_stored_or_tabled_is_the_same_in_every_language(store, scorer, tmp_path):
    visit, made = store.visits.get(2), []
    drawings = {"trail": visit.drawings()["trail"], "rocf_copy": NO_PAGE}
    for each in language.LANGUAGES:
        with language.speaking(each):
            said = scorer.assess(drawings)
            Door(store).exports.visits_csv(tmp_path / each)
            findings = derive(visit.model_copy(update={"assessment": said})).findings
            made.append((said, findings, (tmp_path / each).read_bytes()))
    assert made[0][0].declined and made[1:] == made[:-1]
