"""The one place where real objects are put together. Each is made when first needed: a replay needs few."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from .. import legacy
from ..active.run import ActiveRun
from ..agents.execution import ExecutionAgent
from ..agents.inner_tools import InnerTools
from ..agents.memory import MemoryAgent
from ..agents.propagation import PropagationAgent
from ..config import Configuration
from ..errors import SetupError
from ..memory.catalogue import Catalogue
from ..memory.embedder import Embedder, open_embedder
from ..memory.index import Index
from ..memory.recipes import RecipeBook
from ..memory.shared_shelf import SharedShelf
from ..memory.shelf import Shelf
from ..models import opening
from ..models.protocol import Model
from ..programs.runner import Review, Runner
from ..sandbox import Sandbox, open_sandbox
from ..sandbox.packages import Packages
from ..settings import SHIPPED, Settings, load_settings, read_env_file
from ..store.database import Database, Sqlite
from ..store.presence import Turns, Workers
from ..store.recipes import Recipes
from ..store.recollections import Recollections
from ..store.runs import Runs
from ..store.schedules import ScheduleTable
from ..system.extras import require
from ..tools import built_in
from ..tools.definition import Tool, tool
from ..tools.folder import load_tools
from ..tools.gate import Gate
from ..tools.secrets import Secrets
from ..tools.servers import McpServers
from ..tools.toolbox import Toolbox
from .ownership import Locks, TurnTaking

T = TypeVar("T")


class NeedsModel(BaseException):
    """This process only replays, and the run takes more."""


@dataclass(frozen=True)
class Given:
    """What the caller brings besides settings."""

    notify: Callable[[str], None]
    model: Model | None = None
    strong_model: Model | None = None
    tools: Sequence[Tool] = ()
    ask: Callable[[str], bool] | None = None
    review: Review | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those that were given as arguments."""
    replay_only: bool = False
    index: str = ""
    """A worker's name for an index of its own."""


@dataclass(frozen=True)
class Memory:
    """One memory: the home's own, or one that `memory_name` keeps apart."""

    shelf: Shelf
    index: Index
    catalogue: Catalogue
    agent: MemoryAgent
    book: RecipeBook


@dataclass(frozen=True)
class Crew:
    """What works on one run."""

    runner: Runner
    execution: ExecutionAgent
    propagation: PropagationAgent


class Parts:
    def __init__(self, settings: Settings, given: Given) -> None:
        self.settings, self.given, self.notify = settings, given, given.notify
        self.config = Configuration(settings.home)
        self._made: dict[str, tuple[object, Any]] = {}
        self._memories: dict[str, Memory] = {}
        self._making = threading.RLock()

    @cached_property
    def database(self) -> Database:
        try:
            self.settings.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot make {self.settings.state}: {error.strerror}. Set BABYAGI_HOME.") from error
        if not self.settings.database_url:
            return Sqlite(self.settings.state / "state.db")
        return self.open_postgres(self.settings.database_url)

    def open_postgres(self, address: str) -> Database:
        from ..store.postgres import Postgres

        require("postgres", self.settings.cache, self.notify)
        return Postgres(address, self.settings.worker_timeout)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.database)

    @cached_property
    def schedules(self) -> ScheduleTable:
        return ScheduleTable(self.database)

    @cached_property
    def workers(self) -> Workers:
        return Workers(self.database, self.settings.worker_timeout)

    @cached_property
    def ownership(self) -> Locks | TurnTaking:
        if not self.database.shared:
            return Locks(self.settings)
        return TurnTaking(self.settings, Turns(self.database, self.settings.worker_timeout), self.notify)

    def settings_for(self, objective: str, changes: Mapping[str, Any]) -> Settings:
        """For one run. A change of None is not given."""
        fixed = {"home": self.settings.home, "cache": self.settings.cache, "objective": objective}
        return load_settings(**{**self.given.settings, **{k: v for k, v in changes.items() if v is not None}, **fixed})

    def memory(self, settings: Settings) -> Memory:
        name = settings.memory_name
        with self._making:
            if name not in self._memories:
                database, places = self.database, (settings.memories, SHIPPED / "memories" / "starter")
                shelf = SharedShelf(*places, database, name) if database.shared else Shelf(*places)
                # An index counts on the serial numbers of one database.
                folder = settings.state / database.identity / self.given.index / (f"index-{name}" if name else "index")
                index = Index(folder, self._embedder, self.notify)
                catalogue = Catalogue(shelf, index, Recollections(database, name), self.notify)
                agent = MemoryAgent(self.config, shelf, catalogue, self._embedder)
                book = RecipeBook(self.config, Recipes(database), shelf, catalogue)
                self._memories[name] = Memory(shelf, index, catalogue, agent, book)
            if isinstance(shared := self._memories[name].shelf, SharedShelf):
                shared.pull()
            return self._memories[name]

    def sandbox(self, settings: Settings) -> Sandbox:
        kind, image = settings.sandbox, settings.sandbox_base_image
        return self._one(
            "sandbox",
            (kind, image),
            lambda: open_sandbox(kind, base_image=image, cache=settings.cache, notify=self.notify),
        )

    def crew(self, run: ActiveRun) -> Crew:
        settings, config = run.settings, self.config
        memory = self.memory(settings).agent

        def model(role: str) -> Callable[[], Model]:
            return lambda: self._model_for(run, role)

        def own_tools() -> list[Tool]:
            inner = InnerTools(run, config, model("execution"), memory, execution.subtask)
            methods: list[Callable[..., Any]] = [
                inner.ask_model,
                inner.remember,
                inner.recall,
                inner.subtask,
                inner.add_task,
            ]
            return [*built_in.tools(settings), *map(tool, methods)]

        toolbox = Toolbox(own_tools, self._users_tools, built_in.switched_off(settings))
        gate = Gate(run, self.given.ask, lambda value: self._secrets.hide(value))
        packages = Packages(settings.state / "packages")
        runner = Runner(run, self.sandbox(settings), toolbox, gate, packages, self.given.review)
        strong = model("strong") if settings.strong_model or self.given.strong_model else None
        execution = ExecutionAgent(run, config, model("execution"), strong, memory, runner)
        return Crew(runner, execution, PropagationAgent(run, config, model("propagation"), memory))

    def choice(self, settings: Settings, role: str = "execution") -> opening.Choice:
        """`role` is an agent's name, or "strong"."""
        name = settings.strong_model if role == "strong" else self.config.model(role) or settings.model
        # OpenAI's key goes to OpenAI alone.
        at_openai = (name or "").startswith("openai:") and not settings.base_url
        key = settings.api_key or (legacy.openai_key(read_env_file(settings.home)) if at_openai else None)
        mmproj = settings.mmproj if name == settings.model else None
        return opening.Choice(name, settings.context, settings.threads, settings.base_url, key, mmproj)

    def model_names(self, settings: Settings) -> list[str]:
        roles = ["execution", "propagation", *(["strong"] if settings.strong_model or self.given.strong_model else [])]
        names = (
            model.name
            if (model := self._given(role))
            else opening.describe(self.choice(settings, role), settings.cache)
            for role in roles
        )
        return list(dict.fromkeys(names))

    def close(self) -> None:
        self._made.clear()
        for memory in self._memories.values():
            memory.index.close()
        if servers := vars(self).pop("_servers", None):
            servers.close()
        if "database" in vars(self):
            self.database.close()

    @cached_property
    def _embedder(self) -> Embedder:
        return open_embedder(self.settings.embedding_model, self.settings.cache, self.notify)

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets(self.settings.home)

    @cached_property
    def _servers(self) -> McpServers:
        return McpServers(self.settings.home / "tools" / "mcp.json", self.notify)

    def _users_tools(self) -> list[Tool]:
        """A later one of the same name wins."""
        return [*self._servers.tools(), *load_tools(self.settings.home / "tools", self.notify), *self.given.tools]

    def _given(self, role: str) -> Model | None:
        return self.given.strong_model if role == "strong" else self.given.model

    def _model_for(self, run: ActiveRun, role: str) -> Model:
        if self.given.replay_only:
            raise NeedsModel
        if given := self._given(role):
            return given
        settings, choice = run.settings, self.choice(run.settings, role)

        def make() -> Model:
            with run.not_counting():
                opening.fetch(choice, settings.cache, self.notify, (lambda _: True) if settings.yes else self.given.ask)
            return opening.open_model(choice, settings.cache, self.notify)

        # Agents with the same model share it, and with it their common prompt prefix.
        slot = "execution" if choice == self.choice(settings) else role
        return self._one(slot, choice, make)

    def _one(self, name: str, recipe: object, make: Callable[[], T]) -> T:
        """Keep one object of each name, and make it again when its settings change."""
        with self._making:
            if name not in self._made or self._made[name][0] != recipe:
                self._made.pop(name, None)
                self._made[name] = recipe, make()
            made: T = self._made[name][1]
            return made
