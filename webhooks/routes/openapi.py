"""The API's description, made from the very types that it returns."""

from typing import Annotated, Any

import msgspec
from fastapi import FastAPI

from bot.groups.model import Night
from bot.lookup.hits import Hit
from bot.lookup.show import Known
from bot.triage.model import Triage


class Problem(msgspec.Struct):
    detail: str


class ReportLine(msgspec.Struct):
    """One line of a batch. It needs a title or a body. Other keys are ignored."""

    id: str | int | None = None
    repo: Annotated[str, msgspec.Meta(examples=["llvm/llvm-project"])] | None = None
    title: str | None = None
    body: str | None = None
    created_at: Annotated[str, msgspec.Meta(examples=["2026-01-31T12:00:00Z"])] | None = msgspec.field(
        default=None, name="createdAt"
    )


_TYPES = (Problem, ReportLine, Triage, Night, list[Hit], Known)
_SCHEMAS, _COMPONENTS = msgspec.json.schema_components(_TYPES, ref_template="#/components/schemas/{name}")


def json_of(kind: Any, description: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": _SCHEMAS[_TYPES.index(kind)]}}}


PROBLEM = json_of(Problem, "A sentence that names the cause")


def describe(app: FastAPI) -> None:
    """FastAPI knows only pydantic's models, so ours are added to what it generates."""
    generate = app.openapi

    def with_components() -> dict[str, Any]:
        description = generate()
        description["components"].setdefault("schemas", {}).update(_COMPONENTS)
        return description

    app.openapi = with_components  # type: ignore[method-assign]
