import pytest

from mcidesk.errors import Refusal
from mcidesk.findings.derive import derive
from mcidesk.findings.norms import Norms
from mcidesk.reports import summary, trends
from mcidesk.tasks.catalog import TASKS
from mcidesk.workflow.norm_tables import read_norms, write_template
from tests.support.visits import make_patient, make_score, make_visit

LAYOUT = TASKS["trail_a"].layouts()[0]
HEAD = "test,layout,age_from,age_to,education_from,education_to,sex,mean,sd,reliability,p10,p50,p90"
ROWS = (
    f"trail_a,{LAYOUT},75,79,0,12,,40,10,0.82,,,",
    f"Trail A,{LAYOUT},75,79,13,,F,,,,60,40,30",
)


@pytest.fixture
def read(tmp_path):
    def read(*rows, head=HEAD):
        path = tmp_path / "Made-up norms.csv"
        path.write_text("\n".join([head, *rows]), "utf-8")
        return read_norms(path)

    return read


@pytest.fixture
def case(read):
    norms, visit = Norms(rows=read(*ROWS)), make_visit(("trail_a",))

    def case(time_s, attempt=None, earlier=(), **person):
        changes = {
            "scores": {"trail_a": make_score("trail_a", points={"time_s": time_s})},
            "patient": make_patient(**person),
            "attempts": (visit.attempts[0].model_copy(update=attempt),),
        }
        return derive(visit.model_copy(update=changes), norms=norms, earlier=earlier)

    return case


def placed(case):
    return summary.percentile_text(case.tests["trail_a"].percentile)


def test_percentiles_from_a_mean_or_from_a_table_of_them(case):
    assert [placed(case(s)) for s in (40, 50, 100)] == [
        "percentile 50",
        "percentile 15",
        "under percentile 1",
    ]
    her = {"education_years": 16, "sex": "female"}
    assert [placed(case(s, **her)) for s in (50, 61, 20)] == [
        "percentile 30",
        "under percentile 10",
        "over percentile 90",
    ]


def test_norms_take_the_place_of_the_cut_off_where_they_reach(case):
    assert [c.rule for c in case(58).concerns] == ["percentile"] and not case(55).concerns
    her = {"education_years": 16, "sex": "female"}
    assert not case(70, **her).concerns and [c.rule for c in case(95, **her).concerns] == ["time"]


@pytest.mark.parametrize(
    "person",
    [
        {"birth_date": None},
        {"birth_date": make_patient().birth_date.replace(year=1945)},
        {"education_years": None},
        {"education_years": 16},
        {"education_years": 16, "sex": "male"},
    ],
)
def test_none_is_applied_outside_its_range(case, person):
    assert placed(case(40, **person)) == "no norms for this age, education or sex"


def test_none_is_applied_to_another_layout_or_a_time_that_was_cut_off(case):
    assert (
        placed(case(40, {"imported": True, "stimulus": None})) == "no norms for the layout “paper”"
    )
    other = case(40).visit.attempts[0].stimulus.model_copy(update={"layout": f"{LAYOUT}/2"})
    assert "no norms for the layout" in placed(case(40, {"stimulus": other}))
    assert placed(case(150)) == "no percentile at the time limit"


def test_a_tables_reliability_tells_change_from_error(case):
    """1.645 × 10 × √(2 × 0.18) is 9.9 s."""
    [slight], [real] = (trends.change_texts(case(s, earlier=[case(40)])) for s in (49, 50))
    assert "within measurement error" in slight and "a decline from 40 s" in real


def test_a_spreadsheet_as_people_save_it(read):
    saved = [row.replace(",", ";").replace("0.82", "0,82") for row in ROWS]
    head = "Our norms\n\n" + HEAD.replace(",", ";").replace("_", " ").upper()
    assert read(saved[0], ";;;", saved[1], head=head) == read(*ROWS)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"trail_a,{LAYOUT},79,84,12,,,40,10", "row 3: its group overlaps that of row 2"),
        ("trail_z,x,60,69,,,,40,10", "“trail_z” will not do for test"),
        ("cube,x,60,,,,,1,0.3", "will not do for age_to"),
        ("cube,x,60,69,,,,4,0.3", "“4” will not do for mean"),
        ("cube,x,60,69,,,,1,0", "“0” will not do for sd"),
        ("cube,x,60,69,,,,1", "give a mean and an sd"),
        ("trail_b,x,60,69,,,,,,,30,40,60", "the shorter time"),
    ],
)
def test_a_wrong_row_is_named(read, row, cause):
    with pytest.raises(Refusal, match=cause):
        read(ROWS[0], row)


def test_only_a_column_of_remarks_is_passed_over(read):
    assert read(ROWS[0] + ",See p. 4", head=HEAD + ",Remarks") == read(ROWS[0])
    with pytest.raises(Refusal, match="“Schooling” is not in the template"):
        read(ROWS[0] + ",low", head=HEAD + ",Schooling")


def test_the_template_has_every_test_and_no_norms(tmp_path):
    write_template(path := tmp_path / "norms.csv")
    text = path.read_text("utf-8-sig")
    assert all(task.id in text for task in TASKS.values() if task.scored) and LAYOUT in text
    with pytest.raises(Refusal, match="no row has been filled in"):
        read_norms(path)
