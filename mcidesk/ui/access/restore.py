"""Restoring a backup, from the gate or from the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.language import listed, local_moment, tr, trn
from mcidesk.records.models import BACKUP_SUFFIX, RestorePreview
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.access.passphrases import NewPassphrase, name_field, secret_field
from mcidesk.ui.progress import reporter
from mcidesk.ui.widgets import Banner, Choice, Item, column, field, holder, label, row
from mcidesk.workflow.backups import Restore
from mcidesk.workflow.door import Door

_MOST_NAMES = 5


def restore_backup(parent: QWidget, door: Door, name: str, restored: Callable[[], object]) -> None:
    kinds = tr("MCI Desk backups (*{})", BACKUP_SUFFIX)
    ask = partial(_ask_for_key, parent, door, name, restored)
    dialogs.choose_file(parent, tr("Choose a backup"), kinds, ask)


def _ask_for_key(
    parent: QWidget, door: Door, name: str, restored: Callable[[], object], path: Path
) -> None:
    who, passphrase, key, new = name_field(name), secret_field(), QLineEdit(), NewPassphrase()
    by_passphrase = holder(field(tr("Your passphrase when the backup was made"), passphrase))
    by_key = holder(column(field(tr("Recovery key"), key), new))
    by_key.hide()
    way = Choice({False: tr("Use a passphrase"), True: tr("Use the recovery key")}, False)
    way.chosen.connect(by_key.setVisible)
    way.chosen.connect(by_passphrase.setHidden)

    def work() -> Callable[[], Restore]:
        phrase, recovery = (new.value(), key.text()) if way.value() else (passphrase.text(), None)
        prepare = door.backups.prepare_restore
        return partial(prepare, path, who.text(), phrase, recovery, reporter(dialog))

    dialog = dialogs.SlowDialog(
        parent,
        tr("Restore a backup"),
        label(
            tr(
                "{name} is checked first, and you will see what restoring it would change.",
                name=path.name,
            )
        ),
        row(way),
        field(tr("Your name"), who),
        by_passphrase,
        by_key,
        action=tr("Check it"),
        work=work,
        done=partial(_confirm, parent, door, restored),
    )
    (passphrase if name else who).setFocus()
    dialog.open()


def _confirm(parent: QWidget, door: Door, restored: Callable[[], object], restore: Restore) -> None:
    window, shared = parent.window(), not door.locked and door.is_shared

    def done(replaced: Path | None) -> None:
        restored()
        text = tr("Every page of the backup passed its check.")
        if replaced:
            text += tr(
                " The records that it replaced are in {replaced}, still encrypted. Delete that "
                "folder when you are sure that you do not need them.",
                replaced=replaced,
            )
        dialogs.tell(window, tr("The backup is restored"), text)

    dialog = dialogs.SlowDialog(
        parent,
        tr("Restore this backup?"),
        *_consequences(restore.preview, replacing=door.exists, with_names=not door.locked),
        Banner(tr("What was shared comes back from the server.") if shared else ""),
        action=tr("Restore"),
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
    held = listed([_patients(preview.patients), _visits(preview.visits)])
    made = local_moment(preview.made_at)
    items: list[Item] = [label(tr("It is from {made}, and holds {held}.", made=made, held=held))]
    if preview.unreadable:
        text = tr(
            "The present records cannot be read with its key, so nothing can be compared. "
            "Anything since that date is lost, and any patient deleted or consent "
            "withdrawn since then comes back: see to those again afterwards. The present "
            "records are set aside."
        )
        return [*items, Banner(text, "danger")]
    if not replacing:
        return items
    lost = _lines(
        (tr("{} added since"), len(preview.lost_patients), _patients),
        (tr("{} started since"), preview.lost_visits, _visits),
        ("{}", preview.lost_signatures, lambda n: trn("{n} signature", "{n} signatures", n)),
        (tr("Later changes to {}"), preview.changed_visits, _visits),
        (tr("Later changes to the details of {}"), preview.changed_patients, _patients),
    )
    if with_names and (names := [words.name(each) for each in preview.lost_patients]):
        lost[0] += f": {', '.join(names[:_MOST_NAMES])}{'…' if names[_MOST_NAMES:] else ''}"
    if preview.partly_read:
        lost.append(tr("Whatever else came after that date: damage keeps it from being counted"))
    kept = _lines(
        (tr("The deletion of {}"), preview.deletions, _patients),
        (tr("The withdrawal of research consent by {}"), preview.withdrawals, _patients),
    )
    return [
        *items,
        label(tr("What will be lost"), "strong"),
        Banner("\n".join(lost), "danger") if lost else label(tr("Nothing."), "muted"),
        label(tr("What still holds"), "strong"),
        label("\n".join([*kept, tr("The whole audit trail")]), "muted"),
        label(
            tr("The present records are set aside on this computer, still encrypted."), "caption"
        ),
    ]


def _lines(*counts: tuple[str, int, Callable[[int], str]]) -> list[str]:
    return [text.format(counted(number)) for text, number, counted in counts if number]


def _patients(count: int) -> str:
    return trn("{n:,} patient", "{n:,} patients", count)


def _visits(count: int) -> str:
    return trn("{n} visit", "{n} visits", count)
