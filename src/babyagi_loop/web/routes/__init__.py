"""The JSON API. Each route calls the Python API, and its docstring is its description."""
