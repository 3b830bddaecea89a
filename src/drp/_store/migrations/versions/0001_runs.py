"""Runs, their state, steps and events, and the sources that they read."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _run_id(*, primary_key: bool) -> sa.Column[str]:
    return sa.Column("run_id", sa.String, sa.ForeignKey("runs.id"), primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("created", sa.String, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("verdict", sa.String),
        sa.Column("path", sa.Text),
    )
    op.create_table(
        "state",
        _run_id(primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("value", sa.JSON, nullable=False),
    )
    op.create_table(
        "steps",
        _run_id(primary_key=True),
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("output", sa.JSON, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True),
        _run_id(primary_key=False),
        sa.Column("event", sa.JSON, nullable=False),
    )
    op.create_index("ix_events_run_id", "events", ["run_id"])
    op.create_table(
        "copies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("location", sa.Text, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("source", sa.JSON, nullable=False),
        sa.UniqueConstraint("location", "digest"),
    )
    op.create_table(
        "documents",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("document", sa.LargeBinary, nullable=False),
    )
