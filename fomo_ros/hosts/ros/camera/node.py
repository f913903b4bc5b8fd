"""fomo_camera: holds the camera's one connection, and publishes its frames and senses."""

from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from fomo_msgs.msg import Senses
from fomo_msgs.srv import Capture
from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, Range
from std_msgs.msg import Header

from fomo_ros.camera import senses
from fomo_ros.camera.cameras import Shot
from fomo_ros.hosts.camera import camera_service
from fomo_ros.hosts.ros.camera.messages import CameraMessages
from fomo_ros.hosts.ros.messages import LATCHED, outcome
from fomo_ros.hosts.ros.parameters import declare, declare_robot
from fomo_ros.hosts.ros.runtime import NodeProgram, awaitable, quiet_publisher, run, steady_timer
from fomo_ros.store.urdf import frame_prefix
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_CAPTURES = 32  # that wait at once
_LAST_WORDS = 1.2  # seconds for open requests to be answered at shutdown


class CameraNode(NodeProgram):
    """Cameras are read on their own threads, which also publish; the executor never waits."""

    def __init__(self) -> None:
        super().__init__("fomo_camera")
        cv2.setNumThreads(1)
        robot = declare_robot(self.node)
        profile, self._simulated = robot.profile, robot.simulated
        self._messages = messages = CameraMessages(profile, frame_prefix(self.node.get_namespace()))
        self._image_topics = (
            (quiet_publisher(self.node, CameraInfo, "camera/camera_info", 1), messages.info),
            (
                quiet_publisher(self.node, CompressedImage, "camera/image_raw/compressed", 1),
                messages.compressed,
            ),
            (quiet_publisher(self.node, Image, "camera/image_raw", 1), messages.image),
        )
        self._senses = quiet_publisher(self.node, Senses, "head/senses", LATCHED)
        self._range = quiet_publisher(self.node, Range, "head/range", 5)
        self._imu = quiet_publisher(self.node, Imu, "head/imu", 5)
        self._diagnostics = quiet_publisher(self.node, DiagnosticArray, "/diagnostics", 1)
        self._problem = ""
        self._open_captures = 0
        self._workers = ThreadPoolExecutor(MAX_CAPTURES, "capture")
        parameters = declare(self.node, "camera")
        self._camera = camera_service(robot, parameters, self._publish_shot, self._publish_reading)
        self._cameras = self._camera.cameras
        self._camera.sense()
        self.node.create_service(
            Capture, "camera/capture", self._capture, callback_group=ReentrantCallbackGroup()
        )
        steady_timer(self.node, senses.PERIOD, self._keep_house)
        steady_timer(self.node, 1.0, self._report)

    def close(self) -> None:
        """Let go of the cameras, and answer whoever waits for a frame."""
        self._camera.close()
        # It stays on once it has answered: news of its leaving could overtake the last reply.
        deadline = monotonic() + _LAST_WORDS * bool(self._open_captures)
        while monotonic() < deadline:
            self.node.executor.spin_once(0.05)

    async def _capture(
        self, request: Capture.Request, response: Capture.Response
    ) -> Capture.Response:
        if self._open_captures >= MAX_CAPTURES:
            busy = Refusal(Code.BUSY, f"{MAX_CAPTURES} photos are waiting. Try again later.")
            return Capture.Response(outcome=outcome(busy, self._simulated))
        self._open_captures += 1
        work = self._workers.submit(self._take, request.source, request.quality, monotonic())
        response = await awaitable(self.node, work)
        self._open_captures -= 1
        return response

    def _take(self, source: str, quality: int, after: float) -> Capture.Response:
        try:
            shot = self._cameras.capture(source, quality, after)
        except Refusal as refusal:
            return Capture.Response(outcome=outcome(refusal, self._simulated))
        picture = self._camera.picture(shot).labelled(self._simulated)
        return Capture.Response(
            outcome=outcome(picture.outcome.text, picture.outcome.simulated),
            source=shot.source,
            on_head=shot.on_head,
            image=self._messages.compressed(shot),
            info=self._messages.info(shot),
        )

    def _publish_shot(self, shot: Shot) -> None:
        for publisher, message_of in self._image_topics:
            if publisher.get_subscription_count():
                publisher.publish(message_of(shot))

    def _publish_reading(self, reading: senses.Reading) -> None:
        self._publish_senses()
        if not self._camera.mounted:  # their frames would say that they were measured on the head
            return
        messages, now = self._messages, self.node.get_clock().now().to_msg()
        for publisher, message_of in ((self._range, messages.range), (self._imu, messages.imu)):
            if publisher.get_subscription_count():
                publisher.publish(message_of(reading, now))

    def _publish_senses(self) -> None:
        now = self.node.get_clock().now().to_msg()
        self._senses.publish(self._messages.senses(self._camera.senses(), now))

    def _keep_house(self) -> None:
        self._cameras.watched(any(each.get_subscription_count() for each, _ in self._image_topics))
        if monotonic() - self._camera.reading.time > 2 * senses.PERIOD:
            self._publish_senses()

    def _report(self) -> None:
        streamed, problem = self._cameras.streamed, self._cameras.problem
        message = f"No frames from {streamed}: {problem}" if problem else f"Stream: {streamed}"
        if problem and not self._problem:
            self.node.get_logger().warning(f"{message}. Still trying.")
        elif self._problem and not problem:
            self.node.get_logger().info(f"Frames are coming from {streamed}.")
        self._problem = problem
        if not self._diagnostics.get_subscription_count():
            return
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problem else DiagnosticStatus.OK,
            name=f"{self.node.get_fully_qualified_name().lstrip('/')}: stream",
            message=message,
            hardware_id="simulated" if self._simulated else streamed,
        )
        header = Header(stamp=self.node.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))


def main() -> None:
    """Run the node."""
    run(CameraNode)


if __name__ == "__main__":
    main()
