"""Standard forms, private-use code points, and glyphs of one shape."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("standard", sa.Text(), nullable=False, server_default=""))
    op.add_column("glyphs", sa.Column("shape", sa.Integer()))
    op.create_index("ix_glyphs_shape", "glyphs", ["shape"])
    op.create_table(
        "private_codes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("code", sa.Integer(), nullable=False),
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name="fk_private_codes_glyph_id"),
        sa.PrimaryKeyConstraint("id", name="pk_private_codes"),
        sa.UniqueConstraint("code", name="uq_private_codes_code"),
    )
    op.create_index("ix_private_codes_glyph_id", "private_codes", ["glyph_id"])
