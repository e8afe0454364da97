"""The database: runs, recipes, schedules and who is alive."""
