"""The Python interface: `Agent`, and its memory and schedules."""
