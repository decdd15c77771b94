"""Page one, which stands alone for a referring doctor."""

import io

from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.records.models import Visit
from mcidesk.reports import faults, summary
from mcidesk.reports.pdf import layout, sections, style
from mcidesk.reports.pdf.band_scale import band_scale
from mcidesk.reports.pdf.layout import ALL, Cell, Graphic, gap
from mcidesk.reports.pdf.panel import drawing_panel
from mcidesk.reports.pdf.subject import Subject
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.pdf.weights import WEIGHTS_TITLE, weights_table
from mcidesk.scoring import wording
from mcidesk.scoring.colours import BAND_COLOURS
from mcidesk.tasks.catalog import SCREEN, TASKS

TITLE = "Cognitive screening by drawing"
_LOGO_ROOM = (130, 38)
_LOGO_PX = (520, 152)
_PANEL_PADDING = 12
_LONGEST_LIMITS = 600
"""Characters. Past this, the examiner's reasons are given only with their tests."""
_NOTE_LINES = 4
_TALLEST = 165
_LARGE_DRAWINGS = 3
_FEW_FAULTS = 3
_COLUMNS = {1: 2, 2: 2, 4: 4, 5: 5, 6: 3, 7: 4, 8: 4, 9: 5}
"""By the number of drawings, so that the rows are about as full as each other."""


def first_page(subject: Subject, width: float) -> list[Flowable]:
    return [
        _letterhead(subject, width),
        layout.rule(style.ACCENT, 1.2, 6),
        *_superseded(subject.case, width),
        *_identity(subject, width),
        gap(11),
        *_result(subject.case, width),
        *_drawings(subject.case, width),
        *_faults(subject.case, width),
        *_weights(subject.case, width),
        *_limits(subject.case, width),
        *_note(subject.visit, width),
    ]


def sign_off(subject: Subject, width: float) -> list[Flowable]:
    visit = subject.visit
    if visit.signature:
        by = f" by {visit.signature.by}" if visit.signature.by else ""
        details = [subject.time(visit.signature.at)]
        if visit.version > 1:
            details.append(
                f"Amended: version {visit.version} replaces earlier ones; the changes are overleaf"
            )
        signature: Cell = [
            Text(f"Signed{by}", style.BODY.strong(), most_lines=2),
            Text(". ".join(filter(None, details)), style.SMALL),
        ]
    else:
        signature = [
            Text("Not signed", style.BODY.strong()),
            Text("No clinician has confirmed this report.", style.SMALL),
        ]
    halves = [layout.column_width(width, 2)] * 2
    return [
        layout.rule(style.MUTED, 0.6, 4),
        layout.columns([signature, Text(wording.DISCLAIMER, style.SMALL)], halves),
    ]


def has_room_for_weights(case: Case) -> bool:
    fault_count = sum(len(test.standing_faults) for test in case.tests.values())
    return len(case.tests) <= _LARGE_DRAWINGS and fault_count <= _FEW_FAULTS


def note_is_cut(visit: Visit, width: float) -> bool:
    excerpt = Text(visit.note, most_lines=_NOTE_LINES)
    excerpt.wrap(width, 0)
    return excerpt.is_cut


def _letterhead(subject: Subject, width: float) -> Flowable:
    clinic = subject.case.findings.letterhead
    words = [Text(clinic.name, style.BODY.strong(), most_lines=2), Text(TITLE, style.TITLE)]

    def paint_logo(canvas: Canvas, width: float, height: float) -> None:
        logo = Image.open(io.BytesIO(clinic.logo_png or b"")).convert("RGBA")
        logo.thumbnail(_LOGO_PX)
        canvas.drawImage(ImageReader(logo), 0, 0, width, height, "auto", True, "e")

    logo: Cell = Graphic(_LOGO_ROOM[1], paint_logo) if clinic.logo_png else []
    widths = [width - _LOGO_ROOM[0] - style.GUTTER, _LOGO_ROOM[0]]
    return layout.columns([words, logo], widths, ("VALIGN", *ALL, "BOTTOM"))


def _superseded(case: Case, width: float) -> list[Flowable]:
    if not case.superseded_by:
        return []
    warning = Text(summary.status_text(case), style.BODY.strong().coloured(style.WARNING))
    return [_boxed([warning], width, style.WARNING, style.WARNING_TINT), gap(6)]


def _boxed(content: list[Flowable], width: float, edge: str, ground: str) -> Flowable:
    return layout.grid(
        [[content]],
        [width],
        *layout.padding(_PANEL_PADDING, 9),
        ("BACKGROUND", *ALL, HexColor(ground)),
        ("LINEBEFORE", *ALL, 3, HexColor(edge), "butt"),
    )


def _identity(subject: Subject, width: float) -> list[Flowable]:
    visit, patient = subject.visit, subject.visit.patient
    years = patient.education_years
    imported = bool(visit.attempts) and all(attempt.imported for attempt in visit.attempts)
    facts = [
        ("Record number", patient.record_number, 1.25),
        ("Born", subject.born, 0.85),
        ("Age", subject.age, 0.45),
        ("Education", "" if years is None else f"{years} year{'s' * (years != 1)}", 0.65),
        (
            "Assessed" if patient.id is None and imported else "Visit",
            # Of a visit on paper, only the day is asked for.
            (subject.day if patient.id and imported else subject.time)(visit.started_at),
            1.25,
        ),
        ("Examiner", visit.examiner, 1.3),
    ]
    unit = (width - style.GUTTER * (len(facts) - 1)) / sum(share for *_, share in facts)
    known = [fact for fact in facts if fact[1]]
    cells: list[Cell] = [
        [Text(label, style.SMALL), Text(value, most_lines=3)] for label, value, _ in known
    ]
    row = [layout.columns(cells, [unit * share for *_, share in known])] if known else []
    return [Text(subject.name, style.NAME, most_lines=3), gap(2), *row]


def _result(case: Case, width: float) -> list[Flowable]:
    screening = case.screening
    inner = width - 2 * _PANEL_PADDING
    content: list[Flowable]
    if screening is None:
        content = [Text("No screening estimate", style.LEAD.strong()), Text(_why_none(case.visit))]
        edge = style.RULE
    else:
        edge = BAND_COLOURS[screening.band]
        band = [
            Text("Screening result: risk band", style.SMALL),
            Text(wording.BAND_TITLES[screening.band], style.RESULT.coloured(edge)),
        ]
        sentence = Text(wording.sentence(screening), style.LEAD)
        chance = f"Chance of scoring under 25 on the MoCA: {wording.estimate(screening)}."
        basis = f"The model was fitted on {screening.model.people} people; see the last section."
        content = [
            layout.grid([[band, sentence]], [175, inner - 175], ("VALIGN", *ALL, "MIDDLE")),
            gap(8),
            band_scale(screening),
            gap(6),
            Text(chance, style.BODY.strong()),
            Text(" ".join(summary.warning_texts(case))),
            Text(" ".join([*wording.caveats(screening), basis]), style.SMALL),
        ]
    return [_boxed(content, width, edge, style.PANEL)]


def _why_none(visit: Visit) -> str:
    if not set(SCREEN) & visit.drawings().keys():
        return "It needs a clock, a cube or the short trail, and this visit has none."
    if visit.assessment is None:
        return "The drawings have not been through the model."
    return "The model did not score these drawings."


def _drawings(case: Case, width: float) -> list[Flowable]:
    tests = case.tests
    if not tests:
        return []
    count = _COLUMNS.get(len(tests), _LARGE_DRAWINGS)
    height = min(0.9 * layout.column_width(width, count if len(tests) <= count else 5), _TALLEST)
    cells = [_drawing(case, test, height) for test in tests.values()]
    others = "  ·  ".join(f"{label}: {text}" for label, text in summary.other_scores(case).items())
    return [
        *_heading("Drawings and the clinician’s scores" if case.visit.scores else "Drawings"),
        *layout.even_columns(cells, width, count),
        *([gap(5), Text(others, style.CELL)] if others else []),
    ]


def _drawing(case: Case, test: TaskFindings, height: float) -> Cell:
    result, *more = summary.score_phrases(test)
    caption = [
        Text(TASKS[test.task].title, style.SMALL),
        Text(result, style.BODY.strong() if test.score.points else style.CELL),
        Text(", ".join(more), style.CELL),
    ]
    estimate = case.assessment.rocf.get(test.task)
    if estimate and test.score.total is None:
        caption.append(Text(f"Model: {summary.rocf_estimate_text(estimate)}", style.CELL))
    marks = faults.fault_marks(test, small=True)
    return [drawing_panel(case, test, height, marks), gap(2), *caption]


def _faults(case: Case, width: float) -> list[Flowable]:
    faulty = [test for test in case.tests.values() if test.standing_faults]
    marks = [mark for test in faulty for mark in faults.fault_marks(test)]
    set_aside = any(test.ignored for test in case.tests.values())
    meanings = [faults.marks_key(marks, set_aside), *faults.reader_only_texts(case)]
    key = [gap(2), Text(" ".join(meanings).strip(), style.SMALL)]
    if not faulty:
        return key
    rows: list[list[Cell]] = [
        [Text(TASKS[test.task].title, style.BODY.strong()), sections.fault_list(test, width - 70)]
        for test in faulty
    ]
    table = layout.grid(rows, [70, width - 70], *layout.padding(0, 1))
    return [*_heading("Faults in the drawings"), table, *key]


def _weights(case: Case, width: float) -> list[Flowable]:
    if case.screening is None or not has_room_for_weights(case):
        return []
    return [*_heading(WEIGHTS_TITLE), *weights_table(case.screening, width)]


def _limits(case: Case, width: float) -> list[Flowable]:
    limits = summary.limit_texts(case.findings.limits)
    if sum(map(len, limits)) > _LONGEST_LIMITS or any("\n" in limit for limit in limits):
        limits = summary.limit_texts(case.findings.limits, free_text=False)
    body = layout.bullets(limits, width) if limits else Text("None recorded.")
    return [*_heading("Limits on validity"), body]


def _note(visit: Visit, width: float) -> list[Flowable]:
    if not visit.note.strip():
        return []
    title = (
        "Clinician’s note (in full overleaf)" if note_is_cut(visit, width) else "Clinician’s note"
    )
    return [*_heading(title), Text(visit.note, most_lines=_NOTE_LINES)]


def _heading(title: str) -> list[Flowable]:
    return [gap(13), Text(title, style.HEADING), gap(3)]
