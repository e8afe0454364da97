"""The one place where real objects are put together. Each is made when first needed: a replay needs few."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from .agents.config import Configuration
from .agents.memory import MemoryAgent
from .agents.recipes import RecipeBook
from .errors import SetupError
from .memory.embedder import Embedder, OnnxEmbedder
from .memory.index import Index
from .memory.oneshots import Shelf
from .models.hardware import cores
from .models.protocol import Model
from .sandbox import Sandbox, open_sandbox
from .settings import SHIPPED, Settings
from .store.database import Database
from .store.recipes import Recipes
from .store.runs import Runs

Ask = Callable[[str], bool]
T = TypeVar("T")


class Parts:
    def __init__(self, settings: Settings, model: Model | None, notify: Callable[[str], None], ask: Ask | None) -> None:
        self.settings, self.notify, self.ask = settings, notify, ask
        self.config = Configuration(settings.home)
        self.shelf = Shelf(settings.home / "memories", SHIPPED / "memories" / "starter")
        self.given_model = model
        self._made: dict[str, tuple[object, Any]] = {}
        self._making = threading.RLock()

    @cached_property
    def database(self) -> Database:
        try:
            self.settings.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot make {self.settings.state}: {error.strerror}. Set BABYAGI_HOME.") from error
        return Database(self.settings.state / "state.db")

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.database)

    @cached_property
    def embedder(self) -> Embedder:
        return OnnxEmbedder(self.settings.cache, self.notify)

    @cached_property
    def index(self) -> Index:
        return Index(self.settings.state / "index", self.embedder, self.notify)

    @cached_property
    def memory(self) -> MemoryAgent:
        return MemoryAgent(self.config, self.shelf, self.index, self.embedder, self.runs, self.notify)

    @cached_property
    def book(self) -> RecipeBook:
        return RecipeBook(self.config, Recipes(self.database), self.shelf, self.memory)

    def sandbox(self, settings: Settings) -> Sandbox:
        kind, image = settings.sandbox, settings.sandbox_base_image
        return self._one(
            "sandbox",
            (kind, image),
            lambda: open_sandbox(kind, base_image=image, cache=settings.cache, notify=self.notify),
        )

    def weights(self, settings: Settings) -> Path:
        from .models.probe import check_build
        from .models.weights import resolve_weights

        def fetch() -> Path:
            check_build(settings.cache)
            offer = (lambda question: True) if settings.yes else self.ask
            return resolve_weights(settings.model, cache=settings.cache, notify=self.notify, offer=offer)

        return self._one("weights", settings.model, fetch)

    def model(self, settings: Settings) -> Model:
        if self.given_model:
            return self.given_model
        weights = self.weights(settings)
        from .models.local import LocalModel

        shape = (weights, settings.context, settings.threads or cores())
        return self._one("model", shape, lambda: LocalModel(*shape))

    def close(self) -> None:
        self._made.clear()
        if "index" in vars(self):
            self.index.close()
        if "database" in vars(self):
            self.database.close()

    def _one(self, name: str, recipe: object, make: Callable[[], T]) -> T:
        """Keep one object of each name, and make it again when its settings change."""
        with self._making:
            if name not in self._made or self._made[name][0] != recipe:
                self._made.pop(name, None)
                self._made[name] = recipe, make()
            made: T = self._made[name][1]
            return made
