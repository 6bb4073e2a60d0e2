"""What each result says of its source, and the setting that it was judged in."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("if_clean", "if_rough", "concurrence", "share"):
        op.add_column("results", sa.Column(name, sa.Double()))
    op.add_column("results", sa.Column("rough", sa.Boolean()))
