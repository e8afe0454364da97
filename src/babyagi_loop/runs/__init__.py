"""A run's life: who owns it, how it starts and ends, and what is put together to work on it."""
