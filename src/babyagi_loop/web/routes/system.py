"""The state of the machine, the workers and the daemon."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response

from ...settings import Settings
from ..shapes import Check, Worker, gives, sends
from ..site import Here

router = APIRouter(tags=["system"])


@router.get("/doctor", **gives(list[Check]))
def doctor(site: Here) -> Any:
    """The checks of the command `doctor`. They take some seconds."""
    return site.aside.call(_examine, site.agent.settings)


@router.get("/workers", **gives(list[Worker]))
def list_workers(site: Here) -> Any:
    return site.agent.workers()


@router.get("/metrics", **sends("text/plain"))
def metrics(site: Here) -> Response:
    """In Prometheus's text format."""
    return Response(site.metrics(), media_type="text/plain; version=0.0.4")


def _examine(settings: Settings) -> list[dict[str, Any]]:
    from ...doctor import examine

    return [asdict(check) for check in examine(settings)]
