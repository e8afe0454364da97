"""What the tests of the loop tell a scripted model, and ask of what happened."""


def py(code):
    """A reply that holds a program."""
    return f"```python\n{code}\n```"
