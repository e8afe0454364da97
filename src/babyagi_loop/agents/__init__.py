"""The three agents of the loop, and their prompts."""
