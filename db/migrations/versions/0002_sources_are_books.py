"""Sources have editions, and decisions say what they replace. `db.repair` fills in what is derived."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("results", sa.Column("paths", sa.JSON()))
    op.drop_index("ix_glyphs_verdict_status_waiting_uses", "glyphs")
    op.add_column("glyphs", sa.Column("state", sa.Text(), nullable=False, server_default="unread"))
    op.add_column("glyphs", sa.Column("decided_by", sa.Text(), nullable=False, server_default=""))
    for name in ("contested", "rejected"):
        op.add_column(
            "glyphs", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column(
        "files", sa.Column("present", sa.Boolean(), nullable=False, server_default=sa.true())
    )
    op.add_column("sources", sa.Column("digest", sa.Text(), nullable=False, server_default=""))
    op.add_column(
        "sources", sa.Column("removed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("decisions", sa.Column("follows", sa.Text(), nullable=False, server_default=""))
    op.add_column("occurrences", sa.Column("doubted_at", sa.Integer()))
    for name in ("glyphs", "occurrences"):
        with op.batch_alter_table(name) as table:
            table.drop_column("decision_id")
            table.drop_column("seconded_by")
    op.create_index(
        "ix_glyphs_verdict_status_state_waiting_uses",
        "glyphs",
        ["verdict", "status", "state", "waiting", "uses"],
    )
    op.create_index("ix_glyphs_contested", "glyphs", ["contested"])
    with op.batch_alter_table("sources") as table:
        table.drop_constraint("uq_sources_location", "unique")
        table.drop_constraint("uq_sources_name", "unique")
    with op.batch_alter_table("decisions") as table:
        table.add_column(sa.Column("file_id", sa.Integer()))
        table.create_foreign_key("fk_decisions_file_id", "files", ["file_id"], ["id"])
        table.create_index("ix_decisions_file_id", ["file_id"])
    for name, columns in {"editions": ("digest", "location"), "aliases": ("name",)}.items():
        op.create_table(
            name,
            sa.Column("source_id", sa.Integer(), nullable=False),
            *(sa.Column(column, sa.Text(), nullable=False) for column in columns),
            sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=f"fk_{name}_source_id"),
            sa.PrimaryKeyConstraint("source_id", *columns, name=f"pk_{name}"),
        )
    op.create_table(
        "rejections",
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("editor", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("is_first", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name="fk_rejections_glyph_id"),
        sa.PrimaryKeyConstraint("glyph_id", "editor", "answer", name="pk_rejections"),
    )
    _link_decisions()


def _link_decisions() -> None:
    """In schema 0001, each decision replaced the one before it for the same glyph or occurrence."""
    connection, links = op.get_bind(), []
    latest: dict[tuple[int, int | None], str] = {}
    query = "SELECT id, action, glyph_id, occurrence_id FROM decisions WHERE undoes IS NULL"
    for row in connection.execute(sa.text(f"{query} ORDER BY id")).all():
        scope = row.glyph_id, row.occurrence_id
        if latest.get(scope, row.action) != row.action:
            links.append({"id": row.id, "follows": latest[scope]})
        latest[scope] = row.action
    if links:
        connection.execute(sa.text("UPDATE decisions SET follows = :follows WHERE id = :id"), links)
