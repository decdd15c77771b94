"""What the server holds, and servers that are down, full, rolled back, newer or unverified."""

import pytest

from mcidesk.errors import Refusal
from mcidesk.records.refusals import Locked, TooNew
from mcidesk.sharing.ledger import Ledger
from mcidesk.sharing.membership import Address
from mcidesk.sharing.server import Server, options
from tests.support.postgres import agree, certificate
from tests.support.stores import PASSPHRASE
from tests.support.visits import add_visit, make_patient, sign


def test_the_server_holds_nothing_readable(tablets, office, visit):
    office.sharing.invite(office.home / "invitation")
    dump = tablets.server.dump(tablets.address)
    assert len(dump) > 20_000
    secrets = (visit.uid, visit.patient.uid, "Testa", "T-0001", "1948-05", "Admin", "Office")
    for text in (*secrets, "patient", "clock"):
        assert text.encode() not in dump and text.encode().hex().encode() not in dump
    for (sealed,) in tablets.sql("SELECT sealed FROM mcidesk_items"):
        assert not sealed.startswith(b"x\x01\x8d")


@pytest.mark.parametrize("host", ["records.clinic.example", "10.0.0.5", "localhost,other", "/a,b"])
def test_a_server_elsewhere_is_always_verified(host, tmp_path):
    assert options(Address(host=host), tmp_path)["sslmode"] == "verify-full"


def test_a_certificate_must_be_the_authoritys_and_the_servers(tablets, office):
    def through(host, pem):
        changes = {"host": host, "authority_pem": pem}
        office.sharing.change_server(tablets.address.model_copy(update=changes))

    right = tablets.server.authority_pem
    for host, pem in (("localhost", certificate("localhost")[0]), ("127.0.0.1", right)):
        with pytest.raises(Refusal, match="cannot be verified"):
            through(host, pem)
    through("localhost", right)
    assert office.sync().sent


def test_a_wrong_password_or_database_is_named(tablets, office):
    for change, said in (("password", "password authentication"), ("database", "does not exist")):
        with pytest.raises(Refusal, match=f"The server refused .*{said}"):
            office.sharing.change_server(tablets.address.model_copy(update={change: "wrong"}))
    other = tablets.alone("Other")
    other.door.people.create_records("Admin", PASSPHRASE)
    with pytest.raises(Refusal, match="holds other records"):
        other.sharing.start(tablets.address, "Other")
    assert not other.door.is_shared and office.sync().sent


def test_work_goes_on_while_the_server_is_down(tablets, office, ward, tmp_path):
    tablets.server.stop()
    try:
        visit = add_visit(ward.store, battery=("cube",), signed=True)
        for _ in range(2):
            with pytest.raises(Refusal, match=r"127\.0\.0\.1 cannot be reached"):
                ward.sync()
        state = ward.sharing.state()
        assert state.offline and (state.patients_waiting, state.visits_waiting) == (1, 1)
        with pytest.raises(Refusal, match="Consent cannot be checked"):
            ward.door.exports.research(tmp_path / "research")
    finally:
        tablets.server.start()
    office.sharing.hang_up()
    agree(ward, office)
    assert office.visit(visit.uid) and not ward.sharing.state().problem


def test_a_full_server_takes_nothing_and_loses_nothing(tablets, office, ward):
    tablets.sql(
        """CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
               AS 'BEGIN RAISE disk_full; END';
           CREATE TRIGGER full_disk BEFORE INSERT ON mcidesk_items EXECUTE FUNCTION full_disk()"""
    )
    visit = add_visit(ward.store, battery=("cube",))
    with pytest.raises(Refusal, match="disk is full"):
        ward.sync()
    tablets.sql("DROP FUNCTION full_disk CASCADE")
    agree(ward, office)
    assert office.visit(visit.uid)


def test_a_newer_format_stops_sharing_and_changes_nothing(tablets, office, ward, visit):
    add_visit(ward.store, battery=("cube",))
    tablets.sql("UPDATE mcidesk_clinic SET format = format + 1")
    before = ward.contents(), tablets.sql("SELECT * FROM mcidesk_items")
    with pytest.raises(TooNew, match="Update this one"):
        ward.sync()
    assert (ward.contents(), tablets.sql("SELECT * FROM mcidesk_items")) == before


def test_a_field_from_a_newer_version_is_not_dropped(office, ward, visit):
    ledger, key = Ledger(office.store), f"patient/{visit.patient.uid}"
    (state := ledger.state(key)).write({"shoe_size": 40}, ledger.author())
    ledger._keep(key, state, {}, unsent=True)
    office.sync()
    with pytest.raises(TooNew):
        ward.sync()
    assert ward.patient(visit.patient.uid).name == visit.patient.name


def test_a_server_restored_from_an_older_dump_is_filled_again(tablets, office, ward, visit):
    stale, lost = tablets.join("Stale"), tablets.join("Lost")
    agree(office, ward, stale, lost)
    dump = tablets.server.dump(tablets.address)
    office.door.patients.delete(visit.patient.id)
    office.sharing.shut_out(next(t for t in office.sharing.tablets() if t.name == "Lost"))
    later = add_visit(ward.store, make_patient(name="Later"), ("cube",), signed=True)
    agree(office, ward)
    tablets.server.load(tablets.address, dump)
    for _ in range(8):  # until the server has as many batches as before
        stale.store.patients.add(make_patient(name="Meanwhile"))
        assert not stale.sync().went_back
    assert office.sync().went_back
    agree(office, ward, stale, new := tablets.join("New"))
    assert new.visit(later.uid).signature and new.patient(visit.patient.uid) is None
    assert new.sharing.conflicts() == []
    with pytest.raises(Refusal, match="shut out"):
        lost.sync()


def test_a_damaged_server_is_replaced_by_an_empty_one(tablets, office, ward, visit):
    sign(office.store, visit.id)
    office.sync()
    tablets.sql("UPDATE mcidesk_items SET sealed = substr(sealed, 2)")
    with pytest.raises(Refusal, match="copy is damaged"):
        ward.sync()
    tablets.sql(f"DROP OWNED BY {tablets.address.user}")
    with pytest.raises(Refusal, match="database is empty"):
        ward.sync()
    empty = tablets.server.new_database()
    for tablet in (ward, office):
        tablet.sharing.change_server(empty)
    agree(ward, office, tablets.join("New"))
    assert ward.visit(visit.uid).signature


def test_a_write_whose_answer_was_lost_is_neither_doubled_nor_disputed(
    office, ward, visit, monkeypatch
):
    write = Server.write

    def cut_off(*arguments):
        write(*arguments)
        raise Locked("Cut off.")

    office.edit(visit.patient.uid, name="First try")
    with monkeypatch.context() as patch, pytest.raises(Locked):
        patch.setattr(Server, "write", cut_off)
        office.sync()
    office.edit(visit.patient.uid, name=visit.patient.name)
    agree(ward, office)
    assert ward.patient(visit.patient.uid).name == visit.patient.name
    assert ward.sharing.conflicts() == []


def test_a_tablet_that_is_overtaken_reads_before_it_writes(office, ward, visit, monkeypatch):
    write = Server.write

    def after_the_ward(*arguments):
        monkeypatch.setattr(Server, "write", write)
        ward.sync()
        return write(*arguments)

    ward.edit(visit.patient.uid, education_years=1)
    office.edit(visit.patient.uid, hand="left")
    monkeypatch.setattr(Server, "write", after_the_ward)
    office.sync()
    both = office.patient(visit.patient.uid)
    assert (both.education_years, both.hand) == (1, "left")
