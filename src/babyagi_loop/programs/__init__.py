"""A model's program: finding it in a reply, reading it, and running it in the sandbox."""
