"""Where a text's glyphs lie, and how it names them."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("glyphs", "pattern"):
        op.add_column("sources", sa.Column(name, sa.Text(), nullable=False, server_default=""))
