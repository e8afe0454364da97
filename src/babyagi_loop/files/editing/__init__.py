"""Changes a file that exists, and keeps every part of it that the change is not about."""
