"""Files on their way into a run, and those that it changed."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from .. import previews, uploads
from ..shapes import File, Preview, Upload, gives, sends
from ..site import Here, KnownRun, found

router = APIRouter(tags=["files"])

ChangedPath = Annotated[str, Query(description="As the run's list of files gives it.")]
_BYTES = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


@router.post("/uploads", openapi_extra=_BYTES, **gives(Upload, 201))
async def upload_file(site: Here, name: str, request: Request) -> Any:
    """The body is the file's content."""
    return {"upload": await uploads.store(site.agent.settings.state, name, request.stream())}


@router.get("/runs/{run}/files", **gives(list[File]))
def list_files(site: Here, result: KnownRun) -> Any:
    """What the run changed, whether that is held back, applied or undone."""
    return [asdict(output) for output in site.agent.files(result.run)]


@router.get("/runs/{run}/preview", **gives(Preview))
def preview_file(site: Here, result: KnownRun, path: ChangedPath) -> Any:
    """The start of a changed file's diff, and of its tables."""
    with found():
        return previews.preview(site.agent.files(result.run), path, site.helper)


@router.get("/runs/{run}/download", **sends("*/*"))
def download_file(site: Here, result: KnownRun, path: ChangedPath) -> Response:
    """A changed file as the run left it."""
    with found():
        return previews.download(site.agent.files(result.run), path)
