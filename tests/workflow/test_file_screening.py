import pytest

from mcidesk.errors import Refusal
from mcidesk.workflow.file_screening import files_of, subjects_in


@pytest.fixture
def listed(tmp_path):
    """By subject, the names of their files by task, or why they have none."""

    def outcome(places):
        try:
            return {task: path.name for task, path in files_of(*places).items()}
        except Refusal as refusal:
            return str(refusal).split(": ")[1]

    def listed(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        return {name: outcome(places) for name, places in subjects_in(tmp_path).items()}

    return listed


def test_loose_files_are_grouped_by_person_however_they_are_spelled(listed):
    names = ("P001_clock.png", "p001 - Cube.JPG", "P001.trail.heic", "Ana_Gil_2_copy.pdf")
    assert listed(*names, "P002/rocf.png", "P002_clock.png", "notes.txt", "._P001_clock.png") == {
        "Ana_Gil_2": {"cube": names[3]},
        "P001": {"clock": names[0], "cube": names[1], "trail": names[2]},
        "P002": {"rocf_copy": "rocf.png", "clock": "P002_clock.png"},
    }


@pytest.mark.parametrize(
    "name", ["P1_clock copy.png", "P1_rocf_copy.png", "P1_trail_a.png", "P1_clock (2).png", "x.jpg"]
)
def test_an_unclear_name_is_reported_and_not_guessed(listed, name):
    found = listed("P1_clock.png", name)
    assert found["P1"] == {"clock": "P1_clock.png"}
    assert "must give the person and then one test" in found[name]


def test_two_files_of_one_test_are_refused(listed):
    assert "are the same test" in listed("P1_cube.png", "P1_copy.png")["P1"]


def test_a_picture_beside_sub_folders_is_nobody(listed):
    assert list(listed("P1/clock.png", "logo.png")) == ["P1"]


def test_a_folder_of_nobody_says_how_to_name_files(listed):
    with pytest.raises(Refusal, match=r"sub-folder with clock.*P001_clock\.png"):
        listed("scan0001.png")
