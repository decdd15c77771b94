"""The shipped stimuli and instructions, and a site's replacements for them."""

import json
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.errors import Refusal
from mcidesk.tasks import site_files, trail_layout
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.catalog import BATTERIES, TASKS
from mcidesk.tasks.instructions import instructions, languages
from mcidesk.tasks.rocf import ELEMENTS

PAGE_MM = (300, 180)
SIDES = st.floats(90, 700)


def points(stimulus):
    lines = [point for line in stimulus.lines_mm for point in line]
    return np.array(lines + [target.centre_mm for target in stimulus.targets])


def site_file(home, folder, name, content, encoding="utf-8"):
    (home / folder).mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    (home / folder / f"{name}.json").write_text(text, encoding)


def test_batteries_hold_scored_tests_with_each_copy_before_its_recalls():
    for battery in BATTERIES.values():
        for place, task in enumerate(battery):
            assert TASKS[task].rubric and TASKS[task].recall_of in (
                None,
                "word_learning",
                *battery[:place],
            )


def test_the_figure_has_18_elements_worth_36_and_a_circle_with_three_dots():
    assert sum(max(item.choices) for item in TASKS["rocf_copy"].rubric) == 36
    assert [len(ELEMENTS[number].lines_mm) for number in (8, 11, 12)] == [4, 4, 5]


def test_the_short_trail_has_the_geometry_of_the_training_data():
    targets = TASKS["trail"].stimulus(PAGE_MM, False).targets
    assert "".join(target.label for target in targets) == "1A2B3C4D5E"
    centres = np.array([target.centre_mm for target in targets])
    in_frame = (centres - centres.min(axis=0)) / np.ptp(centres, axis=0) * (220, 218) + 18
    expected = [
        78,
        120,
        182,
        21,
        238,
        97,
        162,
        96,
        233,
        193,
        78,
        236,
        147,
        174,
        32,
        177,
        18,
        75,
        88,
        18,
    ]
    assert in_frame.ravel() == pytest.approx(expected, abs=0.1)


@given(st.sampled_from([task for task in TASKS.values() if task.stimulus]), SIDES, SIDES)
def test_a_stimulus_fits_any_page_and_is_never_mirrored_or_stretched(task, width, height):
    right, left = (points(task.stimulus((width, height), hand)) for hand in (False, True))
    assert (right > 0).all() and (left < (width, height)).all()
    assert np.ptp(left - right, axis=0) == pytest.approx([0, 0], abs=0.01)
    nominal = np.ptp(points(task.stimulus((2000, 1000), False)), axis=0)
    across, down = np.ptp(right, axis=0) / nominal
    assert across == pytest.approx(down, abs=0.001)


def assert_can_be_joined_cleanly(artwork):
    centres = np.array([target.centre_mm for target in artwork.targets])
    radius = artwork.targets[0].radius_mm
    lines = [np.linspace(a, b, 120) for a, b in pairwise(centres)]
    for index, line in enumerate(lines):
        others = np.delete(centres, [index, index + 1], axis=0)
        assert np.linalg.norm(line[:, None] - others, axis=2).min() > 1.5 * radius
    for (i, one), (j, other) in combinations(enumerate(lines), 2):
        assert j == i + 1 or np.linalg.norm(one[:, None] - other, axis=2).min() > radius


@pytest.mark.parametrize(("name", "last"), [("trail_a", "25"), ("trail_b", "13")])
def test_the_long_trails_have_25_targets_and_a_clean_path(name, last):
    targets = shipped(name).targets
    assert (len(targets), targets[-1].label) == (25, last)
    assert_can_be_joined_cleanly(shipped(name))


@pytest.mark.parametrize("seed", range(5))
def test_any_generated_layout_has_a_clean_path(seed):
    labels = trail_layout.labels(12, alternating=True)
    assert_can_be_joined_cleanly(trail_layout.generate("alternate", labels, seed))


def test_a_shipped_layout_comes_from_its_stated_seed():
    labels = trail_layout.labels(8, alternating=True)
    assert trail_layout.generate("trail-b-practice-1", labels, 3) == shipped("trail_b_practice")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sites_stimulus_is_used_and_cannot_pass_for_the_shipped_layout(home, encoding):
    own = shipped("trail").model_dump()
    own["targets"][1]["label"] = "ก"
    site_file(home, "stimuli", "trail", own, encoding)
    stimulus = TASKS["trail"].stimulus(PAGE_MM, False)
    assert (stimulus.targets[1].label, stimulus.layout) == ("ก", "site:short-trail-1")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format"),
        ({"size_mm": [10, 10]}, "outside size_mm"),
        ({"size_mm": [float("inf"), 100]}, "size_mm"),
        ({"parts": []}, "neither lines nor targets"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_a_faulty_stimulus_is_refused_by_name(home, change, cause):
    site_file(home, "stimuli", "cube", shipped("cube").model_dump() | change)
    with pytest.raises(Refusal, match=f"cube.json: .*{cause}"):
        TASKS["cube"].stimulus(PAGE_MM, False)


def test_the_shipped_languages_are_complete_and_say_who_wrote_them():
    assert languages() == {"en": "English", "es": "Español", "th": "ไทย"}
    for language in languages():
        assert "Model-written" in instructions(language).origin
        assert set(instructions(language).tasks) == {*TASKS, "trail_dots"}


@pytest.mark.parametrize("language", ["en", "es", "th"])
def test_no_word_is_in_two_lists_or_given_away_by_a_cue(language):
    lists = instructions(language).word_lists
    words = [each.word for form in lists.values() for each in form]
    assert list(lists) == list("ABCD") and len(set(words)) == 20
    for form in lists.values():
        assert len({each.cue for each in form}) == 5
        assert not any(one.word in other.cue for one in form for other in form)


def test_a_site_can_add_a_language_and_hears_what_is_wrong_with_it(home):
    own = json.loads(site_files.shipped_file("instructions", "en").read_bytes()) | {
        "name": "Français"
    }
    site_file(home, "instructions", "fr", own)
    assert languages()["fr"] == "Français"
    site_file(home, "instructions", "fr", own, "cp1252")
    with pytest.raises(Refusal, match="not saved as UTF-8"):
        instructions("fr")
    with pytest.raises(Refusal, match="no instructions"):
        instructions("../fr")


@pytest.mark.parametrize(("code", "spare", "warned"), [("fr", "en", True), ("es", "es", False)])
def test_a_sites_language_file_that_lacks_a_test_still_serves_the_others(home, code, spare, warned):
    shipped_cube = instructions(spare).tasks["cube"]
    own = json.loads(site_files.shipped_file("instructions", "en").read_bytes())
    own["tasks"]["clock"]["say"] = "Our own words"
    del own["tasks"]["cube"]
    site_file(home, "instructions", code, own)
    given = instructions(code)
    assert given.tasks["clock"].say == "Our own words" and not given.gap("clock")
    assert given.tasks["cube"] == shipped_cube and bool(given.gap("cube")) == warned
