"""Adding, moving and deleting a keep-out box by its corners. No tool offers this to a model."""

import numpy as np

from fomo_ros.calibration.zone import store_zone
from fomo_ros.model.zones import Zone
from fomo_ros.store.zones import delete_box
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.base import Outcome, Result
from fomo_ros.vocabulary.verbs import ZoneRequest


def change_zone(context: Context, request: ZoneRequest) -> Result:
    """The guard heeds the change from its next path on."""
    if request.delete:
        deleted = delete_box(context.folder, request.name)
        text = f"Deleted the zone {deleted.name!r}, which was {deleted.extent}."
    else:
        zone = Zone(request.name, *np.sort([request.low, request.high], axis=0))
        text = store_zone(context.folder, zone, context.chain, context.calibration.load_if_valid())
    context.log.write(f"zone {request.name}", {"ok": True, "text": text})
    return Result(Outcome.of(text))
