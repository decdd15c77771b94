"""A real PostgreSQL of the tests' own, on loopback, and tablets that share through it."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from mcidesk.sharing.membership import Address
from mcidesk.workflow.door import Door
from tests.support.stores import PASSPHRASE

PASSWORD = "the server's password"


def programs():
    """The folder of PostgreSQL's programs, or None."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(each).resolve().parent for each in found if each), None)


def certificate(name):
    """One that vouches for itself, and its key, in PEM."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    who = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    day = timedelta(days=1)
    made = x509.CertificateBuilder(who, who, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    return (
        made.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain).decode(),
    )


class Postgres:
    def __init__(self, folder, fsync):
        self._folder = folder
        self._user = "nobody" if hasattr(os, "getuid") and os.getuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.authority_pem, key = certificate("localhost")
        files = {"password": PASSWORD, "server.crt": self.authority_pem, "server.key": key}
        for name, text in files.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o600)
        if self._user:  # PostgreSQL will not run as root
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, self._user)
        self._run(
            "initdb", "-D", "data", "-NEUTF8", "-Uboss", "--pwfile=password", "-Ascram-sha-256"
        )
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                f"unix_socket_directories = ''\nfsync = {fsync}\n"
                "ssl = on\nssl_cert_file = '../server.crt'\nssl_key_file = '../server.key'\n"
            )
        self.start()

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def sql(self, schema, query, values=None):
        where = {"host": "127.0.0.1", "port": self.port, "user": "boss", "password": PASSWORD}
        where |= {"dbname": "postgres", "options": f"-c search_path={schema}"}
        with psycopg.connect(autocommit=True, **where) as connection:
            cursor = connection.execute(query, values)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        """In truth a user with a schema, as a database is hundreds of files to make and remove."""
        name = f"clinic_{secrets.token_hex(4)}"
        self.sql(
            name, f"CREATE USER {name} PASSWORD $${PASSWORD}$$; CREATE SCHEMA AUTHORIZATION {name}"
        )
        return Address(
            host="127.0.0.1", port=self.port, database="postgres", user=name, password=PASSWORD
        )

    def dump(self, address):
        return self._client("pg_dump", address, "--clean", "--if-exists", "-n", address.user)

    def load(self, address, dump):
        self._client("psql", address, "--single-transaction", "-v", "ON_ERROR_STOP=1", text=dump)

    def _client(self, program, address, *arguments, text=None):
        where = ("-h", "127.0.0.1", "-p", str(self.port), "-U", "boss", "-d", address.database)
        return self._run(program, *where, *arguments, text=text)

    def _run(self, program, *arguments, text=None):
        return subprocess.run(
            [programs() / program, *arguments],
            cwd=self._folder,
            user=self._user,
            env=os.environ | {"PGPASSWORD": PASSWORD, "HOME": str(self._folder), "LC_ALL": "C"},
            input=text,
            capture_output=True,
            check=True,
        ).stdout


@contextmanager
def running(fsync="on"):
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder), fsync)
        try:
            yield server
        finally:
            server.stop()


class Tablet:
    def __init__(self, home):
        self.home, self.door = home, Door.at(home)
        self.store, self.sharing = self.door._store, self.door.sharing

    def sync(self):
        return self.sharing.exchange()

    def unlock(self, name="Admin", passphrase=PASSPHRASE):
        self.door.people.unlock(name, passphrase)
        return self

    def patient(self, uid):
        return next((each for each in self.store.patients.all() if each.uid == uid), None)

    def visit(self, uid, version=None):
        rows = self.store.database.rows("SELECT id FROM visits WHERE uid = ?", (uid,))
        return self.store.visits.get(rows[0][0], version) if rows else None

    def edit(self, uid, **changes):
        self.store.patients.update(self.patient(uid).model_copy(update=changes))

    def contents(self):
        """All that should be the same on every tablet, read without the sharing code."""
        rows = self.store.database.rows
        return {
            "patients": rows(
                """SELECT json_remove(details, '$.id'), merged_into,
                          (SELECT uid FROM patients WHERE id = p.home_id)
                   FROM patients p ORDER BY uid"""
            ),
            "visits": [
                self._visit(*row) for row in rows("SELECT id, uid FROM visits ORDER BY uid")
            ],
            "ink": rows(
                """SELECT uid, samples FROM strokes JOIN attempts ON attempts.id = attempt_id
                   WHERE NOT takes_strokes ORDER BY uid, strokes.id"""
            ),
            "audit": rows(
                """SELECT DISTINCT at, user, code, patient_uid, visit_uid FROM audit
                   ORDER BY 1, 2, 3, 4, 5"""
            ),
            "accounts": rows("SELECT * FROM accounts ORDER BY uid"),
        }

    def _visit(self, visit_id, uid):
        versions = []
        for version in range(1, self.store.visits.get(visit_id, strokes=False).version + 1):
            visit = self.store.visits.get(visit_id, version, strokes=False)
            said = visit.model_dump(exclude={"id": True, "patient": {"id"}, "attempts": True})
            over = (a for a in visit.attempts if a.status != "drawing")
            ended = {a.uid: a.model_dump_json(exclude={"id"}) for a in over}
            sealed = self.store.visits.sealed(visit_id, version, with_pdf=False)
            versions.append((said, ended, sealed))
        return uid, self.store.patients.get(visit.patient.id).uid, versions

    def close(self):
        self.sharing.hang_up()
        self.door.close()


class Tablets(ExitStack):
    """A clinic whose first tablet shares its records."""

    def __init__(self, folder, server):
        super().__init__()
        self.folder, self.server, self.address = folder, server, server.new_database()
        self.first = self.alone("Office")
        self.recovery_key = self.first.door.people.create_records("Admin", PASSPHRASE)
        self.first.sharing.start(self.address, "Office")

    def alone(self, name):
        tablet = Tablet(self.folder / name)
        self.callback(tablet.close)
        return tablet

    def join(self, name, tablet=None, by=None):
        tablet, file = tablet or self.alone(name), self.folder / f"{name}.mciinvite"
        tablet.sharing.join(file, (by or self.first).sharing.invite(file, overwrite=True), name)
        return tablet.unlock()

    def sql(self, query, values=None):
        return self.server.sql(self.address.user, query, values)


def agree(*tablets):
    """Share until all have everything, and check that they then hold the same."""
    for _ in range(6):
        if not any([outcome.sent for outcome in (tablet.sync() for tablet in tablets)]):  # noqa: C419
            break
    else:
        raise AssertionError("the tablets keep sending")
    first = tablets[0].contents()
    for tablet in tablets[1:]:
        for name, held in tablet.contents().items():
            assert held == first[name], name
        assert tablet.store.audit.check().fault is None
