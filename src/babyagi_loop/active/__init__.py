"""The run that this process is working on: its request, its budgets and its progress."""
