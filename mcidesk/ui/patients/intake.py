"""The form for a new patient, or for correcting one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import LONGEST_TEXT, Patient
from mcidesk.reports.summary import CONFOUNDS
from mcidesk.tasks.instructions import languages
from mcidesk.ui import dialogs, words
from mcidesk.ui.date_field import DateField, number_field, number_in
from mcidesk.ui.page import OneLine
from mcidesk.ui.widgets import Card, Choice, button, column, combo, field, label, row
from mcidesk.workflow.door import Door

_MOST_SCHOOL_YEARS = 40
_MOST_DUPLICATES_SHOWN = 3


class Intake(dialogs.Dialog):
    def __init__(
        self, parent: QWidget, door: Door, patient: Patient, saved: Callable[[Patient], object]
    ) -> None:
        self._patients, self._patient, self._saved = door.patients, patient, saved
        self.name = QLineEdit(patient.name, maxLength=LONGEST_TEXT)
        self.number = QLineEdit(patient.record_number, maxLength=LONGEST_TEXT)
        self.born = DateField(tr("birth date"), patient.birth_date)
        self.education = number_field(2, patient.education_years, tr("Not known"))
        self.language = combo({patient.language: patient.language} | languages(), patient.language)
        self.sex = combo(
            {"": tr("Not recorded"), "female": tr("Female"), "male": tr("Male")}, patient.sex
        )
        self.hand = Choice({"right": tr("Right"), "left": tr("Left")}, patient.hand)
        self.confounds = {key: QCheckBox(tr(text).capitalize()) for key, text in CONFOUNDS.items()}
        boxes = QGridLayout()
        boxes.setSpacing(0)
        for place, (key, box) in enumerate(self.confounds.items()):
            box.setChecked(key in patient.confounds)
            boxes.addWidget(box, *divmod(place, 3))
        self.consent = QCheckBox(tr("Consents to research use of their de-identified drawings"))
        self.consent.setChecked(patient.research_consent)
        super().__init__(
            parent,
            tr("Edit patient") if patient.id else tr("New patient"),
            row((field(tr("Name"), self.name), 3), (field(tr("Record number"), self.number), 2)),
            row(
                (field(tr("Birth date"), self.born), 4),
                (field(tr("Years of education"), self.education), 2),
                (field(tr("Sex"), self.sex), 2),
            ),
            row(
                (field(tr("Language of the instructions"), self.language), 3),
                (field(tr("Drawing hand"), self.hand), 2),
            ),
            column(label(tr("What may affect the drawings"), "strong"), boxes, self.consent, gap=0),
            action=tr("Save") if patient.id else tr("Add patient"),
            then=self._check,
            width_px=680,
        )
        # The focus selects a field's text, and one stray key would then replace a name.
        (self.action if patient.id else self.name).setFocus()

    def _entered(self) -> Patient:
        years = number_in(self.education)
        if years is not None and years > _MOST_SCHOOL_YEARS:
            raise Refusal(tr("Years of education go from 0 to {}.", _MOST_SCHOOL_YEARS))
        return Patient(
            id=self._patient.id,
            name=self.name.text(),
            record_number=self.number.text(),
            birth_date=self.born.value(),
            education_years=years,
            sex=self.sex.currentData(),
            language=self.language.currentData(),
            hand=self.hand.value(),
            confounds=tuple(key for key, box in self.confounds.items() if box.isChecked()),
            research_consent=self.consent.isChecked(),
        )

    def _check(self) -> None:
        self._others = self._patients.new_duplicates(self._entered())

    def _acted(self) -> None:
        patient = self._entered()
        if self._others:
            self._warn(patient, self._others)
        else:
            self._save(patient)

    def _warn(self, patient: Patient, others: list[Patient]) -> None:
        cards = []
        for other in others[:_MOST_DUPLICATES_SHOWN]:
            who = column(
                OneLine(words.name(other), "strong"),
                OneLine(words.identifiers(other), "muted"),
                gap=0,
            )
            instead = [] if patient.id else [button(tr("Open"), partial(self._finish, other))]
            cards.append(Card("", row((who, 1), *instead), margin=12))
        dialogs.Dialog(
            self,
            tr("Is this the same person?"),
            label(tr("The records already have this record number, or this name and birth date.")),
            *cards,
            action=tr("No, save anyway"),
            then=partial(self._save, patient),
            kind="secondary",
        ).open()

    def _save(self, patient: Patient) -> None:
        self._finish(self._patients.save(patient, self._patient))

    def _finish(self, patient: Patient) -> None:
        for warning in self.findChildren(dialogs.Dialog):
            warning.accept()
        self.accept()
        self._saved(patient)
