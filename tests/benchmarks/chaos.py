"""Whether five tablets end up alike, with nothing lost or doubled, however they are interrupted.

python -m tests.benchmarks.chaos [INTERRUPTIONS] [SEED]

Each tablet is a process that works at random on the same few records, and shares without a pause.
It is killed, or its connection is ended and it stays offline a while; now and then the server
crashes. Each notes in a diary of its own what it means to do, and then that it is done.
"""

import hashlib
import json
import mmap
import os
import random
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.records import keys, samples
from mcidesk.sharing.ledger import Ledger
from tests.support import postgres
from tests.support.postgres import Tablet, Tablets, agree
from tests.support.stores import CHEAP_ARGON2
from tests.support.visits import make_drawing, make_patient, make_score

TABLETS = 5
WORKED_ON = 8
"""So few of the newest visits that tablets often change the same one."""
ACTS = {"visit": 4, "note": 5, "draw": 3, "score": 3, "sign": 3, "amend": 2, "settle": 2}
ACTS |= {"withdraw": 1, "merge": 1, "unmerge": 1, "move": 1, "delete": 0.4}
_JUST_DELETED = """SELECT 1 FROM touched WHERE key GLOB 'visit/*'
    AND substr(key, 7) NOT IN (SELECT uid FROM visits)"""
drawing = cache(make_drawing)


def ink_mark(packed):
    return hashlib.sha256(b"".join(packed)).hexdigest()


def act(tablet, chance):
    """Do one thing, and return what must come of it."""
    store, door = tablet.store, tablet.door
    ids = store.visits.ids()[-WORKED_ON:]
    [what] = chance.choices([*ACTS], [*ACTS.values()]) if ids else ["visit"]
    if what == "visit":
        patient = store.patients.add(make_patient(name=str(uuid4()), research_consent=True))
        ids = [store.visits.start(patient.id, ("cube", "clock")).id]
    visit, other = (store.visits.get(chance.choice(ids), strokes=False) for _ in range(2))
    done = {"what": what, "visit": visit.uid, "patient": store.patients.get(visit.patient.id).uid}
    if what in ("visit", "draw"):
        task = "cube" if what == "visit" else "clock"
        attempt = store.attempts.import_drawing(visit.id, task, drawing(task, chance.randrange(3)))
        done |= {"attempt": attempt.uid, "ink": ink_mark(map(samples.pack, attempt.ink.strokes))}
    elif what == "note":
        done |= {"text": str(uuid4()), "replaced": [visit.note]}
        store.visits.edit(visit.id, note=done["text"])
    elif what == "score":
        store.visits.score(visit.id, "cube", make_score("cube", reason=str(uuid4())))
        done["text"] = store.visits.scores_given(visit.id, "cube")[-1].reason
    elif what == "sign":
        door.visits.sign(visit.id)
        done["text"] = store.visits.get(visit.id).signature.model_dump(mode="json")["at"]
    elif what == "amend":
        door.visits.amend(visit.id, "A correction")
    elif what == "settle":
        for conflict in door.sharing.conflicts()[:1]:
            notes = [side.fields.get("note") for side in conflict.sides]
            door.sharing.settle(conflict, chance.choice(conflict.sides))
            done["replaced"] = notes
    elif what == "withdraw":
        tablet.edit(done["patient"], research_consent=False)
    elif what == "merge":
        door.patients.merge(visit.patient.id, other.patient.id)
    elif what == "unmerge":
        for merged in door.patients.merged(visit.patient.id)[:1]:
            door.patients.unmerge(merged.id)
    elif what == "move":
        door.patients.move_visit(visit.id, other.patient.id, "Wrong chart")
        done["to"] = store.patients.get(other.patient.id).uid
    elif what == "delete":
        done["gone"] = [done["patient"], *(p.uid for p in door.patients.merged(visit.patient.id))]
        store.patients.erase(visit.patient.id)
    return done


def work(home, offline_until, seed):
    tablet, chance = Tablet(home).unlock(), random.Random(seed)
    diary = os.open(home / "diary", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    while True:
        if tablet.store.database.rows(_JUST_DELETED):  # the door does this after its transaction
            Ledger(tablet.store).take_all()
        with suppress(Refusal):
            with tablet.store.together():
                done = act(tablet, chance) | {"id": str(uuid4())}
                os.write(diary, json.dumps(done).encode() + b"\n")
            os.write(diary, json.dumps({"sure": done["id"]}).encode() + b"\n")
        time.sleep(chance.uniform(0, 0.1))
        if time.monotonic() > offline_until[0]:
            with suppress(Refusal):
                tablet.sync()


def spawn(home, offline_until, seed):
    if (child := os.fork()) == 0:
        try:
            os.environ["PGAPPNAME"] = home.name
            work(home, offline_until, seed)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    return child


def kill(child):
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "a tablet failed by itself"


def interrupt(tablets, homes, times, chance):
    offline_until, counts = np.frombuffer(mmap.mmap(-1, 8 * len(homes))), Counter()
    running = [spawn(home, offline_until[n:], chance.random()) for n, home in enumerate(homes)]
    try:
        for _ in range(times):
            time.sleep(chance.uniform(0.1, 0.6))
            n = chance.randrange(len(homes))
            [how] = chance.choices(["kills", "disconnections", "server crashes"], [49, 49, 2])
            counts[how] += 1
            if how == "kills":
                kill(running.pop(n))
                running.insert(n, spawn(homes[n], offline_until[n:], chance.random()))
            elif how == "disconnections":
                offline_until[n] = time.monotonic() + chance.uniform(0, 4)
                tablets.sql(
                    """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE application_name = %s AND datname = current_database()""",
                    (homes[n].name,),
                )
            else:
                tablets.server.stop()
                tablets.server.start()
    finally:
        for child in running:
            os.kill(child, signal.SIGKILL)
        ends = [os.waitpid(child, 0)[1] for child in running]
    assert all(map(os.WIFSIGNALED, ends)), "a tablet failed by itself"
    return counts


def audit(tablet, lines):
    """Hold the records against the diaries."""
    meant = [line for line in lines if "what" in line]
    sure_ids = {line["sure"] for line in lines if "sure" in line}
    sure, rows = [each for each in meant if each["id"] in sure_ids], tablet.store.database.rows
    gone = {uid for each in meant for uid in each.get("gone", ())}
    replaced = {note for each in meant for note in each.get("replaced", ())}
    doomed = {e["visit"] for e in meant if {e["patient"], e.get("to")} & gone}
    found, ledger = Counter(lost=0, doubled=0, revived=0), Ledger(tablet.store)
    for each in sure:
        found["revived"] += any(map(tablet.patient, each.get("gone", ())))
        if each["what"] == "withdraw" and (patient := tablet.patient(each["patient"])):
            found["revived"] += patient.research_consent
        if each["visit"] in doomed:
            continue
        if tablet.visit(each["visit"]) is None:
            found["lost"] += 1
        elif "ink" in each:
            ink = """SELECT samples FROM strokes JOIN attempts ON attempts.id = attempt_id
                     WHERE uid = ? ORDER BY strokes.id"""
            found["lost"] += (
                ink_mark(data for (data,) in rows(ink, (each["attempt"],))) != each["ink"]
            )
        elif "text" in each and each["text"] not in replaced:
            found["lost"] += each["text"] not in repr(ledger.state(f"visit/{each['visit']}"))
    for table, alike in (
        ("patients", "details ->> 'name'"),
        ("attempts", "uid"),
        ("scores", "details"),
        ("audit", "at || code || coalesce(patient_uid, '')"),
    ):
        found["doubled"] += rows(f"SELECT count(*) - count(DISTINCT {alike}) FROM {table}")[0][0]
    begun = {each["visit"] for each in meant}
    found["doubled"] += sum(uid not in begun for (uid,) in rows("SELECT uid FROM visits"))
    settled = rows("SELECT count(*) FROM audit WHERE code = 'conflict_settled'")[0][0]
    sizes = {"changes": len(sure), "visits": len(tablet.store.visits.ids()), "settled": settled}
    return {**sizes, "still to settle": tablet.sharing.state().to_settle, **found}


def run(tablets, times, seed=0):
    every = [tablets.first, *(tablets.join(f"Tablet {n}") for n in range(2, TABLETS + 1))]
    homes = [tablet.home for tablet in every]
    for tablet in every:
        tablet.close()
    for task in ("cube", "clock"):
        for number in range(3):
            drawing(task, number)
    counts = interrupt(tablets, homes, times, random.Random(seed))
    every = [tablets.alone(home.name).unlock() for home in homes]
    agree(*every, tablets.join("Latecomer", by=every[0]))
    for tablet in every:
        tablet.store.verify()
    diaries = (path.read_text() for home in homes for path in home.glob("diary"))
    return {**counts, **audit(every[-1], [*map(json.loads, "".join(diaries).splitlines())])}


def main(times=200, seed=0):
    keys.ARGON2_COST = CHEAP_ARGON2
    with TemporaryDirectory() as folder, postgres.running() as server:
        os.environ["MCIDESK_HOME"] = folder
        with Tablets(Path(folder), server) as tablets:
            print(json.dumps(run(tablets, times, seed)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
