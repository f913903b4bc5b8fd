"""Two USB cameras, as sysfs shows them, through replugs."""

import shutil

import pytest

from fomo_ros.camera.devices import Devices
from fomo_ros.hosts.ros.camera.messages import CameraMessages
from fomo_ros.model.kinematics import OPTICAL_FRAME, WRIST_OPTICAL_FRAME
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.cameras import CamerasFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal

LOGITECH, MODULE = "046d:0825:A1B2", "0c45:6366:"


class Machine:
    def __init__(self, folder):
        self.sys, self.file = folder / "sys", CamerasFile(folder)

    def plug(self, *cameras):
        """(identity, socket) for each, in the order in which Linux numbers them."""
        shutil.rmtree(self.sys, ignore_errors=True)
        for number, (identity, socket) in enumerate(cameras):
            (interface := self.sys / "usb" / socket / f"{socket}:1.0").mkdir(parents=True)
            names = ("idVendor", "idProduct", "serial")
            for name, word in zip(names, identity.split(":"), strict=True):
                if word:
                    (interface.parent / name).write_text(f"{word}\n")
            for index in (0, 1):  # its pictures, and its metadata
                (node := self.sys / f"video{2 * number + index}").mkdir()
                (node / "index").write_text(f"{index}\n")
                (node / "device").symlink_to(interface)

    def find(self, source, wrist="2", local="0"):
        return Devices({"wrist": wrist, "local": local}, self.file, self.sys).find(source)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("webcam", [LOGITECH, MODULE], ids=["different", "twins"])
def test_each_camera_is_followed_when_their_numbers_change_places(machine, webcam):
    machine.plug((webcam, "1-1"), (MODULE, "1-2"))
    assert machine.find("local") == "/dev/video0"
    machine.plug((MODULE, "1-2"), (webcam, "1-1"))
    assert (machine.find("wrist"), machine.find("local")) == ("/dev/video0", "/dev/video2")


def test_one_that_is_unplugged_is_not_replaced_by_the_other(machine):
    machine.plug((LOGITECH, "1-1"), (MODULE, "1-2"))
    machine.find("wrist")
    machine.plug((MODULE, "1-3"))
    with pytest.raises(Refusal, match=r"was 0 is not plugged in.*cameras.json"):
        machine.find("local")
    assert machine.find("wrist") == "/dev/video0"


def test_a_twin_in_another_socket_is_refused(machine):
    machine.plug((MODULE, "1-1"), (MODULE, "1-2"))
    machine.find("wrist")
    machine.plug((MODULE, "1-1"), (MODULE, "1-3"))
    with pytest.raises(Refusal, match="USB socket 1-2"):
        machine.find("wrist")


def test_new_settings_are_believed(machine):
    machine.plug((LOGITECH, "1-1"), (MODULE, "1-2"))
    machine.find("wrist")
    assert machine.find("wrist", wrist="0", local="/dev/video2") == "/dev/video0"


def test_the_webcams_default_does_not_take_a_lone_wrist_camera(machine):
    machine.plug((MODULE, "1-2"))
    with pytest.raises(Refusal, match="the camera of the source wrist"):
        machine.find("local", wrist="0")
    assert machine.find("local", wrist="0", local="rtsp://desk/1") == "rtsp://desk/1"


def test_a_photo_names_its_camera_and_has_its_lens(tmp_path, rig):
    profile = load_profile("so101+wrist_camera")
    with SimNicla(profile, folded_servos(profile), tmp_path / "nicla") as board:
        both = {"has_head": False, "has_wrist_camera": True, "wrist_camera": f"{board.url}/wrist"}
        cameras = rig(**both, webcam=f"{board.url}/stream")
        fixed, riding = cameras.photo(), cameras.photo("wrist")
        assert rig(**both).photo().source == "wrist"
    assert (fixed.source, riding.source) == ("local", "wrist")
    assert fixed.frame.data != riding.frame.data
    infos = [CameraMessages(profile, "").info(shot) for shot in (fixed, riding)]
    assert [info.header.frame_id for info in infos] == [OPTICAL_FRAME, WRIST_OPTICAL_FRAME]
    assert infos[0].k[0] > infos[1].k[0] > 0
