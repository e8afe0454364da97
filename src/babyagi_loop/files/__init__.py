"""Reads, describes and writes the user's files.

The sandbox mounts this package too. So its modules import nothing else of the product, use relative imports, and
load a large library only in the function that needs it.
"""
