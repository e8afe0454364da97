"""The code that runs inside a sandbox, where it is the package `runtime.sandbox.guest`.

It loads before every program, so it imports the standard library only, and as little of that as it can.
"""

WORKSPACE = "/workspace"
FONTS = "/sandbox/fonts"
PACKAGES = "/sandbox/packages"
MB = 1 << 20
MESSAGE_BYTES = 32 * MB
"""The most that a tool's arguments, or its result, may take as JSON."""
