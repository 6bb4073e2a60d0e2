"""What each result says of its source's unencoded share, and the share that it was judged under."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("evidence", "share"):
        op.add_column("results", sa.Column(name, sa.Double()))
