"""`fomo why` and `fomo log`, as an owner types them."""

import base64
import json
from collections import defaultdict

import jsonschema
import pytest
from mcap.reader import make_reader

from fomo_ros.store.log import Log
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.records import HealthRequest, IncidentsRequest
from support.bench import HOSTS
from support.commands import Running
from support.hosts import FOMO, typed
from support.incidents import Recorded, Scene
from support.rig import Rig
from support.waiting import wait_for


@pytest.fixture
def alone(tmp_path):
    """`fomo`, for a state folder that has no host."""
    variables = {"FOMO_HOME": str(tmp_path), "FOMO_NO_ROS": "1"}
    return lambda *words: typed(*words, **variables)


@pytest.mark.parametrize("kind", ["local", "ros"])
def test_a_host_explains_a_stall_and_a_stop_and_keeps_health(tmp_path, kind):
    with HOSTS[kind](tmp_path, i_know=True) as host:
        arm = host.client

        def incidents(count):
            def listed():
                found = arm.request(IncidentsRequest()).checked().incidents
                return len(found) == count and found

            return wait_for(listed, f"incident {count}")

        host.bus[5].jammed = True
        with pytest.raises(Refusal, match="Rule 9"):
            arm.move(by={"pan": 40})
        [stall] = incidents(1)
        assert (stall.code, stall.joint) == ("stalled", "pan")
        assert stall.caller
        assert "pan was told to go to" in stall.text
        assert stall.text in arm.move(read=True).outcome.text
        assert json.loads(host.typed("why", "--json").stdout)["joint"] == "pan"
        host.bus[5].jammed = False
        with pytest.raises(Refusal), arm.stream() as stream:
            stream.send({"pan": stream.state.position["pan"] + 100})
            wait_for(lambda: stream.state.driver.command.running, "the stream to move")
            arm.stop()
            wait_for(lambda: not stream.state, "the stream to end")
        assert incidents(2)[0].cause == "stop"
        assert host.typed("why", "--save").stdout.startswith("Incident 3,")
        assert arm.request(HealthRequest(10)).checked().servos[4].hours > 0
    assert "Rule 9" in host.typed("log", FOMO_NO_ROS="1").stdout
    assert json.loads((host.folder / "health.json").read_text())["pan"]["hours"] > 0


def test_an_export_has_every_cycle_the_rules_and_the_nearest_photo(tmp_path, alone):
    scene = Scene(recorded := Recorded(Rig(tmp_path, "so101")), 0, streamed=True)
    scene.sending = False
    scene.run(0.5, lambda: scene.stream.aim({0: 350}))
    scene.rig.servo("gripper").silent = True
    scene.run(0.5)
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/now.jpg").write_bytes(b"a picture")
    done = alone("why", "--mcap", path := tmp_path / "out.mcap")
    assert recorded.last().text in done.stdout
    topics = defaultdict(list)
    with path.open("rb") as file:
        for schema, channel, message in make_reader(file, validate_crcs=True).iter_messages():
            assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
            topics[channel.topic].append(json.loads(message.data, parse_constant=pytest.fail))
            if len(topics[channel.topic]) == 1:
                jsonschema.validate(topics[channel.topic][0], json.loads(schema.data))
    gripper = topics["/joints/gripper"]
    assert len(gripper) == len(topics["/joints/shoulder_pan"]) > 200
    assert (gripper[0]["volts"], gripper[0]["lost"], gripper[-1]) == (7.4, 0, {"lost": 1})
    assert [topics["/rules"][end]["out_of_window"] for end in (0, -1)] == [0, 1]
    assert base64.b64decode(topics["/photo"][0]["data"]) == b"a picture"
    assert any(recorded.last().text in event["message"] for event in topics["/events"])


def test_without_an_incident_it_says_so_or_gives_the_last_refusal(tmp_path, alone):
    nothing, saving = alone("why"), alone("why", "--save")
    assert (nothing.returncode, saving.returncode) == (1, 1)
    assert "There is no incident" in nothing.stderr
    assert "Only a running host" in saving.stderr
    recorded = Recorded(Rig(tmp_path, "so101"))
    recorded.rig.refusal(recorded.move("fomo mcp", shoulder_pan=170))
    answer = json.loads(alone("why", "--json").stdout)
    assert (answer["code"], answer["caller"]) == ("out_of_window", "fomo mcp")
    assert "Rule 4" in answer["text"]


def test_the_log_is_a_line_an_event_in_local_time_and_can_be_followed(tmp_path):
    old = {"t": 86400, "route": "move", "result": {"ok": False, "text": "two\nlines\x1b[2J"}}
    (tmp_path / "fomo.log.1").write_text(json.dumps(old) + "\n")
    variables = {"FOMO_HOME": str(tmp_path), "FOMO_NO_ROS": "1", "TZ": "XYZ-2"}
    following = Running([*FOMO, "log", "--follow"], variables)
    try:
        following.wait_for_output("1970-01-02 02:00:00  move: FAILED")
        Log(tmp_path).write("stop", {"ok": True, "text": "Stopped.", "caller": "fomo dash"})
        following.wait_for_output("stop (fomo dash): Stopped.\n")
    finally:
        assert following.end() == 0
    assert len(following.output.splitlines()) == 2
    assert "\x1b" not in following.output
