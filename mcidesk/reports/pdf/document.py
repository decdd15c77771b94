"""The report of one visit, as the bytes of a PDF."""

import io
import threading
from collections.abc import Sequence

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
    NextPageTemplate,
    PageTemplate,
)

from mcidesk import __version__
from mcidesk.findings.anonymous import anonymous
from mcidesk.findings.derive import derive
from mcidesk.findings.values import Case
from mcidesk.paper.pictures import PDFIUM_LOCK
from mcidesk.records.models import Clinic, Visit
from mcidesk.reports import trends
from mcidesk.reports.pdf import closing, first_page, layout, sections, style
from mcidesk.reports.pdf.figure_section import figure_section
from mcidesk.reports.pdf.fonts import bundled
from mcidesk.reports.pdf.lettering import draw_line
from mcidesk.reports.pdf.style import MARGIN
from mcidesk.reports.pdf.subject import Subject
from mcidesk.reports.pdf.text import Text
from mcidesk.reports.pdf.weights import WEIGHTS_TITLE, weights_table
from mcidesk.tasks.catalog import TASKS

_NO_LETTERHEAD = Clinic()
_FIRST_TOP = 36
_TOP = 56
_BOTTOM = 46
_SIGN_OFF_HEIGHT = 48
_FOOTER_Y = 28
_FOOTER = "A research screening aid, not a diagnosis. Confidential."
_WARNINGS = {"draft": "Not signed", "superseded": "SUPERSEDED"}
_RENDERING = threading.Lock()
"""reportlab's fonts are shared, and serve one document at a time."""


def render_report(
    visit: Visit,
    *,
    clinic: Clinic = _NO_LETTERHEAD,
    earlier: Sequence[Visit] = (),
    deidentified: bool = False,
) -> bytes:
    """The report of a visit that is in no records, or of one as today's rules would see it."""
    began = visit.started_at.timestamp()
    newest = {each.id: each for each in sorted(earlier, key=lambda each: each.version)}
    before = [v for v in newest.values() if v.id != visit.id and v.started_at.timestamp() <= began]
    cases = [derive(v) for v in sorted(before, key=lambda v: v.started_at.timestamp())]
    return render_case(derive(visit, clinic=clinic, earlier=cases), deidentified=deidentified)


def render_case(case: Case, *, deidentified: bool = False) -> bytes:
    """Nothing is written to disk, and the file's properties never name the patient."""
    subject = Subject(anonymous(case) if deidentified else case, deidentified)
    page = A4 if case.findings.letterhead.paper == "A4" else LETTER
    width, output = page[0] - 2 * MARGIN, io.BytesIO()
    with _RENDERING:
        document = BaseDocTemplate(
            output,
            pagesize=page,
            pageTemplates=_templates(subject, page),
            title=first_page.TITLE,
            author="",
            subject="",
            creator=f"MCI Desk {__version__}",
            lang="en",
            initialFontName=bundled(False).name,
            invariant=deidentified,  # a fixed creation date, as the real one would date the visit
        )
        story = [
            NextPageTemplate("later"),
            KeepInFrame(0, 0, first_page.first_page(subject, width), mode="shrink"),
            FrameBreak(),
            KeepInFrame(0, 0, first_page.sign_off(subject, width), mode="shrink"),
        ]
        if later := [part for section in _sections(subject, width) for part in section]:
            story += [FrameBreak(), *later]
        document.build(story, canvasmaker=_NumberedCanvas)
    return output.getvalue()


def with_original(pdf: bytes, original: bytes, name: str) -> bytes:
    """A report with another attached to it, byte for byte."""
    output = io.BytesIO()
    with PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        document.new_attachment(name).set_data(original)
        document.save(output)
    return output.getvalue()


def _sections(subject: Subject, width: float) -> list[list[Flowable]]:
    case, visit = subject.case, subject.visit
    figures = [test for test in case.tests.values() if TASKS[test.task].phase]
    others = [test for test in case.tests.values() if not TASKS[test.task].phase]

    def titled(title: str, *body: Flowable) -> list[Flowable]:
        return [CondPageBreak(70), *layout.section_title(title, width), *body]

    return [
        titled("Clinician’s note", Text(visit.note))
        if first_page.note_is_cut(visit, width)
        else [],
        titled(
            f"What changed in version {visit.version}",
            layout.bullets(altered, width),
            *layout.labelled("Reason for the amendment", visit.amendment_reason),
        )
        if (altered := trends.alteration_texts(case))
        else [],
        titled(WEIGHTS_TITLE, *weights_table(case.screening, width))
        if case.screening and not first_page.has_room_for_weights(case)
        else [],
        *(sections.task_section(case, test, width) for test in others),
        figure_section(case, figures, width)
        if any(test.standing != "not_given" for test in figures)
        else [],
        closing.change_section(subject, width),
        closing.models_section(case.assessment, width),
    ]


def _templates(subject: Subject, page: tuple[float, float]) -> list[PageTemplate]:
    width, height = page[0] - 2 * MARGIN, page[1]

    def frame(bottom: float, top: float) -> Frame:
        return Frame(MARGIN, bottom, width, top - bottom, 0, 0, 0, 0)

    def footer(canvas: Canvas, _document: BaseDocTemplate) -> None:
        draw_line(canvas, MARGIN, _FOOTER_Y, _FOOTER, style.SMALL)
        if warning := _WARNINGS.get(subject.case.status):
            type_ = style.CELL.strong().centred().coloured(style.WARNING)
            draw_line(canvas, MARGIN + 0.65 * width, _FOOTER_Y, warning, type_)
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
    first = [frame(signature_top + 4, height - _FIRST_TOP), frame(_BOTTOM, signature_top)]
    return [
        PageTemplate("first", first, onPage=footer),
        PageTemplate("later", [frame(_BOTTOM, height - _TOP)], onPage=header_and_footer),
    ]


def _running_header(subject: Subject, width: float) -> Flowable:
    visit = subject.visit
    facts = {
        "Record": visit.patient.record_number,
        "Born": subject.born,
        "Visit": subject.day(visit.started_at),
        "Version": str(visit.version) if visit.version > 1 else "",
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
            self.beginForm(f"Number{number}", -2 * MARGIN, -MARGIN, 0, MARGIN)
            text = f"Page {number} of {total}"
            draw_line(self, 0, 0, text, style.SMALL.right())
            self.endForm()
        super().save()
