"""The tools that programs can call on the host."""
