import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fomo_ros.bus import packets
from fomo_ros.bus.blocks import Goal
from fomo_ros.bus.packets import Instruction, Packet, Parser
from fomo_ros.bus.registers import Fault, Register, fault_names

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
frames = st.builds(Packet, st.integers(0, 254), st.integers(0, 255), st.binary(max_size=40))
# Uniform bytes would hardly ever hold a header.
noise = st.lists(st.sampled_from([0xFF, 0xFF, 0, 1, 2, 4]) | st.integers(0, 255)).map(bytes)
cuts = st.lists(st.integers(0, 300))


def parse(stream, cuts=(), **options):
    parser = Parser(**options)
    edges = [0, *sorted(cuts), None]
    chunks = [stream[edges[k] : edges[k + 1]] for k in range(len(edges) - 1)]
    return [frame for chunk in chunks for frame in parser.feed(chunk)]


@pytest.mark.parametrize(
    ("built", "expected"),
    [
        (packets.request(1, Instruction.PING), "FF FF 01 02 01 FB"),
        (packets.read(1, 3, 2), "FF FF 01 04 02 03 02 F3"),
        (packets.read(2, 60, 2), "FF FF 02 04 02 3C 02 B9"),
        (packets.write(1, 40, b"\1"), "FF FF 01 04 03 28 01 CE"),
        (
            packets.write(1, 41, Goal(2048, 1000, 50).encode()),
            "FF FF 01 0A 03 29 32 00 08 00 00 E8 03 A3",
        ),
        (packets.write(3, 31, Register.OFFSET.encode(-300)), "FF FF 03 05 03 1F 2C 09 A0"),
        (
            packets.sync_write(42, 2, {5: b"\x00\x08", 6: b"\xe8\x03"}),
            "FF FF FE 0A 83 2A 02 05 00 08 06 E8 03 4A",
        ),
        (packets.sync_read([5, 6], 56, 2), "FF FF FE 06 82 38 02 05 06 34"),
        (packets.write(packets.BROADCAST, 40, b"\0"), "FF FF FE 04 03 28 00 D2"),
    ],
)
def test_requests_match_known_packets(built, expected):
    assert built == bytes.fromhex(expected)


@pytest.mark.parametrize(
    ("reply", "register", "value", "faults"),
    [
        ("FF FF 01 04 00 09 03 EE", Register.MODEL, 777, ()),
        ("FF FF 01 04 00 00 08 F2", Register.POSITION, 2048, ()),
        ("FF FF 02 04 20 C8 04 0D", Register.LOAD, -200, ("overload",)),
    ],
)
def test_known_replies_decode(reply, register, value, faults):
    [frame] = parse(bytes.fromhex(reply))
    assert (register.decode(frame.data), fault_names(frame.code)) == (value, faults)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: packets.read(255, 0, 1), "servo id"),
        (lambda: packets.write(1, 0, bytes(244)), "do not fit"),
        (lambda: packets.write(1, 41, b"\xff\xff"), "restarts"),
        (lambda: packets.sync_write(42, 2, {1: b"\0"}), "not 2"),
        (lambda: Register.OFFSET.encode(2048), "-2047..2047"),
        (lambda: Register.TORQUE.encode(-1), "0..255"),
    ],
)
def test_what_the_wire_cannot_carry_is_refused(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


def test_undocumented_status_bits_are_named_too():
    assert fault_names(Fault.VOLTAGE | 0x10) == ("voltage", "status bit 0x10")


def test_a_checksum_of_ff_does_not_hide_the_next_frame():
    first, second = packets.encode(1, 0, b"\xfc"), packets.encode(2, 0)
    assert first[-1] == 0xFF
    assert [frame.id for frame in parse(first + second)] == [1, 2]
    assert [frame.id for frame in parse(first[1:] + second)] == [2]


def test_a_servo_starts_over_at_a_new_header():
    cut_short = packets.write(1, 41, bytes(20))[:8]
    assert parse(cut_short + packets.read(2, 56, 2), restarts=True) == [Packet(2, 2, b"\x38\2")]


@seeded
@given(st.lists(frames, max_size=6), cuts)
def test_frames_survive_any_split(sent, cuts):
    assert parse(b"".join(packets.encode(*frame) for frame in sent), cuts) == sent


@seeded
@given(st.lists(noise | frames.map(lambda frame: packets.encode(*frame))).map(b"".join), cuts)
def test_noise_yields_only_frames_that_are_in_it_however_it_is_split(stream, cuts):
    found = parse(stream)
    assert found == parse(stream, cuts) == parse(stream, range(len(stream)))
    assert all(packets.encode(*frame) in stream for frame in found)


def test_any_flipped_bit_costs_its_own_frame_and_no_other():
    sent = [Packet(servo_id, 0, bytes(range(31))) for servo_id in (1, 2, 3)]
    stream = b"".join(packets.encode(*frame) for frame in sent)
    for bit in range(8 * len(stream)):
        damaged = bytearray(stream)
        damaged[bit // 8] ^= 1 << bit % 8
        intact = [frame for k, frame in enumerate(sent) if k != bit // 8 // 37]
        assert parse(bytes(damaged), data_size=31) == intact


@seeded
@given(st.integers(-2047, 2047))
def test_signed_registers_round_trip(value):
    for register in (Register.OFFSET, Register.POSITION):
        assert register.decode(register.encode(value)) == value
