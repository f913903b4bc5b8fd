"""`Refusal` and its `Code`, under the name that programs import them by."""

from fomo_ros.vocabulary.errors import Code, Refusal

__all__ = ["Code", "Refusal"]
