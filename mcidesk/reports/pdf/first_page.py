"""Page one, which stands alone for a referring doctor."""

import io

from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from mcidesk.findings.values import Case
from mcidesk.language import later, tr, trn
from mcidesk.records.models import Clinic, Visit
from mcidesk.reports import conclusion, summary
from mcidesk.reports.pdf import layout, style
from mcidesk.reports.pdf.band_scale import band_scale
from mcidesk.reports.pdf.layout import ALL, Cell, Graphic, gap, heading
from mcidesk.reports.pdf.subject import Subject
from mcidesk.reports.pdf.text import Text
from mcidesk.scoring import wording
from mcidesk.scoring.colours import BAND_COLOURS
from mcidesk.tasks.catalog import SCREEN

TITLE = later("Cognitive screening")
_LOGO_ROOM = (130, 38)
_LOGO_PX = (520, 152)
_PANEL_PADDING = 12
_LONGEST_LIMITS = 600
"""Characters. Past this, the examiner's reasons are given only with their tests."""
_NOTE_LINES = 4


def first_page(subject: Subject, width: float) -> list[Flowable]:
    case = subject.case
    return [
        *letterhead(case.findings.letterhead, tr(TITLE), width),
        *superseded(case, width),
        *_identity(subject, width),
        gap(10),
        _conclusion(case, width),
        *_note(subject.visit, width),
        *_findings(case, width),
        *_limits(case, width),
        *_estimate(case, width),
    ]


def sign_off(subject: Subject, width: float) -> list[Flowable]:
    visit = subject.visit
    if visit.signature:
        by, details = visit.signature.by, [subject.time(visit.signature.at)]
        if visit.version > 1:
            details.append(tr("Amended: version {n} replaces earlier ones", n=visit.version))
        signed = tr("Signed by {name}", name=by) if by else tr("Signed")
        signature: Cell = [
            Text(signed, style.BODY.strong(), most_lines=2),
            Text(". ".join(filter(None, details)), style.SMALL),
        ]
    else:
        signature = [
            Text(tr("Not signed"), style.BODY.strong()),
            Text(tr("No clinician has confirmed this report."), style.SMALL),
        ]
    halves = [layout.column_width(width, 2)] * 2
    return [
        layout.rule(style.MUTED, 0.6, 4),
        layout.columns([signature, Text(tr(wording.DISCLAIMER), style.SMALL)], halves),
    ]


def note_is_cut(visit: Visit, width: float) -> bool:
    excerpt = Text(visit.note, most_lines=_NOTE_LINES)
    excerpt.wrap(width, 0)
    return excerpt.is_cut


def letterhead(
    clinic: Clinic, title: str, width: float, type_: style.Style = style.TITLE
) -> list[Flowable]:
    words = [Text(clinic.name, style.BODY.strong(), most_lines=2), Text(title, type_)]

    def paint_logo(canvas: Canvas, width: float, height: float) -> None:
        logo = Image.open(io.BytesIO(clinic.logo_png or b"")).convert("RGBA")
        logo.thumbnail(_LOGO_PX)
        canvas.drawImage(ImageReader(logo), 0, 0, width, height, "auto", True, "e")

    logo: Cell = Graphic(_LOGO_ROOM[1], paint_logo) if clinic.logo_png else []
    widths = [width - _LOGO_ROOM[0] - style.GUTTER, _LOGO_ROOM[0]]
    top = layout.columns([words, logo], widths, ("VALIGN", *ALL, "BOTTOM"))
    return [top, layout.rule(style.ACCENT, 1.2, 6)]


def superseded(case: Case, width: float) -> list[Flowable]:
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
        (tr("Record number"), patient.record_number, 1.15),
        (tr("Born"), subject.born, 1.05),
        (tr("Age"), subject.age, 0.5),
        (tr("Education"), "" if years is None else trn("{n} year", "{n} years", years), 0.75),
        (
            tr("Assessed") if patient.id is None and imported else tr("Visit"),
            # Of a visit on paper, only the day is asked for.
            (subject.day if patient.id and imported else subject.time)(visit.started_at),
            1.35,
        ),
        (tr("Language of testing"), summary.language_name(subject.case), 1.2),
        (tr("Examiner"), visit.examiner, 1.1),
    ]
    unit = (width - style.GUTTER * (len(facts) - 1)) / sum(share for *_, share in facts)
    known = [fact for fact in facts if fact[1]]
    cells: list[Cell] = [
        [Text(label, style.SMALL), Text(value, most_lines=3)] for label, value, _ in known
    ]
    row = layout.columns(cells, [unit * share for *_, share in known])
    return [Text(subject.name, style.NAME, most_lines=3), gap(2), row]


def _conclusion(case: Case, width: float) -> Flowable:
    concluded, steps = conclusion.is_concluded(case), conclusion.steps_text(case)
    words = conclusion.headline(case)
    size = style.RESULT if len(words) < 60 and (concluded or case.concerns) else style.LEAD.strong()
    content = [
        Text(tr("Clinician’s conclusion") if concluded else "", style.SMALL),
        Text(words, size),
        *(Text(text, style.LEAD) for text in conclusion.detail_texts(case)),
        *([gap(4), Text(steps, style.LEAD.strong())] if steps else []),
    ]
    return _boxed(content, width, style.FAULT if case.worrying else style.ACCENT, style.PANEL)


def _findings(case: Case, width: float) -> list[Flowable]:
    head, muted = style.CELL.strong(), style.BODY.coloured(style.MUTED)
    titles = ("", tr("Test"), tr("Result"), tr("Concern, and its rule") if case.concerns else "")
    rows: list[list[Cell]] = [[Text(title, head) for title in titles]]
    commands: list[layout.Command] = [*layout.padding(3, 2), ("VALIGN", *ALL, "TOP")]
    for domain, lines in conclusion.by_domain(case).items():
        if not lines:
            rows.append([Text(domain, style.BODY.strong()), Text(tr("Not tested"), muted), [], []])
        for place, line in enumerate(lines):
            if line.concern:
                commands.append(
                    ("BACKGROUND", (1, len(rows)), (3, len(rows)), HexColor(style.FAULT_TINT))
                )
            rows.append(
                [
                    Text(domain * (place == 0), style.BODY.strong()),
                    Text(line.name),
                    [Text(line.result), Text(line.details, style.SMALL)],
                    Text(line.concern, style.CELL.strong().coloured(style.FAULT)),
                ]
            )
    shares = (0.14, 0.22, 0.38, 0.26) if case.concerns else (0.15, 0.3, 0.53, 0.02)
    table = layout.table(rows, [share * width for share in shares], *commands)
    notes = [conclusion.rules_text(case), conclusion.norms_text(case)]
    return [
        *heading(tr("Findings")),
        table,
        gap(2),
        Text(" ".join(filter(None, notes)), style.SMALL),
    ]


def _estimate(case: Case, width: float) -> list[Flowable]:
    screening, title = case.screening, tr("The model’s estimate from the drawings")
    if case.findings.estimate == "off":
        return []
    if screening is None:
        return [*heading(title), Text(summary.withheld_text(case) or _why_none(case.visit))]
    colour = style.INK if case.outweighed else BAND_COLOURS[screening.band]
    fitted = tr(
        "The model (version {version}) learnt from {n} people.",
        version=screening.model.version,
        n=screening.model.people,
    )
    words: list[Flowable] = [
        Text(summary.band_title(case), style.TITLE.coloured(colour)),
        Text(summary.band_sentence(case)),
    ]
    # The scale would show a low band, filled and green.
    if not case.outweighed:
        words = [
            layout.columns([words, band_scale(screening)], [layout.column_width(width, 2)] * 2)
        ]
    return [
        *heading(title),
        *words,
        gap(2),
        Text(" ".join([summary.chance_text(case), wording.basis(screening)])),
        Text(" ".join(summary.warning_texts(case)), style.BODY.strong()),
        Text(f"{wording.assumption(screening)} {fitted}", style.SMALL),
    ]


def _why_none(visit: Visit) -> str:
    if not set(SCREEN) & visit.drawings().keys():
        return tr("No screening estimate: it needs a clock, a cube or the short trail.")
    return tr("No screening estimate: the model has not scored these drawings.")


def _limits(case: Case, width: float) -> list[Flowable]:
    limits = summary.limit_texts(case.findings.limits)
    if sum(map(len, limits)) > _LONGEST_LIMITS or any("\n" in limit for limit in limits):
        limits = summary.limit_texts(case.findings.limits, free_text=False)
    return [*heading(tr("Limits on validity")), layout.bullets(limits, width)] if limits else []


def _note(visit: Visit, width: float) -> list[Flowable]:
    if not visit.note.strip():
        return []
    cut = note_is_cut(visit, width)
    title = tr("Clinician’s note (in full overleaf)") if cut else tr("Clinician’s note")
    return [*heading(title), Text(visit.note, most_lines=_NOTE_LINES)]
