import pytest
import sqlalchemy as sa

from drp import UsageError
from drp._store import postgres as backend


def test_a_pooler_in_transaction_mode_is_refused(postgres, monkeypatch):
    def pooled(given):
        """Two clients on one server process, which is what such a pooler makes of them."""
        return sa.create_engine("postgresql+psycopg://", connect_args=given, poolclass=sa.StaticPool)

    backend.Postgres(postgres).close()
    monkeypatch.setattr(backend, "_engine", pooled)
    with pytest.raises(UsageError, match="transaction mode"):
        backend.Postgres(postgres)
