"""The workspace transaction: attempts work on private views, and a journal applies the accepted one."""

from babyagi_loop.workspace.journal import Journal
from babyagi_loop.workspace.review import Change
from babyagi_loop.workspace.root import Workspace
from babyagi_loop.workspace.transaction import recover
from babyagi_loop.workspace.view import Stage, View

__all__ = ["Change", "Journal", "Stage", "View", "Workspace", "recover"]
