"""What the host knows about a file without running a program: its shape, and a digest of its content."""

from .content import digest, is_blank
from .shape import Shape, compatible
from .survey import describe

__all__ = ["Shape", "compatible", "describe", "digest", "is_blank"]
