"""The tables as the newest migration leaves them."""

import sqlalchemy as sa

REVISION = "0001"

metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.String, nullable=False, unique=True),
    sa.Column("objective", sa.Text, nullable=False),
    sa.Column("mode", sa.String, nullable=False),
    sa.Column("script", sa.Text),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("workspace", sa.Text, nullable=False),
    sa.Column("status", sa.String, nullable=False, index=True),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("replayed", sa.Boolean, nullable=False),
    sa.Column("layer", sa.String),
    sa.Column("changed_files", sa.JSON, nullable=False),
    sa.Column("applied", sa.Boolean, nullable=False),
    sa.Column("usage", sa.JSON, nullable=False),
    sa.Column("owner", sa.String),
    sa.Column("epoch", sa.Integer, nullable=False),
    sa.Column("started", sa.Float, nullable=False),
    sa.Column("today", sa.Date, nullable=False),
    sa.Column("replay_key", sa.String, nullable=False),
    sa.Column("memory", sa.String, nullable=False),
    sa.Column("chat", sa.String, index=True),
    sa.Column("schedule", sa.String, index=True),
    sa.Column("state", sa.JSON),
    sa.Column("request", sa.String),
    sa.Column("replies", sa.JSON, nullable=False),
    sa.Column("writing", sa.JSON, nullable=False),
)

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("run", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("status", sa.String, nullable=False),
    sa.Column("proposed", sa.Boolean, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("changed_files", sa.JSON, nullable=False),
    sa.Column("sources", sa.JSON, nullable=False),
    sa.Column("program", sa.JSON),
    sa.Column("checked", sa.Boolean, nullable=False),
    sa.Column("reviewed", sa.Boolean, nullable=False),
)

# Every attempt is an event of kind "Attempted", with its program, output and fate.
events = sa.Table(
    "events",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("run", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("time", sa.Float, nullable=False),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("data", sa.JSON, nullable=False),
    sa.Index("ix_events_kind", "kind", "number"),
    sqlite_autoincrement=True,
)

recipes = sa.Table(
    "recipes",
    metadata,
    sa.Column("key", sa.String, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("run", sa.String, nullable=False),
    sa.Column("steps", sa.JSON, nullable=False),
    sa.Column("retired", sa.Boolean, nullable=False),
)

# What the user tells a run from outside: approvals, and edits to its queue.
orders = sa.Table(
    "orders",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("run", sa.String, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("data", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# What programs were asked to remember. A note outlives its run.
notes = sa.Table(
    "notes",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("memory", sa.String, nullable=False),
    sa.Column("run", sa.String, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)
