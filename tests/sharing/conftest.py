import pytest

from tests.support.visits import add_visit, make_patient


@pytest.fixture
def office(tablets):
    return tablets.first


@pytest.fixture
def ward(tablets):
    return tablets.join("Ward")


@pytest.fixture
def visit(office, ward):
    """A drawn and unscored clock of a consenting patient, on both tablets but by other numbers."""
    add_visit(ward.store, make_patient(name="Other", record_number="2"), ("cube",))
    visit = add_visit(office.store, make_patient(research_consent=True), ("clock",), scored=False)
    for tablet in (office, ward, office):
        tablet.sync()
    return visit
