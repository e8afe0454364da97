"""The workspace transaction: attempts work on private views, and a journal applies the accepted one."""

from .journal import Journal
from .retention import prune_undo
from .review import Change
from .root import Workspace
from .transaction import recover
from .view import Stage, View

__all__ = ["Change", "Journal", "Stage", "View", "Workspace", "prune_undo", "recover"]
