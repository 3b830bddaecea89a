"""The store's tables as they are now. Any change needs a revision in migrations/."""

from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

from drp._errors import UsageError
from drp._records import digest

REVISION = "0003"

_Serial = BigInteger().with_variant(Integer, "sqlite")
_LONGEST_KEY = 600  # characters; an entry of a PostgreSQL index has room for 2,700 bytes


def storable(text: str) -> str:
    """Neither database takes a lone surrogate, and PostgreSQL takes no NUL. In JSON, both are escaped."""
    return text.encode(errors="replace").decode().replace("\0", "?")


class _LongText(TypeDecorator[str]):
    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class _Key(TypeDecorator[str]):
    """Text that is looked up and never read, so that a digest can stand for what does not fit."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value and (value != storable(value) or (dialect.name != "sqlite" and len(value) > _LONGEST_KEY)):
            return digest(value)
        return value


metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("created", String, nullable=False),
    Column("question", _LongText, nullable=False),
    Column("status", String, nullable=False),
    Column("verdict", String),
    Column("path", _LongText),
)
state = Table(
    "state",
    metadata,
    Column("run_id", String, ForeignKey("runs.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)
steps = Table(
    "steps",
    metadata,
    Column("run_id", String, ForeignKey("runs.id"), primary_key=True),
    Column("key", String, primary_key=True),
    Column("kind", String, nullable=False),
    Column("output", JSON, nullable=False),
)
events = Table(
    "events",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("run_id", String, ForeignKey("runs.id"), nullable=False, index=True),
    Column("event", JSON, nullable=False),
)
# Where each stored document was read from.
copies = Table(
    "copies",
    metadata,
    Column("id", _Serial, primary_key=True),
    Column("location", _Key, nullable=False),
    Column("digest", String, nullable=False),
    Column("source", JSON, nullable=False),
    UniqueConstraint("location", "digest"),
)
# What outside services and sites answered, for other runs to use until it is too old.
cache = Table(
    "cache",
    metadata,
    Column("key", String, primary_key=True),
    Column("stored", Float, nullable=False),  # Unix time
    Column("value", JSON, nullable=False),
)
# What processes agree on: a batch's budget, the next turn of an outside service, whether a worker is there.
shared_state = Table(
    "board",
    metadata,
    Column("key", String, primary_key=True),
    Column("value", JSON, nullable=False),
)
# Shared by all runs: a source that two of them read is stored once.
documents = Table(
    "documents",
    metadata,
    Column("digest", String, primary_key=True),
    Column("document", LargeBinary, nullable=False),
)


def is_current(connection: sa.Connection, name: str, way_out: str) -> bool:
    """Raises UsageError for a database that this version must leave alone."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    revision: str = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or "0000"
    if not (revision.isdecimal() and len(revision) == len(REVISION)):
        raise UsageError(f"The run store {name} holds another program's tables. Leave them, and {way_out}.")
    if revision > REVISION:
        raise UsageError(f"The run store {name} was written by a newer drp. Upgrade drp, or {way_out}.")
    return revision == REVISION


def migrate(connection: sa.Connection, to: str = "head") -> None:
    """In the connection's transaction, which it commits. The caller keeps other processes out."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, to)
    connection.commit()
