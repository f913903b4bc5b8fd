"""The Bus against simulated servos, on a virtual clock that also counts time spent waiting."""

import pytest

from fomo_ros.bus.link import Bus, Goal, LinkError, Settings, Telemetry
from fomo_ros.bus.packets import BYTE_TIME
from fomo_ros.bus.registers import Fault, Register
from fomo_ros.sim.servos.bus import MemoryWire, SimBus
from fomo_ros.sim.servos.servo import SimServo

IDS = (1, 2, 3, 4, 5, 6)


class Rig:
    def __init__(self, ids=IDS):
        self.now = 0.0
        self.sim = SimBus(SimServo(i, 45 * (k + 1)) for k, i in enumerate(ids))
        self.sim.byte_time = BYTE_TIME
        self.wire = MemoryWire(self.sim, lambda: self.now, self.wait)
        self.bus = Bus(self.wire, lambda: self.now)

    def wait(self, seconds):
        self.now += seconds

    def cycles(self, count):
        return [self.bus.read_telemetry(IDS) for _ in range(count)]


@pytest.fixture
def rig():
    return Rig()


def test_telemetry_is_one_sync_read_that_waits_for_nothing(rig):
    [found] = rig.cycles(1)
    assert found[4] == Telemetry(False, 0, True, 2048, 0, 0, 7.4, 30, 0, False, 0.0)
    assert [servo.position for servo in found.values()] == [512 * i for i in IDS]
    assert [read[1:] for read in rig.sim.reads] == [(IDS, 40, 31, True)]
    assert rig.now < 0.003
    assert rig.bus.errors == 0


def test_work_for_meanwhile_runs_once_after_the_request_and_costs_no_reply(rig):
    requests_before = []

    def slow_work():
        requests_before.append(len(rig.sim.reads))
        rig.wait(0.2)

    rig.bus.meanwhile = slow_work
    assert [tuple(found) for found in rig.cycles(2)] == [IDS, IDS]
    assert (requests_before, rig.bus.errors) == ([1], 0)


def test_telemetry_shows_motion_and_strain_with_their_signs(rig):
    rig.sim[2].jammed = True
    rig.bus.write_goals({1: Goal(0, 500, 50), 2: Goal(0, 500, 50)})
    rig.wait(0.5)
    [found] = rig.cycles(1)
    assert (found[1].torque, found[1].moving, found[1].speed) == (True, True, -500)
    assert (found[2].speed, found[2].load) == (0, -1000)
    assert found[2].current == pytest.approx(2.5, abs=0.1)


@pytest.mark.parametrize("ticks", [4368, -100])
def test_positions_beyond_one_turn_survive(rig, ticks):
    rig.sim[5].set(Register.PHASE, 28)
    rig.sim[5].move_by_hand(ticks * 360 / 4096)
    assert rig.cycles(1)[0][5].position == ticks
    assert rig.bus.read_settings(5).counts_turns


def test_status_bits_discard_nothing(rig):
    rig.sim.voltage = 12.0
    rig.sim[3].forced_status = Fault.OVERLOAD
    servo = rig.cycles(1)[0][3]
    assert (servo.position, servo.voltage, servo.status) == (1536, 12.0, 0x21)
    assert all(rig.bus.ping(i) and rig.bus.write(i, Register.TORQUE, 0) for i in IDS)
    assert tuple(rig.bus.survey(IDS).settings) == IDS


@pytest.mark.parametrize(
    ("silent", "cost"), [((2,), 0.004), ((6,), 0.025), (IDS, 0.046)], ids=["middle", "last", "all"]
)
def test_silent_servos_are_absent_cost_little_and_come_back(rig, silent, cost):
    for i in silent:
        rig.sim[i].silent = True
    assert all(found.keys() == set(IDS) - set(silent) for found in rig.cycles(300))
    assert rig.now / 300 < cost
    assert rig.bus.errors >= 300 * len(silent)
    for i in silent:
        rig.sim[i].silent = False
    assert tuple(rig.cycles(1)[0]) == IDS
    assert not rig.bus.single_read_ids


def test_a_noisy_line_gives_no_wrong_reading_and_keeps_sync_reads(rig):
    [truth] = rig.cycles(1)
    rig.sim.corrupt_rate = rig.sim.drop_rate = rig.sim.request_drop_rate = 0.04
    cycles = rig.cycles(2000)
    assert all(found.items() <= truth.items() for found in cycles)
    assert 0.85 < sum(map(len, cycles)) / 12000 < 0.92
    assert not rig.bus.single_read_ids


@pytest.mark.parametrize("late_by", [0.015, 0.03, 0.05, 0.1])
def test_a_reply_from_an_earlier_cycle_never_passes_as_fresh(rig, late_by):
    rig.sim.late_rate, rig.sim.late_by = 0.3, late_by
    fresh = 0
    for cycle in range(300):
        for servo in rig.sim.servos:
            servo.temperature = cycle % 60
        stamps = [servo.temperature for servo in rig.cycles(1)[0].values()]
        assert set(stamps) <= {cycle % 60}
        fresh += len(stamps)
        rig.wait(0.007)
    assert fresh > 1000


@pytest.mark.parametrize("echo", [False, True])
def test_replies_that_an_adapter_or_a_busy_host_holds_back_are_waited_for(rig, echo):
    rig.sim.echo = echo
    for servo_id in IDS:
        rig.sim.delay_next_reply(servo_id, 0.032 if servo_id < 4 else 0.048)
    assert tuple(rig.cycles(1)[0]) == IDS


def test_reads_return_to_their_least_size_on_a_clean_line(rig):
    rig.sim.delay_next_reply(1, 0.05)
    rig.cycles(250)
    assert [read.size for read in rig.sim.reads[:2] + rig.sim.reads[-1:]] == [31, 32, 31]


def test_a_late_answer_is_not_taken_for_another_register(rig):
    rig.sim.delay_next_reply(1, 0.042)
    assert rig.bus.read(1, Register.POSITION) is None
    rig.sim.delay_next_reply(1, 0.005)
    assert rig.bus.read(1, Register.MODEL) == 777


def test_a_late_ack_spoils_no_read(rig):
    rig.sim.delay_next_reply(1, 0.041)
    assert not rig.bus.write(1, Register.TORQUE, 0)
    assert tuple(rig.cycles(1)[0]) == IDS


def test_a_late_ack_does_not_confirm_the_next_write(rig):
    rig.sim.delay_next_reply(1, 0.045)
    assert not rig.bus.write(1, Register.TORQUE, 1)
    rig.sim.request_drop_rate = 1
    assert not rig.bus.write(1, Register.TORQUE, 0)
    rig.sim.request_drop_rate = 0
    assert rig.bus.write(1, Register.TORQUE, 0)


def test_an_echo_is_never_an_answer(rig):
    rig.sim.echo = True
    assert rig.bus.read(4, Register.POSITION) == 2048
    assert rig.bus.write(4, Register.TORQUE_LIMIT, 500)
    rig.bus.write_goals({4: Goal(2048, 100, 10)})
    assert tuple(rig.cycles(1)[0]) == IDS
    assert rig.bus.errors == 0
    rig.sim.voltage = 0
    assert rig.bus.read(4, Register.POSITION) is None
    assert not rig.bus.ping(4)
    assert not rig.bus.write(4, Register.TORQUE, 0)
    assert rig.cycles(1) == [{}]
    assert rig.bus.survey(IDS).notes == ()


def test_endless_noise_cannot_hold_a_read(rig):
    rig.wire.read = lambda timeout: b"\xff\x00" * 8
    assert Bus(rig.wire).read_telemetry(IDS) == {}


def test_a_servo_that_garbles_sync_reads_moves_to_single_reads(rig):
    rig.sim[2].silent = True
    rig.sim[3].garbles_sync_reads = True
    cycles = rig.cycles(10)
    assert rig.bus.single_read_ids == {3}
    assert all(found[3].position == 1536 for found in cycles[3:])
    assert [read.ids for read in rig.sim.reads[-2:]] == [(1, 2, 4, 5, 6), (3,)]


def test_goals_go_out_as_one_block_each(rig):
    rig.bus.write_goals({1: Goal(4095, 255, 254), 2: Goal(0, 1, 1)})
    first, second = rig.sim.writes
    assert first.time == second.time
    assert (first.id, first.goal, first.speed, first.acceleration) == (1, 4095, 255, 254)
    assert (second.address, len(second.data), second.torque) == (41, 7, None)


@pytest.mark.parametrize(
    "bad",
    [(0, 0, 1), (0, -1, 1), (0, 32768, 1), (0, 1, 0), (0, 1, 255), (-1, 1, 1), (4096, 1, 1)],
)
def test_one_bad_goal_sends_none(rig, bad):
    with pytest.raises(ValueError, match="outside"):
        rig.bus.write_goals({1: Goal(2048, 100, 10), 2: Goal(*bad)})
    assert not rig.sim.writes


def test_write_each_gives_every_servo_its_own_value(rig):
    rig.bus.write_each(Register.OFFSET, {1: -300, 2: 85})
    assert [rig.bus.read(i, Register.OFFSET) for i in (1, 2, 3)] == [-300, 85, 0]


def test_settings_with_the_clamp_off(rig):
    rig.sim[1].set(Register.MAX_LIMIT, 0)
    rig.sim[1].set(Register.OFFSET, -12)
    assert rig.bus.read_settings(1) == Settings("3.10", 777, 0, 4095, 8.0, 1000, -12, False, 0, 32)
    assert rig.bus.read_settings(9) is None


def test_survey_of_a_sound_arm_on_a_lossy_line_has_nothing_to_say(rig):
    rig.sim.drop_rate = 0.05
    for _ in range(20):
        survey = rig.bus.survey(IDS)
        assert (tuple(survey.settings), survey.notes) == (IDS, ())
    assert not rig.sim.writes


def test_survey_names_model_firmware_and_single_reads(rig):
    rig.sim[3].firmware, rig.sim[3].garbles_sync_reads = "3.9", True
    rig.sim[5].set(Register.MODEL, 2825)
    model, firmware, single = rig.bus.survey(IDS).notes
    assert "Servo 5 is model 2825" in model
    assert "3.9 on id 3" in firmware
    assert "id 3: using single reads" in single
    assert tuple(rig.cycles(1)[0]) == IDS


def test_survey_suspects_a_duplicate_id():
    rig = Rig(ids=(1, 1, 3, 4, 5, 6))
    survey = rig.bus.survey(IDS)
    assert tuple(survey.settings) == (3, 4, 5, 6)
    [note] = survey.notes
    assert "id 1 are garbled and nothing answers on id 2: likely a duplicate id" in note
    assert not rig.sim.writes


def test_survey_of_an_empty_bus_is_quick():
    rig = Rig(ids=())
    assert rig.bus.survey(IDS).settings == {}
    assert rig.now < 0.3


def limits_after_power_cycle(rig):
    rig.sim.power_cycle()
    return rig.sim[1].get(Register.MIN_LIMIT), rig.sim[1].get(Register.MAX_LIMIT)


def test_stored_limits_outlive_a_power_cycle(rig):
    assert rig.bus.store_limits(1, 1000, 3000)
    assert rig.sim[1].get(Register.LOCK) == 1
    assert limits_after_power_cycle(rig) == (1000, 3000)


def test_storing_limits_on_a_bad_line_never_claims_too_much(rig):
    rig.sim.request_drop_rate = 0.3
    outcomes = set()
    for low in range(100, 200):
        stored = rig.bus.store_limits(1, low, low + 1000)
        outcomes.add(stored)
        assert not stored or rig.sim[1].get(Register.LOCK) == 1
        kept = limits_after_power_cycle(rig)
        assert not stored or kept == (low, low + 1000)
        rig.wait(0.1)
    assert outcomes == {True, False}


def test_a_failed_store_still_locks(rig):
    rig.sim[1].mute = True
    assert not rig.bus.store_limits(1, 1000, 3000)
    assert (rig.sim[1].get(Register.LOCK), rig.sim[1].eeprom_commits) == (1, 0)


def test_limits_that_would_switch_the_clamp_off_are_refused(rig):
    with pytest.raises(ValueError, match="must rise"):
        rig.bus.store_limits(1, 2000, 2000)
    assert not rig.sim.writes


def test_an_unplugged_wire_raises(rig):
    rig.sim.unplugged = True
    with pytest.raises(LinkError, match="unplugged"):
        rig.cycles(1)
