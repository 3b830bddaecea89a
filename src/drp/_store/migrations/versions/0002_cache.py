"""The cache that runs share."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "cache",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("stored", sa.Float, nullable=False),
        sa.Column("value", sa.JSON, nullable=False),
    )
