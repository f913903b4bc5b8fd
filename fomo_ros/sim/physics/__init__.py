"""The physics simulator: the simulated servos turn a MuJoCo model of the arm, among cubes."""

from importlib.util import find_spec

from fomo_ros.vocabulary.errors import Code, Refusal


def require_mujoco() -> None:
    """Refuse, and say what to install, where the extra is missing."""
    if find_spec("mujoco") is None:
        raise Refusal(
            Code.NOT_FOUND,
            "The physics simulator needs MuJoCo. Install the extra `physics`: in the project's "
            "folder, pip install '.[physics]'.",
        )
