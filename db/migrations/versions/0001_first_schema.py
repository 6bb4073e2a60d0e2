"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "glyphs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("candidates", sa.Text(), nullable=False),
        sa.Column("components", sa.Text(), nullable=False),
        sa.Column("structure", sa.Text(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("decision_id", sa.Integer(), nullable=True),
        sa.Column("seconded_by", sa.Text(), nullable=False),
        sa.Column("unseconded_editor", sa.Text(), nullable=True),
        sa.Column("decided_terms", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("disputed", sa.Boolean(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("held_by", sa.Text(), nullable=True),
        sa.Column("held_until", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_glyphs")),
        sa.UniqueConstraint("sha256", name=op.f("uq_glyphs_sha256")),
    )
    op.create_index(op.f("ix_glyphs_held_by"), "glyphs", ["held_by"], unique=False)
    op.create_index(
        op.f("ix_glyphs_verdict_status_waiting_uses"),
        "glyphs",
        ["verdict", "status", "waiting", "uses"],
        unique=False,
    )
    op.create_index(
        op.f("ix_glyphs_waiting_confidence_id"),
        "glyphs",
        ["waiting", "confidence", "id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_glyphs_waiting_uses_id"), "glyphs", ["waiting", "uses", "id"], unique=False
    )
    op.create_table(
        "models",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("calibration", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("version", name=op.f("pk_models")),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_settings")),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sources")),
        sa.UniqueConstraint("location", name=op.f("uq_sources_location")),
        sa.UniqueConstraint("name", name=op.f("uq_sources_name")),
    )
    op.create_table(
        "claims",
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("char", sa.Text(), nullable=False),
        sa.Column("ids", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_claims_glyph_id")),
        sa.PrimaryKeyConstraint("glyph_id", name=op.f("pk_claims")),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_files_glyph_id")),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("fk_files_source_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_files")),
        sa.UniqueConstraint("source_id", "path", name=op.f("uq_files_source_id_path")),
    )
    op.create_index(op.f("ix_files_glyph_id"), "files", ["glyph_id"], unique=False)
    op.create_table(
        "images",
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_images_glyph_id")),
        sa.PrimaryKeyConstraint("glyph_id", name=op.f("pk_images")),
    )
    op.create_table(
        "results",
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("reading", sa.JSON(), nullable=False),
        sa.Column("reason", sa.JSON(), nullable=False),
        sa.Column("suggestions", sa.JSON(), nullable=False),
        sa.Column("plain_ids", sa.Text(), nullable=False),
        sa.Column("agree_at", sa.Double(), nullable=False),
        sa.Column("weights", sa.Text(), nullable=False),
        sa.Column("dictionary", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_results_glyph_id")),
        sa.ForeignKeyConstraint(["weights"], ["models.version"], name=op.f("fk_results_weights")),
        sa.PrimaryKeyConstraint("glyph_id", name=op.f("pk_results")),
    )
    op.create_table(
        "occurrences",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("headword", sa.Text(), nullable=False),
        sa.Column("context", sa.Text(), nullable=False),
        sa.Column("alt", sa.Text(), nullable=False),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("decision_id", sa.Integer(), nullable=True),
        sa.Column("seconded_by", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], name=op.f("fk_occurrences_file_id")),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_occurrences_glyph_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_occurrences")),
        sa.UniqueConstraint(
            "file_id", "glyph_id", "place", name=op.f("uq_occurrences_file_id_glyph_id_place")
        ),
    )
    op.create_index(op.f("ix_occurrences_glyph_id"), "occurrences", ["glyph_id"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("glyph_id", sa.Integer(), nullable=False),
        sa.Column("occurrence_id", sa.Integer(), nullable=True),
        sa.Column("undoes", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("char", sa.Text(), nullable=False),
        sa.Column("ids", sa.Text(), nullable=False),
        sa.Column("ids_full", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("editor", sa.Text(), nullable=False),
        sa.Column("decided_at", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["glyph_id"], ["glyphs.id"], name=op.f("fk_decisions_glyph_id")),
        sa.ForeignKeyConstraint(
            ["occurrence_id"], ["occurrences.id"], name=op.f("fk_decisions_occurrence_id")
        ),
        sa.ForeignKeyConstraint(["undoes"], ["decisions.id"], name=op.f("fk_decisions_undoes")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
    )
    op.create_index(op.f("ix_decisions_action"), "decisions", ["action"], unique=False)
    op.create_index(
        op.f("ix_decisions_editor_origin_id"), "decisions", ["editor", "origin", "id"], unique=False
    )
    op.create_index(op.f("ix_decisions_glyph_id"), "decisions", ["glyph_id"], unique=False)
    op.create_index(
        op.f("ix_decisions_occurrence_id"), "decisions", ["occurrence_id"], unique=False
    )
    op.create_index(op.f("ix_decisions_undoes"), "decisions", ["undoes"], unique=False)
