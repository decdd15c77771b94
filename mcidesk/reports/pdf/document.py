"""The report of one visit, as the bytes of a PDF."""

import io
from collections.abc import Iterator, Sequence
from itertools import count

import pypdfium2
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    FrameBreak,
    KeepInFrame,
    KeepTogether,
    NextPageTemplate,
    PageBreak,
    PageTemplate,
)

from mcidesk import __version__
from mcidesk.errors import Refusal
from mcidesk.findings.anonymous import anonymous
from mcidesk.findings.derive import derive
from mcidesk.findings.values import Case
from mcidesk.language import current, later, speaking, tr
from mcidesk.paper.pictures import PDFIUM_LOCK
from mcidesk.records.models import Clinic, Visit
from mcidesk.reports import ReportKind, summary, trends
from mcidesk.reports.pdf import closing, drawings, first_page, layout, sections, style
from mcidesk.reports.pdf.figure_section import figure_section
from mcidesk.reports.pdf.fonts import REPORTLAB_LOCK, bundled
from mcidesk.reports.pdf.letter import letter
from mcidesk.reports.pdf.lettering import draw_line
from mcidesk.reports.pdf.style import MARGIN
from mcidesk.reports.pdf.subject import Subject
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.pdf.weights import WEIGHTS_TITLE, weights_table
from mcidesk.scoring import wording
from mcidesk.tasks.catalog import TASKS

_NO_LETTERHEAD = Clinic()
_FIRST_TOP = 36
_TOP = 56
_BOTTOM = 46
_SIGN_OFF_HEIGHT = 48
_SIGN_OFF_GAP = 4
_DRAWING_HEIGHTS = (135, 110, 90)
_WIDENING = 1.05
_FEW_TESTS = 7
_FOOTER_Y = 28
_FOOTER = later("A research screening aid, not a diagnosis. Confidential.")
_WARNINGS = {"draft": later("Not signed"), "superseded": later("SUPERSEDED")}


def render_report(
    visit: Visit,
    *,
    clinic: Clinic = _NO_LETTERHEAD,
    earlier: Sequence[Visit] = (),
    deidentified: bool = False,
    kind: ReportKind = "referrer",
) -> bytes:
    """The report of a visit that is in no records, or of one as the default rules would see it."""
    began = visit.started_at.timestamp()
    newest = {each.id: each for each in sorted(earlier, key=lambda each: each.version)}
    before = [v for v in newest.values() if v.id != visit.id and v.started_at.timestamp() <= began]
    cases = [derive(v) for v in sorted(before, key=lambda v: v.started_at.timestamp())]
    case = derive(visit, clinic=clinic, earlier=cases)
    return render_case(case, deidentified=deidentified, kind=kind)


def render_case(case: Case, *, deidentified: bool = False, kind: ReportKind = "referrer") -> bytes:
    """Nothing is written to disk, and the file's properties never name the patient."""
    if kind == "letter" and deidentified:
        raise Refusal(tr("A letter for the patient cannot be de-identified."))
    subject = Subject(anonymous(case) if deidentified else case, deidentified)
    page = A4 if case.findings.letterhead.paper == "A4" else LETTER
    width, output = page[0] - 2 * MARGIN, io.BytesIO()
    with REPORTLAB_LOCK, speaking(case.visit.patient.language if kind == "letter" else current()):
        document = BaseDocTemplate(
            output,
            pagesize=page,
            title=tr(first_page.TITLE),
            author="",
            subject="",
            creator=f"MCI Desk {__version__}",
            lang=current(),
            initialFontName=bundled(False).name,
            invariant=deidentified,  # a fixed creation date, as the real one would date the visit
        )
        if kind == "letter":
            frame = Frame(MARGIN, MARGIN, width, page[1] - 2 * MARGIN, 0, 0, 0, 0)
            document.addPageTemplates(PageTemplate("letter", [frame]))
            document.build([KeepInFrame(0, 0, letter(case, width), mode="shrink")])
        else:
            document.addPageTemplates(_templates(subject, page))
            room = page[1] - _FIRST_TOP - _BOTTOM - _SIGN_OFF_HEIGHT - _SIGN_OFF_GAP
            document.build(_story(subject, width, room, kind), canvasmaker=_NumberedCanvas)
    return output.getvalue()


def with_original(pdf: bytes, original: bytes, name: str) -> bytes:
    """A report with another attached to it, byte for byte."""
    output = io.BytesIO()
    with PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        document.new_attachment(name).set_data(original)
        document.save(output)
    return output.getvalue()


def _story(subject: Subject, width: float, room: float, kind: ReportKind) -> list[Flowable]:
    """The drawings go on page one if it has the `room` for them."""
    case = subject.case
    # A crowded page one is laid out larger, so that it still fills the width once shrunk.
    for wider in (_WIDENING**step for step in count()):
        opening = first_page.first_page(subject, wider * width)
        if (spare := wider * room - layout.height_of(opening, wider * width)) >= 0:
            break
    for height in _DRAWING_HEIGHTS:
        drawn = drawings.drawings(case, width, height)
        if wider == 1 and layout.height_of(drawn, width) <= spare:
            opening, drawn = [*opening, *drawn], []
            break
    else:
        drawn = drawings.drawings(case, width, _DRAWING_HEIGHTS[len(case.tests) > _FEW_TESTS])
    overleaf = [*drawn, *_overleaf(subject, width)]
    appendix = _appendix(subject, width) if kind == "technical" else []
    if overleaf and appendix:
        overleaf.append(PageBreak())
    return [
        NextPageTemplate("later"),
        layout.shrunk(opening, room, wider),
        FrameBreak(),
        KeepInFrame(0, 0, first_page.sign_off(subject, width), mode="shrink"),
        *([FrameBreak(), *overleaf, *appendix] if overleaf or appendix else []),
    ]


def _overleaf(subject: Subject, width: float) -> Iterator[Flowable]:
    case, visit = subject.case, subject.visit

    def titled(title: str, *body: Flowable) -> list[Flowable]:
        return [CondPageBreak(70), *layout.heading(title), *body]

    if case.screening:
        yield KeepTogether(drawings.evidence(case, case.screening, width))
    if changes := trends.change_texts(case, subject.when):
        notes = [
            tr("Scores also improve with practice."),
            *trends.unlike_texts(case.findings.change),
        ]
        yield from titled(tr("Change since earlier visits"), layout.bullets(changes, width))
        yield from (layout.gap(3), Text(" ".join(notes), style.SMALL))
    if first_page.note_is_cut(visit, width):
        yield from titled(tr("Clinician’s note"), Text(visit.note))
    if altered := trends.alteration_texts(case):
        yield from titled(
            tr("What changed in version {n}", n=visit.version), layout.bullets(altered, width)
        )
        yield from layout.labelled(tr("Reason for the amendment"), visit.amendment_reason)


def _appendix(subject: Subject, width: float) -> list[Flowable]:
    case = subject.case
    figures = [test for test in case.tests.values() if TASKS[test.task].phase]
    others = [test for test in case.tests.values() if not TASKS[test.task].phase]
    parts: list[Flowable] = []
    if screening := case.screening:
        parts += [
            *layout.section_title(tr(WEIGHTS_TITLE), width),
            Text(f"{summary.band_title(case)}: {wording.estimate(screening)}."),
            layout.gap(4),
            *weights_table(screening, width),
        ]
    parts += [part for test in others for part in sections.task_section(case, test, width)]
    if any(test.standing != "not_given" for test in figures):
        parts += figure_section(case, figures, width)
    parts += closing.change_section(subject, width)
    parts += closing.models_section(case.assessment, width)
    return [Text(tr("Technical appendix"), style.NAME), *parts] if parts else []


def _templates(subject: Subject, page: tuple[float, float]) -> list[PageTemplate]:
    width, height = page[0] - 2 * MARGIN, page[1]

    def frame(bottom: float, top: float) -> Frame:
        return Frame(MARGIN, bottom, width, top - bottom, 0, 0, 0, 0)

    def footer(canvas: Canvas, _document: BaseDocTemplate) -> None:
        draw_line(canvas, MARGIN, _FOOTER_Y, tr(_FOOTER), style.SMALL)
        if warning := _WARNINGS.get(subject.case.status):
            type_ = style.CELL.strong().centred().coloured(style.WARNING)
            draw_line(canvas, MARGIN + 0.72 * width, _FOOTER_Y, tr(warning), type_)
        canvas.saveState()
        canvas.translate(MARGIN + width, _FOOTER_Y)
        canvas.doForm(f"Number{canvas.getPageNumber()}")
        canvas.restoreState()

    def header_and_footer(canvas: Canvas, document: BaseDocTemplate) -> None:
        header = _running_header(subject, width)
        header.wrapOn(canvas, width, _TOP)
        header.drawOn(canvas, MARGIN, height - _TOP + 16)
        footer(canvas, document)

    signature_top = _BOTTOM + _SIGN_OFF_HEIGHT
    first = [
        frame(signature_top + _SIGN_OFF_GAP, height - _FIRST_TOP),
        frame(_BOTTOM, signature_top),
    ]
    return [
        PageTemplate("first", first, onPage=footer),
        PageTemplate("later", [frame(_BOTTOM, height - _TOP)], onPage=header_and_footer),
    ]


def _running_header(subject: Subject, width: float) -> Flowable:
    visit = subject.visit
    facts = {
        tr("Record number"): visit.patient.record_number,
        tr("Born"): subject.born,
        tr("Visit"): subject.day(visit.started_at),
        tr("Version"): str(visit.version) if visit.version > 1 else "",
    }
    identifiers = "  ·  ".join(f"{label} {value}" for label, value in facts.items() if value)
    row = [
        Text(subject.name, style.CELL.strong(), most_lines=1),
        Text(identifiers, style.SMALL.right(), most_lines=2),
    ]
    return layout.grid([row], [0.38 * width, 0.62 * width], ("VALIGN", *layout.ALL, "BOTTOM"))


class _NumberedCanvas(Canvas):
    """Each page refers to a form for its number, which is filled in once the total is known."""

    def save(self) -> None:
        total = self.getPageNumber() - 1
        for number in range(1, total + 1):
            self.beginForm(f"Number{number}", -3 * MARGIN, -MARGIN, 0, MARGIN)
            text = tr("Page {n} of {total}", n=number, total=total)
            draw_line(self, 0, 0, text, style.SMALL.right())
            self.endForm()
        super().save()
