"""The shipped screening bundle, through the door that the app uses."""

import re
from dataclasses import replace
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.scoring import library, wording
from mcidesk.scoring.colours import overlay_rgba
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.faults import FAULTS as KINDS
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing, Stimulus
from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.faithfulness import faithfulness
from tests.benchmarks.steadiness import FORMS, chance, shifts
from tests.support.bundles import (
    SHIPPED,
    TASKS,
    inkiness_bundle,
    overlay_at,
    sample_drawings,
    sample_file,
)
from tests.support.clocks import FAULTS, STYLES, Clock
from trainer.synthetic.person import draw_person


@pytest.fixture(scope="module")
def scorer():
    return Scorer("cpu", [SHIPPED])


def beside_sound_drawings(scorer, **changes):
    clock = Drawing(Clock(**changes).ink(np.random.default_rng(0)))
    return scorer.assess(sample_drawings() | {"clock": clock}).screening


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_clock_is_never_low_and_never_helps(scorer, fault):
    changes, code = FAULTS[fault]
    result = beside_sound_drawings(scorer, **changes)
    assert result.band in ("elevated", *["indeterminate"] * (KINDS[code].weight == "clear"))
    assert result.probability > beside_sound_drawings(scorer).probability
    assert max(result.weights, key=result.contributions.get) == "clock"


@pytest.mark.parametrize("style", STYLES)
def test_a_sound_clock_in_any_style_is_low_and_not_elevated_alone(scorer, style):
    assert beside_sound_drawings(scorer, **STYLES[style]).band == "low"
    alone = {"clock": Drawing(Clock(**STYLES[style]).ink(np.random.default_rng(1)))}
    assert scorer.assess(alone).screening.band != "elevated"


@pytest.mark.parametrize("task", TASKS)
def test_a_blank_page_or_a_test_not_grasped_is_evidence(scorer, task):
    others = {name: drawing for name, drawing in sample_drawings().items() if name != task}
    blank = scorer.assess(others | {task: Drawing(Ink((), (200, 200)))}).screening
    assert blank == scorer.assess(others, not_grasped=[task]).screening
    assert (blank.band, blank.failed, blank.missing) == ("elevated", (task,), ())
    assert scorer.assess(others).screening.band == "low"


@pytest.mark.filterwarnings("error")
def test_dots_lines_and_scribbles_are_failed_drawings(scorer):
    rng = np.random.default_rng(0)
    for _ in range(40):
        steps = (
            rng.normal(0, rng.choice([0.01, 1, 8]), (rng.choice([1, 2, 5, 60]), 2))
            for _ in range(rng.choice([1, 2, 3, 8, 40]))
        )
        lines = (s.cumsum(axis=0) * rng.choice([0, 1, 1], 2) + rng.uniform(0, 99, 2) for s in steps)
        drawing = Drawing(Ink(tuple(map(Stroke, lines)), (280, 200)))
        assert scorer.assess(dict.fromkeys(TASKS, drawing)).screening.band == "elevated"


@pytest.mark.parametrize("form", FORMS)
def test_clutter_and_a_turned_page_change_nothing(scorer, form):
    rng, drawings = np.random.default_rng(0), sample_drawings()
    changed = {task: Drawing(FORMS[form](task, d.ink, rng)) for task, d in drawings.items()}
    assert chance(scorer, changed) == pytest.approx(chance(scorer, drawings), abs=0.02)


def test_the_two_samples_fall_in_opposite_bands(scorer):
    typical, impaired = (
        scorer.assess(sample_drawings(p)).screening for p in ("typical", "impaired")
    )
    assert (typical.band, impaired.band) == ("low", "elevated")
    assert impaired.interval[0] < impaired.probability < impaired.interval[1]
    moved = sum(impaired.contributions.values()) - sum(typical.contributions.values())
    assert logit(impaired.probability) - logit(typical.probability) == pytest.approx(
        moved, abs=1e-3
    )


@pytest.mark.parametrize("tasks", [*combinations(TASKS, 1), *combinations(TASKS, 2)])
def test_any_one_or_two_drawings_give_a_result_that_says_what_is_missing(scorer, tasks):
    drawings = sample_drawings()
    result = scorer.assess({task: drawings[task] for task in tasks}).screening
    assert tuple(result.weights) == tuple(result.overlays) == tasks
    assert sum(result.weights.values()) == pytest.approx(1)
    assert {*tasks, *result.missing} == set(TASKS)
    assert all(
        task in wording.caveats(result)[0].lower().partition("without")[2]
        for task in result.missing
    )
    assert result.thresholds != scorer.assess(drawings).screening.thresholds


@pytest.mark.parametrize(
    ("trail", "reason"),
    [
        (lambda drawing: replace(drawing, stimulus=Stimulus(layout="site:other")), "layout"),
        (lambda drawing: read_task(sample_file("rocf"), "clock"), "a complex figure"),
    ],
)
def test_an_unusable_drawing_has_no_part_in_the_result(scorer, trail, reason):
    drawings = sample_drawings()
    assessment = scorer.assess(drawings | {"trail": trail(drawings.pop("trail"))})
    assert reason in assessment.declined["trail"]
    assert assessment.screening == scorer.assess(drawings).screening


@pytest.mark.parametrize(("drawn", "filed"), list(permutations(TASKS, 2)))
def test_a_drawing_filed_as_another_is_caught(scorer, drawn, filed):
    assessment = scorer.assess({filed: sample_drawings()[drawn]})
    assert assessment.screening is None
    assert re.match(f"this looks like a (short )?{drawn}, not", assessment.declined[filed])


@pytest.mark.parametrize("seed", range(5000, 5008))
def test_severely_impaired_drawings_are_scored(scorer, seed):
    assessment = scorer.assess(draw_person(seed, 1.0))
    assert not assessment.declined
    assert assessment.screening.band == "elevated"


def test_a_wrong_connection_is_the_ink_that_raises_the_estimate(scorer):
    drawing = draw_person(1)["trail"]
    centres = {target.label: target.centre_mm for target in drawing.stimulus.targets}
    wrong = np.linspace(centres["5"], centres["4"], 40)
    ink = replace(drawing.ink, strokes=(*drawing.ink.strokes, Stroke(wrong)))
    signed = scorer.assess({"trail": Drawing(ink)}).screening.overlays["trail"][0]
    assert signed.kind == "signed"
    assert (
        overlay_at(signed, wrong[5:-5]).mean()
        > 0
        > overlay_at(signed, drawing.ink.points_mm).mean()
    )
    colours = overlay_rgba(signed, (32, 32)).reshape(-1, 4)
    raised, lowered = colours[np.argmax(signed.values)], colours[np.argmin(signed.values)]
    assert raised[0] > raised[2]
    assert lowered[0] < lowered[2]


def test_overlays_lie_on_the_ink_as_it_was_drawn(tmp_path):
    drawings = draw_person(2)
    result = Scorer("cpu", [inkiness_bundle(tmp_path).path]).assess(drawings).screening
    for task, drawing in drawings.items():
        assert overlay_at(result.overlays[task][0], drawing.ink.points_mm).min() > 0.5


def test_a_model_that_needs_all_three_gives_no_number_for_two(tmp_path):
    drawings = draw_person(2)
    del drawings["cube"]
    assessment = Scorer("cpu", [inkiness_bundle(tmp_path).path]).assess(drawings)
    assert assessment.screening is None
    assert assessment.declined["clock"] == "this model also needs the cube"


@pytest.mark.parametrize(
    ("chance", "words"), [(0.004, "under 5%"), (0.372, "35%"), (0.38, "40%"), (0.999, "over 95%")]
)
def test_no_false_precision(chance, words):
    assert wording.percent(chance) == words


@pytest.mark.parametrize(
    ("interval", "words"),
    [((0.01, 0.12), "up to 10%)"), ((0.2, 0.55), "20% to 55%)"), ((0.8, 0.99), "from 80%)")],
)
def test_an_interval_that_reaches_an_end_is_open(scorer, interval, words):
    result = scorer.assess(sample_drawings()).screening.model_copy(update={"interval": interval})
    assert wording.estimate(result).endswith(f"(90% interval {words}")


def test_real_drawings_are_steady(scorer, real_data):
    found = shifts(scorer, people_in(real_data / "triplets" / "images")[:6])
    assert np.mean(np.array(list(found.values())) <= 0.05) >= 0.93


def test_the_signed_overlay_is_faithful_on_real_drawings(scorer, real_data):
    found = faithfulness(scorer, people_in(real_data / "triplets" / "images")[:2])
    assert np.mean(found["Rank correlation, with the reading held"]) >= 0.75
    assert np.mean(found["Rank correlation"]) >= 0.4
    top, random = (
        found[f"Fall on erasing 3 regions: {x}"] for x in ("the overlay's top", "at random")
    )
    assert np.mean(top) > np.mean(random)


def test_the_papers_model_is_a_second_choice_that_fetches_the_encoder(real_encoder):
    assert not Scorer("cpu").needs_encoder
    scorer = Scorer("cpu", library.in_use([Path("prompt-tuning")]))
    result = scorer.assess(sample_drawings()).screening
    assert scorer.needs_encoder and result.model.name == "prompt-tuning"
    assert 0 < result.probability < 1 and result.overlays["clock"][0].kind == "attention"
