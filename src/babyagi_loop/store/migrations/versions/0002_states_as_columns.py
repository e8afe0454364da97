"""Columns for the facts that revision 0001 kept only in the sentence of a reason, and for a run's effects."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("grounds", sa.Text, nullable=False, server_default=""))
    op.add_column("runs", sa.Column("interrupted", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("earned", sa.Text, nullable=False, server_default="unconfirmed"))
    op.add_column("runs", sa.Column("effects", sa.Text, nullable=False, server_default="[]"))
    op.add_column("tasks", sa.Column("repeat", sa.Boolean, nullable=False, server_default=sa.false()))

    runs = sa.table("runs", *map(sa.column, ("id", "reason", "grounds", "interrupted")))
    tasks = sa.table("tasks", *map(sa.column, ("reason", "repeat")))
    op.execute(runs.update().where(runs.c.reason == "it was interrupted").values(interrupted=True))
    op.execute(tasks.update().where(tasks.c.reason == "a repeat").values(repeat=True))
    with_commands = sa.select(runs.c.id, runs.c.reason).where(runs.c.reason.contains("`app"))
    for run, reason in op.get_bind().execute(with_commands).all():
        asking = re.match(r"`approve \S+` allows ", reason)
        grounds = reason[asking.end() :] if asking else reason.partition("; nothing is applied until ")[0]
        op.execute(runs.update().where(runs.c.id == run).values(grounds=grounds))
