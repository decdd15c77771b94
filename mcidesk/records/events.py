"""What the audit trail can say. It stores the code, so a code is never renamed or reused."""

from collections.abc import Mapping
from typing import Literal

from mcidesk.tasks.catalog import TASKS

Action = Literal["view", "edit", "sign", "export", "delete", "access"]
Detail = str | int | list[str]
"""A code, a number or a list of field names. Never anything typed about a patient."""

EVENTS: dict[str, tuple[Action, str]] = {
    # Getting in
    "records_created": ("access", "Created the records"),
    "unlocked": ("access", "Unlocked"),
    "recovered": ("access", "Set a new passphrase with the recovery key"),
    "recovered_as_new": ("access", "Became an administrator with the recovery key"),
    "passphrase_changed": ("access", "Changed their passphrase"),
    "recovery_key_shown": ("access", "Showed the recovery key"),
    # People
    "account_added": ("access", "Added {name} ({role})"),
    "account_changed": ("access", "Changed the account of {was} to {name} ({role})"),
    "account_disabled": ("access", "Disabled the account of {name}"),
    "account_enabled": ("access", "Enabled the account of {name}"),
    "passphrase_reset": ("access", "Set a new passphrase for {name}"),
    # Looking after the records
    "verified": ("view", "Checked the records and the audit trail"),
    "backed_up": ("export", "Made a backup"),
    "restored": ("access", "Restored from a backup"),
    "replaced_trail_broken": ("access", "Found the replaced records' audit trail altered"),
    "set_aside_erased": ("delete", "Erased the records that a restore had set aside"),
    "settings_changed": ("edit", "Changed settings ({group})"),
    "model_installed": ("edit", "Installed the model {model}"),
    "model_activated": ("edit", "Began using the model {model}"),
    "model_stopped": ("edit", "Stopped using the model {model}"),
    # Patients
    "patient_added": ("edit", "Added the patient"),
    "patient_changed": ("edit", "Changed the patient's {fields}"),
    "patient_opened": ("view", "Opened the patient"),
    "patient_deleted": ("delete", "Deleted the patient and their visits"),
    "patient_merged": ("edit", "Merged this record into another"),
    "patient_took_in": ("edit", "Merged another record into this one"),
    "patient_unmerged": ("edit", "Undid a merge"),
    "patient_told_apart": ("edit", "Noted that a record like this one is another person's"),
    # Attempts
    "attempt_finished": ("edit", "Finished {task}"),
    "attempt_set_aside": ("edit", "Set {task} aside"),
    "attempt_not_testable": ("edit", "Marked {task} as not testable"),
    "attempt_imported": ("edit", "Imported {task}"),
    "delay_entered": ("edit", "Entered the delay of {task}"),
    "attempt_note_changed": ("edit", "Changed the note on {task}"),
    # Visits
    "visit_started": ("edit", "Started a visit"),
    "visit_opened": ("view", "Opened version {version}"),
    "visit_changed": ("edit", "Changed the visit's {fields}"),
    "visit_scored": ("edit", "Scored {task}"),
    "visit_assessed": ("edit", "Saved the models' results"),
    "visit_signed": ("sign", "Signed version {version}"),
    "visit_amended": ("edit", "Began an amendment, version {version}"),
    "visit_deleted": ("delete", "Deleted an unsigned visit"),
    "visit_moved_out": ("edit", "Moved a visit to another patient"),
    "visit_moved_in": ("edit", "Moved a visit here from another patient"),
    "results_seen": ("view", "Saw the models' results"),
    "history_opened": ("view", "Opened the history"),
    # Sharing
    "sharing_started": ("access", "Began sharing the records"),
    "sharing_stopped": ("access", "Stopped sharing the records"),
    "server_changed": ("access", "Changed the way to the server"),
    "server_refilled": ("access", "Found the server set back in time, and sent everything again"),
    "tablet_invited": ("access", "Made an invitation for a tablet"),
    "tablet_joined": ("access", "The tablet {name} joined"),
    "tablet_shut_out": ("access", "Shut out the tablet {name}"),
    "conflict_settled": ("edit", "Settled a change made on two tablets"),
    # Exports
    "note_copied": ("export", "Copied the note"),
    "report_previewed": ("view", "Previewed the report"),
    "report_saved": ("export", "Saved the report"),
    "deidentified_report_saved": ("export", "Saved the de-identified report"),
    "report_printed": ("export", "Printed the report"),
    "sheets_made": ("export", "Printed or saved the test sheets"),
    "fhir_exported": ("export", "Exported a FHIR bundle"),
    "strokes_exported": ("export", "Exported the strokes"),
    "table_exported": ("export", "Exported in the table of visits"),
    "dictionary_exported": ("export", "Exported the REDCap dictionary"),
    "export_interrupted": ("export", "An export was cut short, and may be complete ({export})"),
    "research_exported": ("export", "Exported for research"),
}


def words(code: str, details: Mapping[str, Detail]) -> str:
    """An entry from before there were codes keeps the sentence that it was written with."""
    if "sentence" in details:
        return str(details["sentence"])
    shown = {name: _shown(name, value) for name, value in details.items()}
    return EVENTS[code][1].format_map(shown) if code in EVENTS else code


def _shown(name: str, value: Detail) -> str | int:
    if isinstance(value, list):
        return ", ".join(value).replace("_", " ").replace("moca", "MoCA")
    return f"“{TASKS[str(value)].title}”" if name == "task" and value in TASKS else value
