"""The store's tables, and how a database is brought up to date. Any change needs a revision in migrations/."""

from pathlib import Path

import sqlalchemy as sa

from drp._errors import UsageError
from drp._records import digest

REVISION = "0003"

_Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_LONGEST_KEY = 600  # characters; an entry of a PostgreSQL index has room for 2,700 bytes


def storable(text: str) -> str:
    """Return the text with "?" for a lone surrogate, which no database takes, or a NUL, which PostgreSQL does not."""
    return text.encode(errors="replace").decode().replace("\0", "?")


class _LongText(sa.TypeDecorator[str]):
    impl, cache_ok = sa.Text, True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and storable(value)


class _Key(sa.TypeDecorator[str]):
    """Text that is looked up and never read, so that a digest can stand for what does not fit."""

    impl, cache_ok = sa.Text, True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if not value:
            return value
        is_too_long = dialect.name != "sqlite" and len(value) > _LONGEST_KEY
        return digest(value) if is_too_long or value != storable(value) else value


metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.String, primary_key=True),
    sa.Column("created", sa.String, nullable=False),
    sa.Column("question", _LongText, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("verdict", sa.String),
    sa.Column("path", _LongText),
)
state = sa.Table(
    "state",
    metadata,
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("name", sa.String, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)
steps = sa.Table(
    "steps",
    metadata,
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("output", sa.JSON, nullable=False),
)
events = sa.Table(
    "events",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("run_id", sa.String, sa.ForeignKey("runs.id"), nullable=False, index=True),
    sa.Column("event", sa.JSON, nullable=False),
)
# Where each stored document was read from.
copies = sa.Table(
    "copies",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("location", _Key, nullable=False),
    sa.Column("digest", sa.String, nullable=False),
    sa.Column("source", sa.JSON, nullable=False),
    sa.UniqueConstraint("location", "digest"),
)
# What outside services and sites answered, for other runs to use until it is too old.
cache = sa.Table(
    "cache",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("stored", sa.Float, nullable=False),  # Unix time
    sa.Column("value", sa.JSON, nullable=False),
)
# What processes agree on: a batch's budget, the next turn of an outside service, whether a worker is there.
shared_state = sa.Table(
    "board",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)
# Shared by all runs: a source that two of them read is stored once.
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("digest", sa.String, primary_key=True),
    sa.Column("document", sa.LargeBinary, nullable=False),
)


def is_current(connection: sa.Connection, name: str, way_out: str) -> bool:
    """Return whether the tables are up to date. Raises UsageError for a database that must be left alone."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    revision: str = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or "0000"
    if not (revision.isdecimal() and len(revision) == len(REVISION)):
        raise UsageError(f"The run store {name} holds another program's tables. Leave them, and {way_out}.")
    if revision > REVISION:
        raise UsageError(f"The run store {name} was written by a newer drp. Upgrade drp, or {way_out}.")
    return revision == REVISION


def migrate(connection: sa.Connection, to: str = "head") -> None:
    """Upgrade the tables in the connection's transaction, and commit it. The caller keeps other processes out."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, to)
    connection.commit()
