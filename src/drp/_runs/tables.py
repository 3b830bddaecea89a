"""The store's tables as they are now. Any change needs a revision in migrations/."""

from sqlalchemy import (
    JSON,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0002"

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("created", String, nullable=False),
    Column("question", Text, nullable=False),
    Column("status", String, nullable=False),
    Column("verdict", String),
    Column("path", Text),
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
    Column("id", Integer, primary_key=True),
    Column("run_id", String, ForeignKey("runs.id"), nullable=False, index=True),
    Column("event", JSON, nullable=False),
)
# Where each stored document was read from.
copies = Table(
    "copies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("location", Text, nullable=False),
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
# Shared by all runs: a source that two of them read is stored once.
documents = Table(
    "documents",
    metadata,
    Column("digest", String, primary_key=True),
    Column("document", LargeBinary, nullable=False),
)
