"""Brings a database's tables up to date."""

from pathlib import Path

import sqlalchemy as sa

from drp._errors import UsageError
from drp._store.tables import REVISION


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
