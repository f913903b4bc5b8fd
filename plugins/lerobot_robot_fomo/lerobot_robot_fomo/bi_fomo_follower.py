"""Two guarded arms, in the place of LeRobot's bi_so_follower."""

from dataclasses import dataclass

from lerobot.robots import Robot, RobotConfig
from lerobot.robots.bi_so_follower import BiSOFollowerConfig
from lerobot.utils.bimanual import BimanualMixin
from lerobot.utils.decorators import check_if_already_connected, check_if_not_connected

from fomo_ros.lerobot.pair import Pair
from fomo_ros.settings import side_namespace
from lerobot_robot_fomo.fomo_follower import FomoFollower, FomoFollowerConfig, GuardConfig


@RobotConfig.register_subclass("bi_fomo_follower")
@dataclass
class BiFomoFollowerConfig(GuardConfig, BiSOFollowerConfig):
    """Every flag of the stock pair. The arms are in the namespaces left and right."""


class BiFomoFollower(BimanualMixin, Robot):
    """A stop or a fault of either arm holds both."""

    config_class = BiFomoFollowerConfig
    name = "bi_so_follower"  # the stock pair's, so that its data sets go on

    def __init__(self, config: BiFomoFollowerConfig) -> None:
        super().__init__(config)
        self.config = config
        own = config.left_arm_config.cameras | config.right_arm_config.cameras
        if twice := sorted(config.cameras.keys() & own):
            raise ValueError(f"{', '.join(twice)}: a camera of the pair has an arm's camera's name")
        self.left_arm = _arm(config, "left", config.cameras)  # which reads the pair's cameras too
        self.right_arm = _arm(config, "right", {})
        self.cameras = self.left_arm.cameras | self.right_arm.cameras

    def __del__(self) -> None:
        """The base class would disconnect, and so fold, when a program has crashed."""

    @property
    def action_features(self) -> dict[str, type]:
        return self._of_both(self.left_arm.action_features, self.right_arm.action_features)

    @property
    def observation_features(self) -> dict[str, type | tuple]:
        both = self.left_arm.observation_features, self.right_arm.observation_features
        return self.action_features | self._of_both(*both)

    @check_if_already_connected
    def connect(self, calibrate: bool = True) -> None:
        self.left_arm.connect(calibrate)
        self.right_arm.connect(calibrate)
        self._pair = Pair(self.left_arm.follower, self.right_arm.follower)

    @check_if_not_connected
    def get_observation(self) -> dict:
        return self._of_both(self.left_arm.get_observation(), self.right_arm.get_observation())

    @check_if_not_connected
    def send_action(self, action: dict) -> dict:
        return self._pair.send(action)

    def _of_both(self, left: dict, right: dict) -> dict:
        shared = self.config.cameras
        return {key if key in shared else f"left_{key}": each for key, each in left.items()} | {
            f"right_{key}": each for key, each in right.items()
        }


def _arm(config: BiFomoFollowerConfig, side: str, more_cameras: dict) -> FomoFollower:
    own = vars(getattr(config, f"{side}_arm_config"))
    arm = FomoFollowerConfig(
        **own | {"cameras": own["cameras"] | more_cameras},
        id=f"{config.id}_{side}" if config.id else None,
        calibration_dir=config.calibration_dir,
        i_know=config.i_know,
        profile=config.profile,
        namespace=side_namespace(side, config.namespace),
    )
    return FomoFollower(arm, side)
