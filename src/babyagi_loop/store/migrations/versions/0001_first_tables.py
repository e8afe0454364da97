"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("objective", sa.Text, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("script", sa.Text),
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("workspace", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("replayed", sa.Boolean, nullable=False),
        sa.Column("layer", sa.Text),
        sa.Column("changed_files", sa.Text, nullable=False),
        sa.Column("applied", sa.Boolean, nullable=False),
        sa.Column("usage", sa.Text, nullable=False),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("today", sa.Date, nullable=False),
        sa.Column("replay_key", sa.Text, nullable=False),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("chat", sa.Text, index=True),
        sa.Column("schedule", sa.Text),
        sa.Column("state", sa.Text),
        sa.Column("request", sa.Text),
        sa.Column("replies", sa.Text, nullable=False),
        sa.Column("writing", sa.Text, nullable=False),
        sa.Column("detached", sa.Boolean, nullable=False),
        sa.Column("slow", sa.Boolean, nullable=False),
        sa.Column("resumes", sa.Integer),
        sa.Column("applying", sa.Boolean, nullable=False),
        sa.Column("news", sa.Boolean, nullable=False, index=True),
        sa.Index("ix_runs_schedule", "schedule", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tasks",
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("proposed", sa.Boolean, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("changed_files", sa.Text, nullable=False),
        sa.Column("sources", sa.Text, nullable=False),
        sa.Column("program", sa.Text),
        sa.Column("checked", sa.Boolean, nullable=False),
        sa.Column("reviewed", sa.Boolean, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("task", sa.Integer),
        sa.Column("data", sa.Text, nullable=False),
        sa.Index("ix_events_kind", "kind", "number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "recipes",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("steps", sa.Text, nullable=False),
        sa.Column("retired", sa.Boolean, nullable=False),
    )
    op.create_table(
        "orders",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notes",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("run", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "schedules",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("expression", sa.Text, nullable=False),
        sa.Column("zone", sa.Text, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("due", sa.Double, index=True),
        sa.Column("paused", sa.Text, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
    )
    op.create_table(
        "notices",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("level", sa.Text, nullable=False),
        sa.Column("delivered", sa.Text, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("due", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workers",
        sa.Column("process", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("seen", sa.Double, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Column("runs", sa.Text, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("workspace", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("run", sa.Text),
        sa.Column("process", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "one_shots",
        sa.Column("number", SERIAL, primary_key=True),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("text", sa.Text),
        sa.Index("ix_one_shots_name", "memory", "name", unique=True),
        sqlite_autoincrement=True,
    )
