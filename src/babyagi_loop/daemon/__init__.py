"""The long-running processes: the daemon and the workers."""
