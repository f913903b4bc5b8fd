"""The routes to what the recorder keeps: incidents, and the servos' health."""

from fastapi import APIRouter, Request, Response

from fomo_ros.cockpit.parts import cockpit_of
from fomo_ros.cockpit.replies import as_result, reply
from fomo_ros.tools.definition import success
from fomo_ros.vocabulary import records

_HEALTH_SAMPLES = 120

router = APIRouter()


@router.get("/api/incidents")
async def incidents(request: Request) -> Response:
    return reply((await cockpit_of(request).ask(records.IncidentsRequest())).incidents)


@router.get("/api/incidents/{name}")
async def incident(request: Request, name: str) -> Response:
    found = await cockpit_of(request).ask(records.IncidentRequest(name))
    return reply({part: getattr(found, part) for part in ("incident", "series", "events", "photo")})


@router.post("/api/incidents")
async def save_incident(request: Request) -> Response:
    cockpit = cockpit_of(request)
    cockpit.access.check_command(request)
    saved = await cockpit.ask(records.SaveIncidentRequest())
    return as_result(success("The last 30 s are kept as an incident.", name=saved.incident.name))


@router.get("/api/servos/health")
async def servo_health(request: Request) -> Response:
    found = await cockpit_of(request).ask(records.HealthRequest(_HEALTH_SAMPLES))
    return reply({"servos": found.servos, "recent": found.recent, "problem": found.problem})
