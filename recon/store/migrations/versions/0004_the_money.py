"""Answers to disputes, credits and payments."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "export",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("invoices", sa.Integer(), nullable=False),
        sa.Column("totals", sa.JSON(), nullable=False),
        sa.Column("cost_columns", sa.JSON(), nullable=False),
        sa.Column("filed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "credit",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("carrier_id", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("tracking", sa.String(), nullable=True),
        sa.Column("bol", sa.String(), nullable=True),
        sa.Column("reference", sa.String(), nullable=True),
        sa.Column("original_key", sa.String(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("matched", sa.BigInteger(), nullable=False),
        sa.Column("ambiguous", sa.Boolean(), nullable=False),
        sa.Column("ruling", sa.String(), nullable=True),
        sa.CheckConstraint("matched BETWEEN 0 AND amount", name="counted_once"),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "ambiguous_credits",
        "credit",
        ["id"],
        unique=False,
        sqlite_where=sa.text("ambiguous"),
        postgresql_where=sa.text("ambiguous"),
    )
    op.create_index(op.f("ix_credit_bol"), "credit", ["bol"], unique=False)
    op.create_index(op.f("ix_credit_invoice_pk"), "credit", ["invoice_pk"], unique=False)
    op.create_index(op.f("ix_credit_original_key"), "credit", ["original_key"], unique=False)
    op.create_index(op.f("ix_credit_tracking"), "credit", ["tracking"], unique=False)
    op.create_table(
        "payment",
        sa.Column("export", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("invoice_pk", sa.Integer(), nullable=False),
        sa.Column("shipment", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("costs", sa.JSON(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("carrier", sa.String(), nullable=False),
        sa.Column("carrier_name", sa.String(), nullable=False),
        sa.Column("vendor", sa.String(), nullable=True),
        sa.Column("invoice_number", sa.String(), nullable=False),
        sa.Column("invoice_date", sa.Date(), nullable=True),
        sa.Column("due_date", sa.Date(), nullable=True),
        sa.Column("note", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["export"],
            ["export.number"],
        ),
        sa.ForeignKeyConstraint(
            ["invoice_pk"],
            ["invoice.id"],
        ),
        sa.PrimaryKeyConstraint("export", "position"),
    )
    op.create_index(op.f("ix_payment_invoice_pk"), "payment", ["invoice_pk"], unique=False)
    op.create_table(
        "credit_match",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("credit_id", sa.Integer(), nullable=False),
        sa.Column("dispute_id", sa.Integer(), nullable=False),
        sa.Column("shipment", sa.String(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("amount > 0", name="matches_something"),
        sa.ForeignKeyConstraint(
            ["credit_id"],
            ["credit.id"],
        ),
        sa.ForeignKeyConstraint(
            ["dispute_id"],
            ["dispute.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_credit_match_credit_id"), "credit_match", ["credit_id"], unique=False)
    op.create_index(op.f("ix_credit_match_dispute_id"), "credit_match", ["dispute_id"], unique=False)
    op.add_column("dispute", sa.Column("handed_over_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column("dispute", sa.Column("polled_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column("dispute", sa.Column("answer", sa.String(), nullable=True))
    op.add_column("dispute", sa.Column("agreed", sa.BigInteger(), nullable=True))
    op.add_column("dispute", sa.Column("pay_again", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("dispute", sa.Column("corrected", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("dispute", sa.Column("recorded", sa.BigInteger(), nullable=False, server_default="0"))
