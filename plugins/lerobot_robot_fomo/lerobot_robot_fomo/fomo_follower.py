"""LeRobot's Robot interface and cameras, around fomo_ros.lerobot."""

from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import dataclass

from lerobot.cameras import make_cameras_from_configs
from lerobot.robots import Robot, RobotConfig
from lerobot.robots.so_follower.config_so_follower import SOFollowerConfig
from lerobot.utils.decorators import check_if_already_connected, check_if_not_connected

from fomo_ros.lerobot.actions import KEYS
from fomo_ros.lerobot.admission import Options, find_arm
from fomo_ros.lerobot.follower import Follower
from fomo_ros.lerobot.terminal import end_refusals_in_one_line
from lerobot_robot_fomo.fomo_camera import FomoCamera


@dataclass(kw_only=True)
class GuardConfig:
    """The flags that the stock follower lacks."""

    # A person has seen that the arm has room, so nobody is asked.
    i_know: bool = False
    # so101, so100, or a profile's file. Empty: FOMO_ROBOT, what `fomo setup` was told, or so101.
    profile: str = ""
    # Which of several guarded arms. Empty: FOMO_NAMESPACE.
    namespace: str = ""


@RobotConfig.register_subclass("fomo_follower")
@dataclass
class FomoFollowerConfig(GuardConfig, RobotConfig, SOFollowerConfig):
    """Every flag of the stock follower, so that a command needs no other change."""

    # The servo adapter. Empty: that of the running host, or the only one plugged in.
    port: str = ""


class FomoFollower(Robot):
    """An SO-101 whose every action passes the guard."""

    config_class = FomoFollowerConfig
    name = "so_follower"  # the stock arm's: it finds its calibrations, and continues its data sets

    def __init__(self, config: FomoFollowerConfig, side: str = "") -> None:
        super().__init__(config)
        self.config, self._side = config, side
        self.cameras = make_cameras_from_configs(config.cameras)
        self.follower: Follower | None = None
        self._opened = ExitStack()
        self._pictures = {}  # by key: the shape, and how to read one
        for name, camera in self.cameras.items():
            size = camera.height, camera.width
            if getattr(camera, "use_rgb", True):
                self._pictures[name] = (*size, 3), camera.read_latest
            if getattr(camera, "use_depth", False):
                self._pictures[f"{name}_depth"] = (*size, 1), camera.read_latest_depth

    def __del__(self) -> None:
        """The base class would disconnect, and so fold, when a program has crashed."""

    @property
    def action_features(self) -> dict[str, type]:
        return dict.fromkeys(KEYS, float)

    @property
    def observation_features(self) -> dict[str, type | tuple]:
        return self.action_features | {key: shape for key, (shape, _) in self._pictures.items()}

    @property
    def is_connected(self) -> bool:
        return self.follower is not None

    @property
    def is_calibrated(self) -> bool:
        return self.follower is not None and self.follower.admission.calibrated

    @check_if_already_connected
    def connect(self, calibrate: bool = True) -> None:
        end_refusals_in_one_line()
        config = self.config
        options = Options(
            self.calibration_fpath,
            config.port,
            config.use_degrees,
            config.max_relative_target,
            config.disable_torque_on_disconnect,
            config.i_know,
            self._side,
            _named_dataset(),
        )
        arm = find_arm(config.profile, config.namespace, config.port)
        follower = Follower(arm, options)
        with ExitStack() as opened:
            for camera in self.cameras.values():
                if isinstance(camera, FomoCamera):
                    camera.arm = arm
                camera.connect()
                opened.callback(camera.disconnect)
            if calibrate:
                follower.start()
            opened.callback(follower.close)
            self.follower, self._opened = follower, opened.pop_all()

    @check_if_not_connected
    def calibrate(self) -> None:
        self.follower.admission.calibrate()

    def configure(self) -> None:
        """The driver alone writes to the servos."""

    @check_if_not_connected
    def get_observation(self) -> dict:
        pictures = {key: read() for key, (_, read) in self._pictures.items()}
        return self.follower.observation() | pictures

    @check_if_not_connected
    def send_action(self, action: dict) -> dict:
        return self.follower.send(action)

    @check_if_not_connected
    def disconnect(self) -> None:
        self.follower = None
        self._opened.close()


def _named_dataset() -> str:
    """LeRobot tells a robot nothing of the data set, but the command line names it."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--dataset.repo_id", dest="name", default="")
    return parser.parse_known_args()[0].name
