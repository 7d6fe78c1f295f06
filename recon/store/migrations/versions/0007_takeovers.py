"""What a worker needs to finish a night whose runner died."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("run", sa.Column("orders", sa.JSON(), nullable=True))
    op.add_column("run", sa.Column("takeovers_left", sa.Integer(), nullable=False, server_default="0"))
