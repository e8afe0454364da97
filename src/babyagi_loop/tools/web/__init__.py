"""The host side of the web tools: search, Wikipedia, pages, feeds and files."""

from .client import Web

__all__ = ["Web"]
