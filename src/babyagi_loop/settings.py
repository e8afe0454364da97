"""Settings: from arguments, then the environment, then the home's `.env`."""

import os
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import AliasChoices, Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import UsageError

PACKAGE = Path(__file__).resolve().parent
SHIPPED = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent.parent
"""The folder with the shipped `agents/`, `prompts/` and `memories/starter/`: package data, or the checkout."""


def _default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "babyagi-local"


class Settings(BaseSettings):
    """`.env.example` describes each field."""

    model_config = SettingsConfigDict(env_prefix="BABYAGI_", env_ignore_empty=True, extra="ignore", frozen=True)

    home: Path
    cache: Path = Field(default_factory=_default_cache)
    workspace: Path | None = None
    objective: str | None = Field(None, validation_alias=AliasChoices("BABYAGI_OBJECTIVE", "OBJECTIVE"))
    first_task: str | None = None

    model: str | None = None
    context: int = Field(3072, ge=512)
    threads: PositiveInt | None = None

    sandbox: Literal["auto", "docker", "bubblewrap"] = "auto"
    sandbox_base_image: str = "python:3.12-slim"
    program_seconds: PositiveFloat = 120
    program_memory_mb: PositiveInt = 4096
    program_processes: PositiveInt = 128
    program_disk_mb: PositiveInt = 2048
    program_output_bytes: PositiveInt = 1_000_000

    max_tasks: PositiveInt = 12
    timeout: PositiveFloat = 1800
    token_budget: PositiveInt = 100_000

    check: str | None = None
    strict: bool = False
    fresh: bool = False
    no_memory: bool = False
    dry_run: bool = False
    yes: bool = False

    @field_validator("home", "cache", "workspace")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @property
    def state(self) -> Path:
        return self.home / "state"

    def of_run(self) -> dict[str, Any]:
        """What a run keeps, so that `resume` goes on as it began."""
        return self.model_dump(mode="json", exclude={"home", "cache", "objective", "threads", "yes"})


def load_settings(**given: Any) -> Settings:
    """A value of None is not given."""
    given = {name: value for name, value in given.items() if value is not None}
    if unknown := sorted(given.keys() - Settings.model_fields.keys()):
        raise UsageError(f"There is no setting named {unknown[0]}. .env.example lists them all.")
    default_home = os.environ.get("BABYAGI_CHECKOUT") or platformdirs.user_data_dir("babyagi-local")
    home = Path(given.pop("home", None) or os.environ.get("BABYAGI_HOME") or default_home).expanduser()
    try:
        return Settings(home=home, _env_file=home / ".env", **given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise UsageError(f"{name} (BABYAGI_{name.upper()}) cannot be {problem['input']!r}. {problem['msg']}.") from None
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"Cannot read {home / '.env'}: {error}. Save it as UTF-8 text that you may read.") from None
