"""Opens the store's database and brings its schema up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from drp._errors import UsageError
from drp._runs.tables import REVISION


def open_database(path: Path) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})
    sa.event.listen(engine, "connect", _configure)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if _revision(engine) != REVISION:
            with FileLock(path.with_suffix(".lock")):
                _migrate(engine, path)
    except OSError as error:
        raise UsageError(
            f"drp cannot write to {path.parent}: {error.strerror}. Set DRP_HOME to a folder that it can."
        ) from error
    except sa.exc.DatabaseError as error:
        raise UsageError(
            f"The run store {path} cannot be opened: {error.orig}. Move it aside, or set DRP_HOME to another folder."
        ) from error
    return engine


def _configure(connection: Any, _: Any) -> None:
    # With the write-ahead log, this survives a killed process; only a power cut can lose the last steps.
    connection.execute("PRAGMA synchronous = NORMAL")


def _revision(engine: sa.Engine) -> str | None:
    with engine.connect() as connection:
        if not sa.inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(sa.text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _migrate(engine: sa.Engine, path: Path) -> None:
    from alembic import command
    from alembic.config import Config

    if (_revision(engine) or "") > REVISION:
        raise UsageError(
            f"The run store {path} was written by a newer drp. Upgrade drp, or set DRP_HOME to another folder."
        )
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN")  # the driver would otherwise commit each CREATE on its own
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        connection.commit()
