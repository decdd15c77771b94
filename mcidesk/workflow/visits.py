"""The rules of a visit, from its first score to its signature and any amendment."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Unpack

from mcidesk.errors import Refusal
from mcidesk.findings.derive import derive
from mcidesk.findings.rules import OUTSIDE
from mcidesk.findings.values import Case
from mcidesk.language import later, tr
from mcidesk.records.models import ClinicianScore, OutsideScore, Sealed, Visit
from mcidesk.records.refusals import NotAllowed
from mcidesk.records.visits import VisitChanges
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.workflow import blinding, cases
from mcidesk.workflow.area import Area, may
from mcidesk.workflow.marking import needs_reason


@dataclass(frozen=True)
class Gaps:
    """What a signature would freeze unfinished. All but the first are lists of tasks."""

    unassessed: bool
    not_given: tuple[str, ...]
    not_scored: tuple[str, ...]
    faults_unconfirmed: tuple[str, ...]


class VisitRules(Area):
    def view(self, visit_id: int, version: int | None = None) -> Case:
        """Audit that a version has been opened, and give it in outline, without its strokes."""
        visit = self._store.visits.get(visit_id, version, strokes=False)
        self._store.audit.record_view(
            "visit_opened", visit.patient.id, visit_id, version=visit.version
        )
        return cases.overview(self._store, visit)

    def case(self, visit_id: int, version: int | None = None, *, results: bool = False) -> Case:
        """The newest version, or any. It is blind until the `results` have been asked for.

        A draft is compared with earlier visits only in its report.
        """
        return cases.read_case(self._store, visit_id, version, results=results, compared=False)

    def history(self, patient_id: int) -> list[Case]:
        """A patient's visits that have begun, oldest first."""
        self._store.audit.record_view("history_opened", patient_id)
        visits = self._store.visits.history(patient_id)
        return [cases.overview(self._store, visit) for visit in visits if visit.attempts]

    def exists(self, visit: Visit) -> bool:
        return visit.id in self._store.visits.ids(visit.patient.id)

    def scan_png(self, attempt_id: int) -> bytes | None:
        return self._store.attempts.picture_png(attempt_id)

    def scores_given(self, visit_id: int, task: str) -> list[ClinicianScore]:
        return self._store.visits.scores_given(visit_id, task)

    def edit(self, visit_id: int, **changes: Unpack[VisitChanges]) -> None:
        """The conclusion is a clinician's to give."""
        if "conclusion" in changes and changes["conclusion"] != self._outline(visit_id).conclusion:
            self._require("sign")
        _check_outside(changes.get("outside_scores", ()), self._store.now().date())
        self._store.visits.edit(visit_id, **changes)

    def needs_assessing(self, visit_id: int) -> bool:
        """Whether the models have yet to see the drawings, or saw them before they could read."""
        visit = self._outline(visit_id)
        current = visit.assessment and "readings" in visit.assessment.model_fields_set
        return bool(visit.drawings() or visit.not_grasped()) and not (current or visit.signature)

    def save_assessment(self, assessed: Visit, assessment: Assessment) -> bool:
        """False, with nothing saved, if the drawings changed while the models were running."""
        return self._store.visits.save_assessment(assessed, assessment)

    def reveal(self, visit_id: int) -> None:
        """End blind scoring, even before the models have given a result."""
        blinding.mark_seen(self._store, self._outline(visit_id))

    def score(
        self,
        visit_id: int,
        task: str,
        points: Mapping[str, float],
        *,
        faults: Collection[str] = (),
        cleared: Collection[str] = (),
        reason: str = "",
    ) -> None:
        """Give a test its points, with the faults that are ticked and the reader's that are not."""
        if unknown := sorted({*faults, *cleared} - FAULTS.keys()):
            raise Refusal(tr("There is no fault with the code {code}.", code=unknown[0]))
        author = self._store.account.name
        with self._store.together():
            visit = self._store.visits.get(visit_id)
            saved = visit.scores.get(task)
            if needs_reason(saved, points, faults) and not reason.strip():
                raise Refusal(tr("Please give a reason for changing a saved score."))
            # Going through the reader's faults afterwards leaves one's own blind points blind.
            kept = saved and saved.blind and (saved.author, saved.points) == (author, points)
            own = tuple(attempt for attempt in visit.attempts if attempt.task == task)
            test = derive(visit.model_copy(update={"attempts": own})).tests.get(task)
            score = ClinicianScore(
                points=points,
                suggested=test.suggested if test else {},
                faults=sorted(faults),
                cleared=sorted(cleared),
                author=author,
                reason=reason.strip(),
                blind=bool(kept) or not blinding.is_seen(self._store, visit),
                at=self._store.now(),
            )
            self._store.visits.score(visit_id, task, score)

    def gaps(self, case: Case) -> Gaps:
        visit, tests = case.visit, case.tests
        drawn = [task for task, test in tests.items() if test.standing in ("drawn", "imported")]
        return Gaps(
            unassessed=self.needs_assessing(visit.id),
            not_given=visit.remaining(),
            not_scored=tuple(task for task in drawn if task not in visit.scores),
            faults_unconfirmed=tuple(
                task for task in drawn if any(f.verdict == "read" for f in tests[task].faults)
            ),
        )

    def sign(
        self, visit_id: int, read: Case | None = None, *, doubts_checked: bool = False
    ) -> None:
        """Freeze the newest version with its findings, as the unlocked account.

        `read` is what the clinician had before them. Its report is kept by `Exports.report`.
        """
        self._require("sign")
        store = self._store
        with store.together():
            visit = self._outline(visit_id)
            if read and read.visit.assessment != visit.assessment:
                raise Refusal(tr("The models' result has just arrived. Cancel, and read it first."))
            # Once the tests have come from paper, nothing leads back to an open practice.
            for attempt in visit.attempts:
                if attempt.status == "drawing" and not TASKS[attempt.task].scored:
                    store.attempts.repeat(visit_id, attempt.task, later("Not finished"))
            signed = store.visits.sign(visit_id)
            findings = derive(signed, **cases.site(store), **cases.context(store, signed)).findings
            if findings.doubts and not doubts_checked:
                raise Refusal(tr("A score is in doubt. Check it, and say so, before signing."))
            store.visits.seal(signed, Sealed(findings_json=findings.model_dump_json()))

    def amend(self, visit_id: int, reason: str) -> None:
        """Open the next version. The signed one is kept, and is superseded from now on."""
        self._require("sign")
        self._store.visits.amend(visit_id, reason)

    def delete(self, visit_id: int) -> None:
        """Anyone may take back a visit that was begun by mistake, until something is drawn."""
        drawn = any(each.ink.strokes for each in self._store.visits.get(visit_id).attempts)
        if drawn and not may(self._store.account, "delete"):
            raise NotAllowed(tr("Only an administrator can delete a visit that has drawings."))
        self._store.visits.delete(visit_id)

    def _outline(self, visit_id: int) -> Visit:
        return self._store.visits.get(visit_id, strokes=False)


def _check_outside(scores: Sequence[OutsideScore], today: date) -> None:
    for score in scores:
        top = OUTSIDE[score.test].maximum if score.test in OUTSIDE else score.maximum
        if score.total > top or score.maximum != top:
            raise Refusal(tr("The total goes from 0 to {top:g}.", top=top))
        if not score.key.strip():
            raise Refusal(tr("The test needs a name."))
        if score.day and score.day > today:
            raise Refusal(tr("That date is in the future."))
    if len({score.key.casefold() for score in scores}) < len(scores):
        raise Refusal(tr("This visit already has a score for that test."))
