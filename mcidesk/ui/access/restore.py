"""Restoring a backup, from the gate or from the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.language import tr
from mcidesk.records.models import BACKUP_SUFFIX, RestorePreview
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.access.passphrases import NewPassphrase, name_field, secret_field
from mcidesk.ui.progress import reporter
from mcidesk.ui.widgets import Banner, Choice, Item, column, field, holder, label, row
from mcidesk.workflow.backups import Restore
from mcidesk.workflow.door import Door

_MOST_NAMES = 5


def restore_backup(parent: QWidget, door: Door, name: str, restored: Callable[[], object]) -> None:
    kinds = f"MCI Desk backups (*{BACKUP_SUFFIX})"
    ask = partial(_ask_for_key, parent, door, name, restored)
    dialogs.choose_file(parent, "Choose a backup", kinds, ask)


def _ask_for_key(
    parent: QWidget, door: Door, name: str, restored: Callable[[], object], path: Path
) -> None:
    who, passphrase, key, new = name_field(name), secret_field(), QLineEdit(), NewPassphrase()
    by_passphrase = holder(field("Your passphrase when the backup was made", passphrase))
    by_key = holder(column(field("Recovery key", key), new))
    by_key.hide()
    way = Choice({False: "Use a passphrase", True: "Use the recovery key"}, False)
    way.chosen.connect(by_key.setVisible)
    way.chosen.connect(by_passphrase.setHidden)

    def work() -> Callable[[], Restore]:
        phrase, recovery = (new.value(), key.text()) if way.value() else (passphrase.text(), None)
        prepare = door.backups.prepare_restore
        return partial(prepare, path, who.text(), phrase, recovery, reporter(dialog))

    dialog = dialogs.SlowDialog(
        parent,
        "Restore a backup",
        label(f"{path.name} is checked first, and you will see what restoring it would change."),
        row(way),
        field("Your name", who),
        by_passphrase,
        by_key,
        action="Check it",
        work=work,
        done=partial(_confirm, parent, door, restored),
    )
    (passphrase if name else who).setFocus()
    dialog.open()


def _confirm(parent: QWidget, door: Door, restored: Callable[[], object], restore: Restore) -> None:
    window, shared = parent.window(), not door.locked and door.is_shared

    def done(replaced: Path | None) -> None:
        restored()
        text = "Every page of the backup passed its check."
        if replaced:
            text += (
                f" The records that it replaced are in {replaced}, still encrypted. "
                "Delete that folder when you are sure that you do not need them."
            )
        dialogs.tell(window, "The backup is restored", text)

    dialog = dialogs.SlowDialog(
        parent,
        "Restore this backup?",
        *_consequences(restore.preview, replacing=door.exists, with_names=not door.locked),
        Banner(tr("What was shared comes back from the server.") if shared else ""),
        action="Restore",
        work=lambda: restore.finish,
        done=done,
        width_px=560,
    )
    theme.restyle(dialog.action, kind="danger")
    dialog.action.setAutoDefault(False)
    dialog.action.setDefault(False)
    dialog.rejected.connect(restore.discard)
    dialog.open()
    dialog.setFocus()  # so that a second Enter, after the passphrase, restores nothing


def _consequences(preview: RestorePreview, *, replacing: bool, with_names: bool) -> list[Item]:
    held = f"{words.count(preview.patients, 'patient')} and {words.count(preview.visits, 'visit')}"
    items: list[Item] = [label(f"It is from {words.moment(preview.made_at)}, and holds {held}.")]
    if preview.unreadable:
        text = (
            "The present records cannot be read with its key, so nothing can be compared. Anything "
            "since that date is lost, and any patient deleted or consent withdrawn since then "
            "comes back: see to those again afterwards. The present records are set aside."
        )
        return [*items, Banner(text, "danger")]
    if not replacing:
        return items
    lost = _lines(
        ("{} added since", len(preview.lost_patients), "patient"),
        ("{} started since", preview.lost_visits, "visit"),
        ("{}", preview.lost_signatures, "signature"),
        ("Later changes to {}", preview.changed_visits, "visit"),
        ("Later changes to the details of {}", preview.changed_patients, "patient"),
    )
    if with_names and (names := [words.name(each) for each in preview.lost_patients]):
        lost[0] += f": {', '.join(names[:_MOST_NAMES])}{'…' if names[_MOST_NAMES:] else ''}"
    if preview.partly_read:
        lost.append("Whatever else came after that date: damage keeps it from being counted")
    kept = _lines(
        ("The deletion of {}", preview.deletions, "patient"),
        ("The withdrawal of research consent by {}", preview.withdrawals, "patient"),
    )
    return [
        *items,
        label("What will be lost", "strong"),
        Banner("\n".join(lost), "danger") if lost else label("Nothing.", "muted"),
        label("What still holds", "strong"),
        label("\n".join([*kept, "The whole audit trail"]), "muted"),
        label("The present records are set aside on this computer, still encrypted.", "caption"),
    ]


def _lines(*counts: tuple[str, int, str]) -> list[str]:
    return [text.format(words.count(number, noun)) for text, number, noun in counts if number]
