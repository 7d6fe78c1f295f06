"""Batches, files, invoices, the ledger, disputes and decisions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "batch",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("closed_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("history", sa.Boolean(), nullable=False),
        sa.Column("unfinished", sa.Boolean(), nullable=False),
        sa.Column("halt", sa.String(), nullable=True),
        sa.Column("stop_reason", sa.String(), nullable=True),
        sa.Column("listing", sa.String(), nullable=True),
        sa.Column("folders", sa.JSON(), nullable=False),
        sa.Column("waiting", sa.JSON(), nullable=False),
        sa.Column("expected_loose", sa.JSON(), nullable=False),
        sa.Column("agent_stop", sa.String(), nullable=True),
        sa.Column("turns", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_microusd", sa.BigInteger(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "charge_name",
        sa.Column("carrier_id", sa.String(), nullable=False),
        sa.Column("wording", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("carrier_id", "wording"),
    )
    op.create_table(
        "claim",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("heartbeat", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_place", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "document",
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sha256"),
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("night", sa.Date(), nullable=True),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("deadline", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("stop_reason", sa.String(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("batch_ids", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_run_night"), "run", ["night"], unique=False)
    op.create_table(
        "inbox_file",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("loose", sa.Boolean(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("stamp", sa.String(), nullable=False),
        sa.Column("invoice_count", sa.Integer(), nullable=False),
        sa.Column("invoices_done", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["batch_id"],
            ["batch.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("batch_id", "name", "loose", "sha256", name="one_row_a_file"),
    )
    op.create_index(
        "loose_files",
        "inbox_file",
        ["name"],
        unique=False,
        sqlite_where=sa.text("loose"),
        postgresql_where=sa.text("loose"),
    )
    op.create_table(
        "invoice",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.String(), nullable=False),
        sa.Column("file_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("first_key", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("carrier_id", sa.String(), nullable=True),
        sa.Column("carrier_printed", sa.String(), nullable=True),
        sa.Column("number", sa.String(), nullable=True),
        sa.Column("number_key", sa.String(), nullable=True),
        sa.Column("original_key", sa.String(), nullable=True),
        sa.Column("contents_key", sa.String(), nullable=True),
        sa.Column("invoice_date", sa.Date(), nullable=True),
        sa.Column("due_date", sa.Date(), nullable=True),
        sa.Column("currency", sa.String(), nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=True),
        sa.Column("printed_total", sa.BigInteger(), nullable=True),
        sa.Column("proved", sa.Boolean(), nullable=False),
        sa.Column("read_by", sa.String(), nullable=False),
        sa.Column("layout", sa.String(), nullable=True),
        sa.Column("reading", sa.JSON(), nullable=False),
        sa.Column("links", sa.JSON(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=False),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column("disputed_amount", sa.BigInteger(), nullable=False),
        sa.Column("disputed_tax", sa.BigInteger(), nullable=False),
        sa.Column("evidence", sa.String(), nullable=False),
        sa.Column("claim_by", sa.Date(), nullable=True),
        sa.Column("place", sa.BigInteger(), nullable=True),
        sa.Column("settled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("replaced_by", sa.Integer(), nullable=True),
        sa.Column("resolution", sa.String(), nullable=True),
        sa.Column("question", sa.String(), nullable=True),
        sa.Column("answered", sa.String(), nullable=True),
        sa.Column("snoozed_until", sa.Date(), nullable=True),
        sa.CheckConstraint("(status = 'disputed') = (disputed_amount > 0)", name="disputed_has_an_amount"),
        sa.CheckConstraint("status = 'escalated' OR place IS NOT NULL", name="settled_has_a_place"),
        sa.ForeignKeyConstraint(
            ["batch_id"],
            ["batch.id"],
        ),
        sa.ForeignKeyConstraint(
            ["file_id"],
            ["inbox_file.id"],
        ),
        sa.ForeignKeyConstraint(
            ["replaced_by"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("file_id", "position", "part", name="one_outcome_an_invoice"),
        sa.UniqueConstraint("key"),
    )
    op.create_index(
        "corrections",
        "invoice",
        ["original_key"],
        unique=False,
        sqlite_where=sa.text("original_key IS NOT NULL"),
        postgresql_where=sa.text("original_key IS NOT NULL"),
    )
    op.create_index(
        "first_keys",
        "invoice",
        ["first_key"],
        unique=False,
        sqlite_where=sa.text("first_key IS NOT NULL"),
        postgresql_where=sa.text("first_key IS NOT NULL"),
    )
    op.create_index(op.f("ix_invoice_batch_id"), "invoice", ["batch_id"], unique=False)
    op.create_index(op.f("ix_invoice_contents_key"), "invoice", ["contents_key"], unique=False)
    op.create_index(op.f("ix_invoice_layout"), "invoice", ["layout"], unique=False)
    op.create_index(op.f("ix_invoice_number_key"), "invoice", ["number_key"], unique=False)
    op.create_index(
        "open_escalations",
        "invoice",
        ["reason"],
        unique=False,
        sqlite_where=sa.text("status = 'escalated' AND resolution IS NULL AND replaced_by IS NULL"),
        postgresql_where=sa.text("status = 'escalated' AND resolution IS NULL AND replaced_by IS NULL"),
    )
    op.create_index(
        "questions",
        "invoice",
        ["id"],
        unique=False,
        sqlite_where=sa.text("question IS NOT NULL"),
        postgresql_where=sa.text("question IS NOT NULL"),
    )
    op.create_index(
        "replacements",
        "invoice",
        ["replaced_by"],
        unique=False,
        sqlite_where=sa.text("replaced_by IS NOT NULL"),
        postgresql_where=sa.text("replaced_by IS NOT NULL"),
    )
    op.create_index(
        "settled_once",
        "invoice",
        ["carrier_id", "number_key", "part"],
        unique=True,
        sqlite_where=sa.text("place IS NOT NULL AND replaced_by IS NULL"),
        postgresql_where=sa.text("place IS NOT NULL AND replaced_by IS NULL"),
    )
    op.create_table(
        "billing",
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("tracking", sa.String(), nullable=True),
        sa.Column("bol", sa.String(), nullable=True),
        sa.Column("reference", sa.String(), nullable=True),
        sa.Column("kinds", sa.JSON(), nullable=False),
        sa.Column("amounts", sa.JSON(), nullable=False),
        sa.Column("billed", sa.BigInteger(), nullable=False),
        sa.Column("overcharge", sa.BigInteger(), nullable=False),
        sa.Column("conceded", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("invoice_pk", "position"),
    )
    op.create_index(op.f("ix_billing_bol"), "billing", ["bol"], unique=False)
    op.create_index(op.f("ix_billing_tracking"), "billing", ["tracking"], unique=False)
    op.create_table(
        "charge",
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("reference", sa.String(), nullable=True),
        sa.Column("reference_key", sa.String(), nullable=True),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(), nullable=True),
        sa.Column("reading", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("invoice_pk", "position"),
    )
    op.create_index(op.f("ix_charge_reference_key"), "charge", ["reference_key"], unique=False)
    op.create_table(
        "dispute",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("carrier_id", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("outgoing_key", sa.String(), nullable=True),
        sa.Column("channel", sa.String(), nullable=True),
        sa.Column("address", sa.String(), nullable=True),
        sa.Column("attempted", sa.Boolean(), nullable=False),
        sa.Column("sends", sa.Integer(), nullable=False),
        sa.Column("quiet_after", sa.DateTime(timezone=True), nullable=True),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("needs_person", sa.Boolean(), nullable=False),
        sa.Column("reference", sa.String(), nullable=True),
        sa.Column("submitted_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("answered_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("recovered", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("amount > 0", name="claims_something"),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_dispute_invoice_pk"), "dispute", ["invoice_pk"], unique=False)
    op.create_index(op.f("ix_dispute_state"), "dispute", ["state"], unique=False)
    op.create_index(
        "one_dispute_a_key",
        "dispute",
        ["key"],
        unique=True,
        sqlite_where=sa.text("state <> 'withdrawn' OR attempted"),
        postgresql_where=sa.text("state <> 'withdrawn' OR attempted"),
    )
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("dispute_id", sa.Integer(), nullable=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["dispute_id"],
            ["dispute.id"],
        ),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_decision_invoice_pk"), "decision", ["invoice_pk"], unique=False)
    op.execute("INSERT INTO claim (id, epoch, last_place) VALUES (1, 0, 0)")
    _keep_decisions_as_made()


def _keep_decisions_as_made() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER no_decision_{change} BEFORE {change} ON decision "
                "BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE EXCEPTION 'decisions are append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER no_decision_change BEFORE UPDATE OR DELETE ON decision EXECUTE FUNCTION refuse_change()"
        )
