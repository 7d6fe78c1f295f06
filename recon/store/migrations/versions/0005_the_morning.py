"""What the site needs to show a batch without verifying it or reading its invoices."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("batch", sa.Column("failures", sa.JSON(), nullable=True))
    op.add_column("batch", sa.Column("files_left", sa.Integer(), nullable=True))
    op.create_index("outcomes", "invoice", ["batch_id", "status", "currency", "total", "disputed_amount"])
