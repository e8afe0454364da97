from tests.evidence.inspecting import bubblewrap, inspector  # noqa: F401
