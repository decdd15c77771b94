"""The site's rules for concerns, its use of the estimate, and its norms."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QWidget

from mcidesk.findings.norms import Norm, Norms
from mcidesk.findings.rules import PERCENTILE, Rule, Rules, every_rule
from mcidesk.language import tr, trn
from mcidesk.reports import summary
from mcidesk.ui import dialogs
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import STRETCH, Card, add, button, clear, column, field, label, row
from mcidesk.workflow.norm_tables import read_norms, write_template

_LONGEST_S = 900


class FindingsPanel(QWidget):
    """Each change is saved at once, and applies to every visit that is not signed."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._settings = desk, desk.door.settings
        rules = self._settings.get(Rules)
        self.base_rate = self._number(
            round(100 * (rules.base_rate or 0)), 95, tr("The model's own")
        )
        self.base_rate.setSuffix("%")
        self.base_rate.valueChanged.connect(lambda rate: self._change(base_rate=rate / 100 or None))
        estimate = Card(
            tr("Screening estimate"),
            self._switch(tr("Show the model's estimate"), rules, "show_estimate"),
            field(
                tr("Base rate"),
                self.base_rate,
                tr("The share of the people tested here who score under 25 on the MoCA."),
            ),
        )
        self._tables = column(gap=0)
        norms = Card(
            tr("Norms"),
            label(
                tr("Your own tables, by age, education and sex. None comes with the app."), "muted"
            ),
            self._tables,
            button(tr("Save the template…"), self._ask_for_template),
            button(tr("Import norms…"), self._ask_for_norms),
        )
        self.setLayout(row((self._concerns(rules), 3), (column(estimate, norms, STRETCH), 2)))
        self._show_tables()

    def _concerns(self, rules: Rules) -> Card:
        grid, cut_offs = QGridLayout(), rules.in_force()
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(0, 1)
        for place, (key, rule) in enumerate(every_rule().items()):
            editor = self._number(round(cut_offs[key]), int(rule.maximum or _LONGEST_S), tr("Off"))
            editor.setAccessibleName(_rule_text(key, rule))
            editor.valueChanged.connect(partial(self._set_cut_off, key))
            grid.addWidget(label(_rule_text(key, rule)), place, 0)
            grid.addWidget(editor, place, 1)
        switches = column(
            self._switch(tr("A test not understood"), rules, "not_grasped"),
            self._switch(tr("A clear fault, as well as a gross one"), rules, "clear_faults"),
            gap=0,
        )
        caution = tr(
            "These are starting points, not validated cut-offs. Signed visits do not change."
        )
        return Card(tr("What raises a concern"), label(caution, "muted"), switches, grid)

    def _switch(self, title: str, rules: Rules, name: str) -> QCheckBox:
        switch = QCheckBox(title)
        switch.setChecked(getattr(rules, name))
        switch.toggled.connect(lambda on: self._change(**{name: on}))
        return switch

    def _number(self, value: int, most: int, zero: str) -> QSpinBox:
        editor = QSpinBox(maximum=most)
        editor.setSpecialValueText(zero)
        editor.setValue(value)
        editor.setKeyboardTracking(False)
        editor.wheelEvent = lambda event: event.ignore()  # type: ignore[method-assign]
        return editor

    def _set_cut_off(self, key: str, value: int) -> None:
        self._change(cut_offs=self._settings.get(Rules).cut_offs | {key: value})

    def _change(self, **changes: object) -> None:
        self._settings.put(Rules.model_validate(dict(self._settings.get(Rules)) | changes))

    def _ask_for_template(self) -> None:
        def save(path: Path) -> None:
            write_template(path)
            self._desk.notify(tr("Saved {path}", path=path))

        dialogs.choose_destination(self, tr("Save the template"), "norms.csv", save)

    def _ask_for_norms(self) -> None:
        def keep(rows: list[Norm]) -> None:
            self._settings.put(self._settings.get(Norms).with_tables(rows))
            self._show_tables()

        def read(path: Path) -> None:
            dialogs.wait_for(self, tr("Import norms"), partial(read_norms, path), keep)

        kinds = f"{tr('Spreadsheets')} (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"
        dialogs.choose_file(self, tr("Import norms"), kinds, read)

    def _show_tables(self) -> None:
        clear(self._tables)
        tables = Counter((norm.task, norm.layout) for norm in self._settings.get(Norms).rows)
        for (task, layout), count in tables.items():
            text = f"{summary.title(task)} ({layout}): {trn('{n} group', '{n} groups', count)}"
            remove = button(tr("Remove"), partial(self._remove, task, layout), "quiet")
            add(self._tables, row((label(text), 1), remove))

    def _remove(self, task: str, layout: str) -> None:
        rows = self._settings.get(Norms).rows
        self._settings.put(Norms(rows=[n for n in rows if (n.task, n.layout) != (task, layout)]))
        self._show_tables()


def _rule_text(key: str, rule: Rule) -> str:
    if key == PERCENTILE:
        return tr("Where norms apply: percentile under")
    if rule.derivation:
        return tr("{test}: per cent under", test=tr(rule.derivation.label))
    name = summary.title(key) if rule.task else summary.OUTSIDE_TESTS[key]
    if rule.maximum is None:
        return tr("{test}: seconds over", test=name)
    return tr("{test}, out of {top:g}: under", test=name, top=rule.maximum)
