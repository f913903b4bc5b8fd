"""Measuring the webcam's place by marks, and turning its pixels into points."""

import numpy as np
import pytest

from fomo_ros.calibration.webcam import fit_webcam
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.sim.servos.robot import seed_calibration
from fomo_ros.store.photos import View
from fomo_ros.store.robot import Robot
from fomo_ros.verbs.calibrate import calibrate
from fomo_ros.verbs.camera_place import point_of_pixel
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest
from support.robots import model

SIZE = (640, 480)
PLACES = [(0.18, -0.14, 0.02), (0.33, 0.12, 0.15), (0.17, 0.13, 0.03), (0.34, -0.1, 0.02)]
PLACES += [(0.22, -0.1, 0.2), (0.33, 0.1, 0.02), (0.25, 0.0, 0.1), (0.2, 0.12, 0.18)]
THING = np.array([0.27, -0.05, -0.0024])


def looking(eye, roll=0.0):
    """The optical frame of a webcam that looks at the work area."""
    ahead = np.array([0.24, 0, 0.05]) - eye
    ahead /= np.linalg.norm(ahead)
    right = np.cross(ahead, [0, 0, 1])
    right /= np.linalg.norm(right)
    right = right * np.cos(roll) + np.cross(ahead, right) * np.sin(roll)
    return np.vstack([np.column_stack([right, np.cross(ahead, right), ahead, eye]), [0, 0, 0, 1]])


def pixel_of(point, lens, field_of_view=75):
    seen = camera_matrix(*SIZE, field_of_view) @ (np.linalg.inv(lens) @ [*point, 1])[:3]
    return seen[:2] / seen[2]


class Desk:
    """An SO-101 whose webcam is not where its profile guesses."""

    def __init__(self, folder, simulated=False, robot="so101"):
        self.model = model(robot)
        seed_calibration(folder, self.model.profile)
        self.context = Context(Robot(self.model.profile, folder, simulated), backend=None)
        self.lens, self.file = looking(np.array([0.6, 0.3, 0.45])), folder / "webcam.json"

    def photograph(self, joints=(), size=SIZE):
        matrix = camera_matrix(*size, 65).ravel().tolist()
        self.context.photos.save(b"jpeg", View(size, matrix, list(joints), ""))

    def mark(self, place, off=0.0):
        _, chain, calibration, units = self.model
        solver = Solver(chain, units, (calibration.low, calibration.high))
        self.photograph(next(solver.solutions(Goal(np.array(place)), calibration.home))[0])
        return self.ask(pixel=(pixel_of(place, self.lens).round() + off).tolist())

    def ask(self, **request):
        return calibrate(self.context, CalibrateRequest("camera", **request))

    def point(self, of=THING, **height):
        return point_of_pixel(self.context, pixel_of(of, self.lens), **height)


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def measured(desk):
    for place in PLACES:
        desk.mark(place)
    return desk


@pytest.mark.parametrize("seed", range(12))
def test_a_webcam_is_found_wherever_it_stands(seed):
    random = np.random.default_rng(seed)
    around, up = random.uniform(0, 2 * np.pi), random.uniform(0.4, 1.5)
    way = np.array([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)])
    lens = looking([0.24, 0, 0] + way * random.uniform(0.55, 0.9), random.uniform(-3, 3))
    field = random.uniform(50, 90)
    points = np.array(PLACES) * [1, 1, seed % 3 > 0]  # for some, all on the table
    pixels = np.array([pixel_of(point, lens, field) for point in points]).round()
    fit = fit_webcam(points, pixels, SIZE, focal=500, table=0)
    assert fit.usable and fit.scatter < 0.5
    found = fit.webcam.point_at(pixel_of(THING, lens, field), THING[2])
    assert found == pytest.approx(THING, abs=0.002)


def test_a_real_arm_takes_no_pixel_until_its_webcam_is_measured(desk):
    for count, place in enumerate(PLACES[:5], start=1):
        result = desk.mark(place)
        assert (result.camera_marks, result.camera_measured) == (count, False)
    with pytest.raises(Refusal, match="has not been measured"):
        desk.point()
    result = desk.mark(PLACES[5])
    assert result.camera_measured and result.camera_error_px < 1
    assert "6 marks fit to 0." in result.outcome.text and "stands at [0.59" in result.outcome.text
    assert desk.point() == pytest.approx(THING, abs=0.002)
    raised = THING + np.array([0, 0, 0.05])
    assert desk.point(raised, height=raised[2]) == pytest.approx(raised, abs=0.002)


def test_a_simulated_one_uses_the_profiles_mount(tmp_path):
    desk = Desk(tmp_path, simulated=True)
    desk.photograph()
    pixel = pixel_of(THING, desk.model.chain.pose(np.zeros(6), OPTICAL_FRAME), 65)
    assert point_of_pixel(desk.context, pixel) == pytest.approx(THING)
    for bad, reason in (([320, 0], "does not show the table"), ([700, 20], "outside the photo")):
        with pytest.raises(Refusal, match=reason):
            point_of_pixel(desk.context, bad)


def test_marks_that_are_too_alike_measure_nothing(desk):
    for step in range(7):
        result = desk.mark((0.2 + 0.02 * step, 0, 0.1))
    assert not result.camera_measured and "too rough" in result.outcome.text


def test_a_mark_that_contradicts_the_others_is_refused(measured):
    before = measured.file.read_bytes()
    with pytest.raises(Refusal, match="disagree") as refused:
        measured.mark((0.3, 0, 0.05), off=25)
    assert refused.value.code is Code.BAD_CALIBRATION and measured.file.read_bytes() == before


def test_an_early_slip_is_dropped_once_it_shows(desk):
    texts = [desk.mark(place, 60 * (place == PLACES[2])).outcome.text for place in PLACES[:7]]
    assert "was wrong, and is dropped" in texts[5] and "is measured" in texts[6]
    assert desk.point() == pytest.approx(THING, abs=0.003)


def test_marks_can_be_redone_taken_back_and_forgotten(measured):
    assert measured.mark(PLACES[0], off=1).camera_marks == 8
    assert measured.ask(forget="last").camera_marks == 7
    measured.file.write_text(measured.file.read_text()[:99])
    with pytest.raises(Refusal, match=r"webcam\.json is damaged"):
        measured.point()
    assert measured.ask(forget="all").camera_marks == 0
    assert len(measured.file.with_name("webcam.json.bak").read_text()) == 99


@pytest.mark.parametrize(
    ("photo", "pixel", "reason"),
    [
        ({}, [300, 200], "the arm was moving"),
        ({"joints": [180] * 6}, [300, 500], "outside the photo"),
        ({"joints": [180] * 6, "size": (1280, 720)}, [300, 200], "marked at 640 × 480"),
    ],
)
def test_a_bad_mark_changes_nothing(measured, photo, pixel, reason):
    before = measured.file.read_bytes()
    measured.photograph(**photo)
    with pytest.raises(Refusal, match=reason):
        measured.ask(pixel=pixel)
    assert measured.file.read_bytes() == before


def test_marks_are_void_once_the_servos_count_from_elsewhere(desk):
    file = desk.context.calibration
    file.save(file.load().with_offsets([0] * 6), "typed", ())
    desk.mark(PLACES[0])
    file.save(file.load().with_offsets([90] * 6), "typed", ())
    with pytest.raises(Refusal, match=r"other zeros.*--forget all"):
        desk.mark(PLACES[1])


def test_a_head_is_not_marked(tmp_path):
    with pytest.raises(Refusal, match="on its head"):
        Desk(tmp_path, robot="fomo").ask(pixel=[1, 1])
