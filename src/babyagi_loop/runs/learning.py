"""What a run with a result teaches."""

from ..settings import Settings
from ..store.runs import StoredRun
from .resources import MemoryStores
from .storage import Storage


class Learning:
    def __init__(self, settings: Settings, storage: Storage, memories: MemoryStores) -> None:
        self._settings, self._storage, self._memories = settings, storage, memories

    def learn(self, stored: StoredRun, vouched: bool = False) -> list[str]:
        """Keeps the run's programs, and returns the names of their one-shots. `vouched` is the user's own word."""
        result = stored.result
        # Edits to the queue from outside make a run that its objective no longer describes.
        if (result.replayed or self._storage.runs.orders(result.run, ["steered"])) and not vouched:
            return []
        book = self._memories.open(self._settings.model_copy(update={"memory_name": stored.memory})).book
        supersede = vouched or bool(stored.settings.get("fresh") or stored.settings.get("use"))
        return book.learn(stored.replay_key, result.run, result.tasks, supersede)
