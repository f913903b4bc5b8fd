"""The simulated servo's habits and faults, as a host would meet them."""

import pytest

from fomo_ros.bus import packets
from fomo_ros.bus.packets import BYTE_TIME, Instruction, Parser
from fomo_ros.bus.registers import DEGREES_PER_TICK, Fault, Register
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.servo import SimServo


class Rig:
    def __init__(self):
        self.now = 0.0
        self.servo = SimServo(1, 180, travel=(60, 300))
        self.sim = SimBus([self.servo])
        self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self.sim.advance(self.now)

    def send(self, request):
        self.sim.receive(request, self.now)
        return Parser().feed(self.sim.transmit(self.now + 0.1))

    def write(self, **values):
        for name, value in values.items():
            register = Register[name.upper()]
            self.send(packets.write(1, register.address, register.encode(value)))

    def go(self, degrees, seconds, speed=1000, acceleration=50):
        ticks = round(degrees / DEGREES_PER_TICK)
        self.write(acceleration=acceleration, goal_speed=speed, goal=ticks)
        self.wait(seconds)
        return pytest.approx(self.servo.degrees, abs=0.1)


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def servo(rig):
    return rig.servo


@pytest.mark.parametrize(
    ("speed", "acceleration", "seconds"),
    [(500, 10, 1024 / 500 + 0.5), (500, 254, 1024 / 500 + 0.05), (0, 0, 0.64), (0, 254, 0.64)],
)
def test_a_move_takes_the_time_of_its_trapezoid(rig, servo, speed, acceleration, seconds):
    rig.go(270, 0, speed, acceleration)
    while servo.degrees < 269.8:
        rig.wait(0.002)
    assert rig.now == pytest.approx(seconds, abs=0.06)
    rig.wait(1)
    assert (servo.get(Register.POSITION), servo.moving, servo.torque) == (3072, False, True)


def test_limits_clamp_the_goal_silently_so_holding_outside_them_moves(rig, servo):
    rig.write(max_limit=1024)
    assert rig.go(180, 3) == 90
    assert (servo.goal_degrees, servo.status) == (180, 0)


def test_a_goal_need_not_turn_torque_on(rig, servo):
    servo.goal_turns_torque_on = False
    assert rig.go(200, 1) == 180


@pytest.mark.parametrize(("jumps", "degrees"), [(False, 100), (True, 200)])
def test_torque_on_with_a_stale_goal(rig, servo, jumps, degrees):
    servo.jumps_to_stale_goal = jumps
    rig.go(200, 1)
    servo.move_by_hand(100)
    assert servo.degrees == pytest.approx(200, abs=0.1)
    rig.write(torque=0)
    servo.move_by_hand(100)
    rig.write(torque=1)
    rig.wait(3)
    assert servo.degrees == pytest.approx(degrees, abs=0.1)


def test_an_offset_shifts_the_reading_and_moves_a_powered_joint(rig, servo):
    rig.go(180, 0.1)
    rig.write(offset=-512)
    assert servo.get(Register.POSITION) == 2560
    rig.wait(2)
    assert (servo.get(Register.POSITION), round(servo.degrees)) == (2048, 135)


@pytest.mark.parametrize("encoder", [0, 1, 2048, 4095])
def test_128_recentres_and_is_saved_although_locked(rig, servo, encoder):
    servo.travel = None
    servo.move_by_hand(encoder * DEGREES_PER_TICK)
    rig.write(torque=128)
    assert not servo.torque
    servo.reboot()
    assert servo.get(Register.POSITION) == pytest.approx(2048, abs=1)


def test_turns_are_counted_only_with_the_phase_bit_and_unwound_by_a_goal(rig, servo):
    servo.travel = None
    servo.move_by_hand(370)
    assert servo.get(Register.POSITION) == 114
    rig.write(phase=28)
    assert servo.get(Register.POSITION) == 4210
    assert rig.go(10, 6) == 10


def test_lock_blocks_saving_not_writing(rig, servo):
    rig.write(min_limit=100, lock=0, max_torque=500, torque=1)
    assert (servo.get(Register.MIN_LIMIT), servo.eeprom_commits) == (100, 1)
    rig.sim.power_cycle()
    after = (Register.MIN_LIMIT, Register.TORQUE_LIMIT, Register.LOCK)
    assert [servo.get(register) for register in after] == [0, 500, 1]


def test_a_reboot_is_a_short_silence_and_then_limp(rig, servo):
    rig.go(200, 1)
    servo.reboot()
    rig.wait(0.04)
    assert not rig.send(packets.read(1, 40, 4))
    rig.wait(0.02)
    assert rig.send(packets.read(1, 40, 4))[0].data == bytes(4)


def test_a_change_of_mode_drops_torque(rig, servo):
    rig.go(200, 1)
    rig.write(mode=1)
    assert (servo.torque, servo.get(Register.GOAL_SPEED)) == (False, 0)


def test_an_end_stop_overloads_after_two_seconds_until_the_demand_goes(rig, servo):
    assert rig.go(330, 3) == 300
    assert (servo.status, servo.get(Register.LOAD)) == (0, 1000)
    rig.wait(1)
    assert (servo.status, servo.get(Register.LOAD), servo.torque) == (Fault.OVERLOAD, 200, True)
    assert rig.go(290, 2) == 290
    assert servo.status == 0


def test_a_torque_limit_hides_a_jam_from_the_overload_protection(rig, servo):
    servo.jammed = True
    rig.write(torque_limit=500)
    assert rig.go(270, 10) == 180
    assert (servo.status, servo.get(Register.LOAD)) == (0, 500)


def test_over_current_drops_torque(rig, servo):
    servo.jammed = True
    rig.write(max_current=250)
    rig.go(270, 3)
    assert (servo.status, servo.torque) == (Fault.OVER_CURRENT, False)
    assert rig.go(180, 0.1) == 180
    assert (servo.status, servo.torque) == (0, True)


def test_heat_lets_the_joint_fall_with_torque_still_on(rig, servo):
    servo.rest_degrees = 90
    assert rig.go(180, 1) == 180
    for celsius, status in [(71, Fault.OVER_TEMPERATURE), (66, Fault.OVER_TEMPERATURE), (64, 0)]:
        servo.temperature = celsius
        rig.wait(2)
        assert (servo.status, servo.torque, round(servo.degrees)) == (status, True, 90)


def test_too_high_a_voltage_is_only_flagged(rig, servo):
    rig.sim.voltage = 12
    assert rig.go(200, 1) == 200
    assert servo.status == Fault.VOLTAGE


def test_a_weak_rail_cannot_lift(rig, servo):
    servo.rest_degrees, servo.lift_voltage = 180, 6.0
    rig.sim.voltage = 5.6
    assert rig.go(150, 1) == 180
    rig.sim.voltage = 7.4
    assert rig.go(150, 1) == 150


def test_an_obstacle_blocks_from_one_side(rig, servo):
    servo.obstacle = 170
    assert rig.go(165, 1) == 170
    assert rig.go(200, 1) == 200


def test_sag_ratchets_if_the_host_holds_where_it_measures(rig, servo):
    servo.sag_ticks = 25
    for _ in range(4):
        rig.go(servo.degrees, 1)
    assert servo.get(Register.POSITION) == 2048 - 100


def test_a_slow_joint_lags_but_advances(rig, servo):
    servo.top_speed = 20
    rig.go(270, 2)
    assert servo.degrees == pytest.approx(220, abs=1)
    assert rig.go(270, 3) == 270


def test_a_servo_can_be_left_powered_where_it_is(rig, servo):
    servo.rest_degrees, servo.sag_ticks = 90, 25
    servo.hold()
    rig.wait(5)
    assert (servo.degrees, servo.torque, rig.sim.writes) == (180, True, ())


def test_odd_requests(rig, servo):
    assert len(rig.send(packets.read(1, 80, 20))[0].data) == 7
    assert not rig.send(packets.read(1, 87, 1))
    assert not rig.send(packets.read(1, 56, 2)[:-1] + b"\0")
    assert not rig.send(packets.encode(1, Instruction.WRITE, b"\x29\xff\xff\x07"))
    assert not rig.send(packets.write(packets.BROADCAST, 40, b"\0"))
    assert rig.send(packets.encode(1, 0x55))
    assert rig.send(packets.encode(packets.BROADCAST, Instruction.PING))
    assert rig.send(packets.write(1, 3, b"\0\0"))
    assert servo.get(Register.MODEL) == 777
    assert not rig.send(packets.write(1, 8, b"\0"))


def test_a_factory_reset_keeps_only_the_id(rig, servo):
    servo.set(Register.OFFSET, 85)
    assert rig.send(packets.encode(1, Instruction.FACTORY_RESET))
    assert (servo.id, servo.get(Register.OFFSET)) == (1, 0)


def test_replies_take_their_slots_and_a_missing_servo_leaves_a_gap():
    sim = SimBus([SimServo(1), SimServo(3)])
    sim.byte_time = BYTE_TIME
    sim.receive(packets.sync_read([1, 2, 3], 56, 15), 0.0)
    first = sim.next_due
    assert first == pytest.approx((11 + 21) * BYTE_TIME)
    assert len(sim.transmit(first)) == 21
    assert sim.next_due - first == pytest.approx(2 * 24 * BYTE_TIME)


def test_the_record_is_bounded():
    sim = SimBus([SimServo(1)], record=2)
    for second in range(5):
        sim.receive(packets.write(1, 40, b"\1"), second)
    assert [(write.time, write.torque) for write in sim.take_writes()] == [(3, 1), (4, 1)]
    assert not sim.writes
