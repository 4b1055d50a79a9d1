"""Refuses a query parameter that a route does not take. Ignoring a filter would widen a result."""

from fastapi import Request
from fastapi.dependencies.models import Dependant

from livegrain_workers.api.errors import Refusal


async def refuse_unknown_parameters(request: Request) -> None:
    if not request.scope["query_string"]:
        return
    known = _query_names(request.scope["route"].dependant)
    for name in request.query_params:
        if name not in known:
            takes = f"this call takes {', '.join(sorted(known)) or 'none'}"
            raise Refusal(422, "bad_request", f"query.{name}: no such parameter; {takes}")
        if len(request.query_params.getlist(name)) > 1:
            raise Refusal(422, "bad_request", f"query.{name}: give it only once")


def _query_names(dependant: Dependant) -> set[str]:
    own = {field.alias for field in dependant.query_params}
    return own.union(*map(_query_names, dependant.dependencies))
