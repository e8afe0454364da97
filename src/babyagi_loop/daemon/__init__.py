"""The processes that stay: the daemon, and workers."""
