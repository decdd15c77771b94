"""Installing a clinic's own model, and going back."""

from mcidesk.scoring import library
from mcidesk.scoring.bundle import GRAPH_FILE, MANIFEST_FILE
from mcidesk.scoring.writing import write_bundle
from tests.support.small_bundle import write_small_bundle
from tests.support.visits import add_visit, make_patient


def test_a_new_model_scores_from_now_on_and_signed_visits_keep_their_result(user, tmp_path):
    signed, unsigned = (add_visit(user.store, probability=None) for _ in range(2))
    for visit in (signed, unsigned):
        user.go("visit", visit.id, "result")
    user.store.visits.sign(signed.id)
    user.press("Models", "Install a model…")
    user.choose_path(write_small_bundle(tmp_path / "own", 0.1, "second"))
    assert "Version first" in user.sees() and "Version second" in user.sees()
    user.press("Use this model", "Use it")

    user.go("visit", signed.id, "result")
    assert "about 70%" in user.sees() and "Score again" not in user.sees()
    user.go("visit", unsigned.id, "result")
    user.press("Score again")
    assert "about 10%" in user.sees() and "version second" in user.sees()

    user.press("Models", "Use this model", "Use it")
    user.go("visit", add_visit(user.store, probability=None).id, "result")
    assert "about 70%" in user.sees()


def test_a_folder_that_is_no_bundle_is_refused_by_name(user, tmp_path):
    (tmp_path / "holiday").mkdir()
    user.press("Models", "Install a model…")
    user.choose_path(tmp_path / "holiday")
    assert "holiday" in user.sees()
    user.press("Cancel")
    assert "installed here" not in user.sees()


def test_the_research_export_counts_who_is_in_and_who_is_not(user, tmp_path):
    add_visit(user.store, make_patient(research_consent=True), signed=True, moca_total=22)
    add_visit(user.store, make_patient(name="Other", record_number="2"), signed=True, moca_total=22)
    user.press("Models", "Export for research…")
    user.choose_path(tmp_path)
    assert "1 person" in user.sees() and "Left out" in user.sees()
    assert len(list(tmp_path.glob("mcidesk-research-*/**/clock.png"))) == 1


def test_the_same_graph_with_other_cut_offs_leaves_the_model_in_use_alone(user, tmp_path):
    folder, models = write_small_bundle(tmp_path / "own", 0.3, "second"), user.door.models
    models.install(folder)
    [own] = [bundle for bundle in library.installed() if not bundle.shipped]
    models.activate(own.path)
    bands = [each.model_copy(update={"low_under": 0.45}) for each in own.manifest.bands]
    other = own.manifest.model_copy(update={"bands": tuple(bands)})
    write_bundle(tmp_path / "other", other, (folder / GRAPH_FILE).read_bytes())
    models.install(tmp_path / "other")
    assert [bundle.manifest for bundle in library.installed() if bundle.active][-1] == own.manifest
    codes = [entry.code for entry in user.store.audit.entries(limit=3)]
    assert codes == ["model_installed", "model_activated", "model_installed"]


def test_installing_a_damaged_model_again_mends_it(user, tmp_path):
    folder = write_small_bundle(tmp_path / "own", 0.1, "second")
    user.door.models.install(folder)
    [own] = [bundle for bundle in library.installed() if not bundle.shipped]
    user.door.models.activate(own.path)
    (own.path / MANIFEST_FILE).write_text("{")
    user.desk.assessor.reload()
    user.press("Models")
    assert "Install that model again" in user.sees()
    user.press("Install a model…")
    user.choose_path(folder)
    assert "Version second" in user.sees()
    user.go("visit", add_visit(user.store, probability=None).id, "result")
    assert "about 10%" in user.sees()
