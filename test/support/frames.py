"""A listener that puts /tf and /tf_static together the way tf2 does."""

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation

TF = "tf2_msgs/msg/TFMessage"


class Frames:
    def __init__(self, client):
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.fixed = client.subscribe("/tf_static", TF, latched)
        self.moving = client.subscribe("/tf", TF, QoSProfile(depth=100))

    @property
    def newest(self):
        """The last transform of each child frame."""
        messages = [*self.fixed, *self.moving]
        return {each.child_frame_id: each for message in messages for each in message.transforms}

    def pose(self, frame, root):
        """The 4×4 pose of a frame in `root`, or None while the two are not connected."""
        newest, pose = self.newest, np.eye(4)
        while frame != root:
            if frame not in newest:
                return None
            place, turn = newest[frame].transform.translation, newest[frame].transform.rotation
            step = np.eye(4)
            step[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            step[:3, 3] = place.x, place.y, place.z
            frame, pose = newest[frame].header.frame_id, step @ pose
        return pose
