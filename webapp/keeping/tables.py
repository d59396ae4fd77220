"""A model's rows as lines of JSON that read the same on SQLite and on PostgreSQL.

Rows go in by plain SQL: saving them as objects would stamp new dates on them.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, models, transaction
from django.db.models.functions import Cast

# Few, because one row may hold a book's text.
FETCHED_ROWS = 200
# Values of these fields are written as they are. A JSON field's is its text.
PLAIN_FIELDS = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query within sees the database as the first one did, and holds up no writer."""
    if connection.vendor == "sqlite":
        # Not atomic(), which our settings make take the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                connection.connection.rollback()
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


class Table:
    def __init__(self, model: type[models.Model], field_names: Sequence[str] = ()) -> None:
        self.model = model
        self.label = model._meta.label_lower
        stored = {f.name: f for f in model._meta.local_concrete_fields if not f.generated}
        self.field_names = list(field_names or stored)
        self._fields = [stored[name] for name in self.field_names]
        self._name = model._meta.db_table
        self._quoted_name = connection.ops.quote_name(self._name)

    def lines(self) -> Iterator[bytes]:
        # As text, JSON needs no parsing, and its null stays apart from SQL's.
        columns = [
            Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
            for f in self._fields
        ]
        encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text)
        rows = self.model._base_manager.order_by(self.model._meta.pk.attname).values_list(*columns)
        for row in rows.iterator(FETCHED_ROWS):
            yield f"{encoder.encode(row)}\n".encode()

    def empty(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {self._quoted_name}")

    def insert(self, lines: Iterable[bytes]) -> None:
        names = ", ".join(connection.ops.quote_name(str(field.column)) for field in self._fields)
        target, rows = f"{self._quoted_name} ({names})", list(self._rows(lines))
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if connection.vendor == "sqlite":
                places = ", ".join(["%s"] * len(self._fields))
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", rows)
            else:
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)

    def _rows(self, lines: Iterable[bytes]) -> Iterator[list[Any]]:
        spelt_out = [(index, f) for index, f in enumerate(self._fields) if not _is_plain(f)]
        for line in lines:
            row = json.loads(line)
            for index, field in spelt_out:
                row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
            yield row

    def last_id(self) -> int | None:
        """The highest id ever given out, which may be that of a row since deleted."""
        if not self.model._meta.auto_field:
            return None
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [self._name])
            else:
                cursor.execute(
                    "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s)::regclass)",
                    [self._quoted_name, self.model._meta.pk.column],
                )
            return cursor.fetchone()[0]

    def continue_ids_after(self, last_id: int) -> None:
        """So that an old link, or an id within JSON, never comes to mean something new."""
        highest = self.model._base_manager.aggregate(id=models.Max("pk", default=0))["id"]
        last_id = max(last_id, highest)
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [self._name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [self._name, last_id])
            else:
                cursor.execute(
                    "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                    [self._quoted_name, self.model._meta.pk.column, last_id],
                )


def _is_plain(field: models.Field) -> bool:
    if isinstance(field, models.ForeignKey):
        return _is_plain(field.target_field)
    return isinstance(field, PLAIN_FIELDS)


def _as_text(value: object) -> str:
    """In the form that the value's field reads back with `to_python`."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
