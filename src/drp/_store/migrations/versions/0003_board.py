"""What processes agree on, and room on PostgreSQL for more than 2**31 events."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table("board", sa.Column("key", sa.String, primary_key=True), sa.Column("value", sa.JSON, nullable=False))
    if op.get_bind().dialect.name == "postgresql":  # SQLite's integers have 64 bits as they are
        for table in ("events", "copies"):
            op.alter_column(table, "id", type_=sa.BigInteger)
            op.execute(f"ALTER SEQUENCE {table}_id_seq AS bigint")
