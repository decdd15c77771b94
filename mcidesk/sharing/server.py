"""All that is asked of PostgreSQL. It sees only sealed items under hidden names.

Writes come in numbered batches. A batch's number is a primary key, so of two tablets that write at
once one fails, and reads first. A batch's random token shows whether the server has gone back.
"""

import ipaddress
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import certifi
import psycopg
from psycopg import errors

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.language import tr
from mcidesk.records.refusals import TooNew
from mcidesk.sharing.membership import Address

FORMAT = 1
"""Raise it with any change that an earlier release could not read, such as a new field or test."""
BATCH_BYTES = 4_000_000
INVITATION_HOURS = 24
_BATCHES_AT_A_TIME = 200
_TABLES = """
CREATE TABLE IF NOT EXISTS mcidesk_clinic (
    only_one boolean PRIMARY KEY DEFAULT true, format integer NOT NULL, clinic bytea NOT NULL);
CREATE TABLE IF NOT EXISTS mcidesk_batches (
    batch bigint PRIMARY KEY, token text NOT NULL, key_id text NOT NULL, bytes bigint NOT NULL);
CREATE TABLE IF NOT EXISTS mcidesk_items (
    name bytea PRIMARY KEY, batch bigint NOT NULL, sealed bytea NOT NULL);
CREATE INDEX IF NOT EXISTS mcidesk_items_by_batch ON mcidesk_items (batch);
ALTER TABLE mcidesk_items ALTER sealed SET STORAGE EXTERNAL;
CREATE TABLE IF NOT EXISTS mcidesk_grants (tablet text NOT NULL, sealed bytea NOT NULL);
CREATE TABLE IF NOT EXISTS mcidesk_invitations (
    name bytea PRIMARY KEY, sealed bytea NOT NULL, expires timestamptz NOT NULL)
"""


class Place(NamedTuple):
    """A batch, or the start."""

    batch: int = 0
    token: str = ""
    key_id: str = ""


class Unreachable(Refusal):
    """As is usual on a ward or in a patient's home."""


class Overtaken(Exception):
    """Another tablet wrote first."""


class WentBack(Exception):
    """The server lacks a batch that this tablet has seen."""


def too_new() -> TooNew:
    return TooNew(tr("Another tablet has a newer MCI Desk. Update this one to go on sharing."))


def options(address: Address, home: Path) -> dict[str, Any]:
    """TLS is verified unless the server is on this computer and no authority was given."""
    tls = {"sslmode": "verify-full", "sslrootcert": certifi.where(), "gssencmode": "disable"}
    if address.authority_pem:  # libpq takes it only as a file
        tls["sslrootcert"] = str(path := home / "server-authority.pem")
        write_atomically(path, address.authority_pem.encode(), overwrite=True)
    elif _is_this_computer(address.host):
        tls = {"sslmode": "prefer"}
    where = {"host": address.host, "port": address.port, "dbname": address.database}
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3}
    who = {"user": address.user, "password": address.password}
    return where | who | tls | patience | {"tcp_user_timeout": 20_000, "client_encoding": "utf8"}


def _is_this_computer(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost" or (host.startswith("/") and "," not in host)


class Server:
    """It connects when first used, and again after any failure."""

    def __init__(self, address: Address, clinic: bytes, home: Path) -> None:
        self.address, self.clinic, self._home = address, clinic, home
        self._connection: psycopg.Connection | None = None

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()

    def prepare(self) -> bool:
        """Make the tables if there are none. Returns whether any tablet has written to them."""
        with self._talking(check=False) as sql:
            if sql.execute("SELECT to_regclass('mcidesk_clinic')").fetchall() == [(None,)]:
                sql.execute(_TABLES)
                sql.execute(
                    "INSERT INTO mcidesk_clinic VALUES (true, %s, %s)", (FORMAT, self.clinic)
                )
            self._check(sql)
            return bool(sql.execute("SELECT 1 FROM mcidesk_batches LIMIT 1").fetchall())

    def after(self, place: Place) -> tuple[list[tuple[Place, list[tuple[bytes, bytes]]]], int]:
        """The next few batches, each with its names and items; and the last batch's number."""
        with self._talking() as sql:
            self._require(sql, place)
            rows = sql.execute(
                """SELECT batch, token, key_id, sum(bytes) OVER (ORDER BY batch) - bytes
                   FROM mcidesk_batches WHERE batch > %s ORDER BY batch LIMIT %s""",
                (place.batch, _BATCHES_AT_A_TIME),
            ).fetchall()
            places = [Place(*row) for *row, before in rows if before < BATCH_BYTES]
            if not places:
                return [], place.batch
            items: dict[int, list[tuple[bytes, bytes]]] = {each.batch: [] for each in places}
            for batch, name, sealed in sql.execute(
                "SELECT batch, name, sealed FROM mcidesk_items WHERE batch > %s AND batch <= %s",
                (place.batch, places[-1].batch),
                binary=True,
            ):
                items[batch].append((name, sealed))
            [(last,)] = sql.execute("SELECT max(batch) FROM mcidesk_batches").fetchall()
            return [(each, items[each.batch]) for each in places], last

    def named(self, names: Sequence[bytes]) -> list[tuple[str, bytes, bytes]]:
        """Each item's key, name and contents."""
        with self._talking() as sql:
            return sql.execute(
                """SELECT key_id, name, sealed FROM mcidesk_items JOIN mcidesk_batches USING (batch)
                   WHERE name = ANY(%s)""",
                (list(names),),
                binary=True,
            ).fetchall()

    def write(
        self,
        after: Place,
        key_id: str,
        items: Mapping[bytes, bytes],
        grants: Sequence[tuple[str, bytes]] = (),
        invitation: bytes | None = None,
    ) -> Place:
        """The next batch, whole or not at all. It uses up the `invitation` of that name."""
        place = Place(after.batch + 1, secrets.token_hex(8), key_id)
        with self._talking() as sql:
            self._require(sql, after)
            size = sum(map(len, items.values()))
            sql.execute("INSERT INTO mcidesk_batches VALUES (%s, %s, %s, %s)", (*place, size))
            if invitation:
                used = "DELETE FROM mcidesk_invitations WHERE name = %s"
                if not sql.execute(used, (invitation,)).rowcount:
                    raise _no_invitation()
            if grants:  # a lost tablet may have made an invitation, and none has the new key
                sql.execute("DELETE FROM mcidesk_invitations")
                sql.executemany("INSERT INTO mcidesk_grants VALUES (%s, %s)", grants)
            sql.execute(
                """INSERT INTO mcidesk_items (batch, name, sealed)
                   SELECT %s, * FROM unnest(%b::bytea[], %b::bytea[])
                   ON CONFLICT (name) DO UPDATE
                   SET batch = excluded.batch, sealed = excluded.sealed""",
                (place.batch, list(items), list(items.values())),
            )
        return place

    def grants(self, tablet: str) -> list[bytes]:
        with self._talking() as sql:
            rows = sql.execute("SELECT sealed FROM mcidesk_grants WHERE tablet = %s", (tablet,))
            return [sealed for (sealed,) in rows]

    def invite(self, name: bytes, sealed: bytes) -> None:
        with self._talking() as sql:
            sql.execute("DELETE FROM mcidesk_invitations WHERE expires < now()")
            sql.execute(
                "INSERT INTO mcidesk_invitations VALUES (%s, %s, now() + %s * interval '1 hour')",
                (name, sealed, INVITATION_HOURS),
            )

    def invitation(self, name: bytes) -> bytes:
        with self._talking() as sql:
            query = "SELECT sealed FROM mcidesk_invitations WHERE name = %s AND expires > now()"
            for (sealed,) in sql.execute(query, (name,)):
                return sealed
        raise _no_invitation()

    def _require(self, sql: psycopg.Cursor, place: Place) -> None:
        query = "SELECT 1 FROM mcidesk_batches WHERE batch = %s AND token = %s"
        if place.batch and not sql.execute(query, place[:2]).fetchall():
            raise WentBack

    def _check(self, sql: psycopg.Cursor) -> None:
        found = sql.execute("SELECT format, clinic FROM mcidesk_clinic").fetchall()
        if found and found[0][0] > FORMAT:
            raise too_new()
        if not found or found[0][1] != self.clinic:
            raise Refusal(
                tr("That database holds other records. Join them by invitation, or use another.")
            )

    @contextmanager
    def _talking(self, *, check: bool = True) -> Iterator[psycopg.Cursor]:
        """One transaction, which sees one moment of the database."""
        try:
            connection = self._connection or self._connect()
            with connection.transaction(), connection.cursor() as sql:
                if check:
                    self._check(sql)
                yield sql
        except (errors.UniqueViolation, errors.SerializationFailure) as error:
            raise Overtaken from error
        except psycopg.Error as error:
            self.close()
            raise self._refusal(error) from error

    def _connect(self) -> psycopg.Connection:
        connection = psycopg.connect(autocommit=True, **options(self.address, self._home))
        self._connection = connection
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        # A tablet that leaves the network in mid-write must not hold up the others for long.
        connection.execute(
            """SET idle_in_transaction_session_timeout = '30s'; SET statement_timeout = '120s';
               SET synchronous_commit = on"""
        )
        return connection

    def _refusal(self, error: psycopg.Error) -> Refusal:
        said = " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split())
        if isinstance(error, errors.DiskFull):
            return Refusal(tr("The server's disk is full. Changes wait here until there is room."))
        if isinstance(error, errors.UndefinedTable):
            return Refusal(
                tr(
                    "The server's database is empty. Restore it, or save the server's details "
                    "again in Settings to fill it from this tablet."
                )
            )
        if (
            error.sqlstate is None
            and ("certificate" in said or "SSL" in said)
            and "EOF" not in said
        ):
            return Refusal(tr("The server cannot be verified ({said}).", said=said))
        gone = error.sqlstate and error.sqlstate.startswith(("08", "57"))
        if gone or (error.sqlstate is None and "FATAL" not in said):
            host = self.address.host
            return Unreachable(tr("The server at {host} cannot be reached.", host=host))
        return Refusal(tr("The server refused ({said}).", said=said.removeprefix("FATAL: ")))


def _no_invitation() -> Refusal:
    return Refusal(tr("This invitation has been used or has expired. Ask for another."))
