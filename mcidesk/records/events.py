"""What the audit trail can say. It stores the code, so a code is never renamed or reused."""

from collections.abc import Mapping
from typing import Literal

from mcidesk.language import later, tr
from mcidesk.tasks.catalog import TASKS

Action = Literal["view", "edit", "sign", "export", "delete", "access"]
Detail = str | int | list[str]
"""A code, a number or a list of field names. Never anything typed about a patient."""

EVENTS: dict[str, tuple[Action, str]] = {
    # Getting in
    "records_created": ("access", later("Created the records")),
    "unlocked": ("access", later("Unlocked")),
    "recovered": ("access", later("Set a new passphrase with the recovery key")),
    "recovered_as_new": ("access", later("Became an administrator with the recovery key")),
    "passphrase_changed": ("access", later("Changed their passphrase")),
    "recovery_key_shown": ("access", later("Showed the recovery key")),
    # People
    "account_added": ("access", later("Added {name} ({role})")),
    "account_changed": ("access", later("Changed the account of {was} to {name} ({role})")),
    "account_disabled": ("access", later("Disabled the account of {name}")),
    "account_enabled": ("access", later("Enabled the account of {name}")),
    "passphrase_reset": ("access", later("Set a new passphrase for {name}")),
    # Looking after the records
    "verified": ("view", later("Checked the records and the audit trail")),
    "backed_up": ("export", later("Made a backup")),
    "restored": ("access", later("Restored from a backup")),
    "replaced_trail_broken": ("access", later("Found the replaced records' audit trail altered")),
    "set_aside_erased": ("delete", later("Erased the records that a restore had set aside")),
    "settings_changed": ("edit", later("Changed settings ({group})")),
    "model_installed": ("edit", later("Installed the model {model}")),
    "model_activated": ("edit", later("Began using the model {model}")),
    "model_stopped": ("edit", later("Stopped using the model {model}")),
    # Patients
    "patient_added": ("edit", later("Added the patient")),
    "patient_changed": ("edit", later("Changed the patient's {fields}")),
    "patient_opened": ("view", later("Opened the patient")),
    "patient_deleted": ("delete", later("Deleted the patient and their visits")),
    "patient_merged": ("edit", later("Merged this record into another")),
    "patient_took_in": ("edit", later("Merged another record into this one")),
    "patient_unmerged": ("edit", later("Undid a merge")),
    "patient_told_apart": ("edit", later("Noted that a record like this one is another person's")),
    # Attempts
    "attempt_finished": ("edit", later("Finished {task}")),
    "attempt_set_aside": ("edit", later("Set {task} aside")),
    "attempt_not_testable": ("edit", later("Marked {task} as not testable")),
    "attempt_imported": ("edit", later("Imported {task}")),
    "delay_entered": ("edit", later("Entered the delay of {task}")),
    "attempt_note_changed": ("edit", later("Changed the note on {task}")),
    # Visits
    "visit_started": ("edit", later("Started a visit")),
    "visit_opened": ("view", later("Opened version {version}")),
    "visit_changed": ("edit", later("Changed the visit's {fields}")),
    "visit_scored": ("edit", later("Scored {task}")),
    "visit_assessed": ("edit", later("Saved the models' results")),
    "visit_signed": ("sign", later("Signed version {version}")),
    "visit_amended": ("edit", later("Began an amendment, version {version}")),
    "visit_deleted": ("delete", later("Deleted an unsigned visit")),
    "visit_moved_out": ("edit", later("Moved a visit to another patient")),
    "visit_moved_in": ("edit", later("Moved a visit here from another patient")),
    "results_seen": ("view", later("Saw the models' results")),
    "history_opened": ("view", later("Opened the history")),
    # Sharing
    "sharing_started": ("access", later("Began sharing the records")),
    "sharing_stopped": ("access", later("Stopped sharing the records")),
    "server_changed": ("access", later("Changed the way to the server")),
    "server_refilled": (
        "access",
        later("Found the server set back in time, and sent everything again"),
    ),
    "tablet_invited": ("access", later("Made an invitation for a tablet")),
    "tablet_joined": ("access", later("The tablet {name} joined")),
    "tablet_shut_out": ("access", later("Shut out the tablet {name}")),
    "conflict_settled": ("edit", later("Settled a change made on two tablets")),
    # Exports
    "note_copied": ("export", later("Copied the note")),
    "report_previewed": ("view", later("Previewed the report")),
    "report_saved": ("export", later("Saved the report")),
    "deidentified_report_saved": ("export", later("Saved the de-identified report")),
    "report_printed": ("export", later("Printed the report")),
    "sheets_made": ("export", later("Printed or saved the test sheets")),
    "fhir_exported": ("export", later("Exported a FHIR bundle")),
    "strokes_exported": ("export", later("Exported the strokes")),
    "table_exported": ("export", later("Exported in the table of visits")),
    "dictionary_exported": ("export", later("Exported the REDCap dictionary")),
    "export_interrupted": (
        "export",
        later("An export was cut short, and may be complete ({export})"),
    ),
    "research_exported": ("export", later("Exported for research")),
}


def words(code: str, details: Mapping[str, Detail]) -> str:
    """An entry from before there were codes keeps the sentence that it was written with."""
    if "sentence" in details:
        return str(details["sentence"])
    shown = {name: _shown(name, value) for name, value in details.items()}
    return tr(EVENTS[code][1], **shown) if code in EVENTS else code


def _shown(name: str, value: Detail) -> str | int:
    if name == "task" and value in TASKS:
        return f"“{tr(TASKS[str(value)].title)}”"
    if isinstance(value, list):
        return ", ".join(tr(term(code)) for code in value)
    return tr(term(str(value))) if name in ("role", "group") else value


def term(code: str) -> str:
    """The English for a field, a role or a group of settings."""
    return code.replace("_", " ").replace("moca", "MoCA")
