"""What every front end derives from the definitions: schemas, policies and the reference."""

import inspect
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import fomo.tools
import fomo_ros.tools
from fomo_ros.store.profiles import load_profile
from fomo_ros.tools.arm.derived import derive
from fomo_ros.tools.arm.move import MoveArguments
from fomo_ros.tools.catalogue import all_tools, arm_tools, find_tool
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.reference import markdown
from fomo_ros.tools.results import from_json, to_json
from fomo_ros.tools.robot_words import RobotWords
from fomo_ros.tools.schemas import plain_schema, tool_schemas
from fomo_ros.verbs.descriptions import of_profile
from fomo_ros.vocabulary.arguments import argument
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import MoveRequest
from support.bench import running_bench
from support.models import SENTENCE

LOOK = {"actions": [{"look": {"pan": 10}}]}


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs/reference/tools.md"
    assert page.read_text() == markdown(all_tools()), f"Run: fomo tools --markdown > {page}"


@pytest.mark.parametrize("tool", all_tools(), ids=lambda tool: tool.name)
def test_a_schema_is_valid_flat_and_described(tool):
    schema = plain_schema(tool)
    Draft202012Validator.check_schema(schema)
    assert not re.search(r"\$\w", json.dumps(schema))
    assert list(schema["properties"]) == [
        name for name in tool.arguments.model_fields if name in schema["properties"]
    ]
    assert "additionalProperties" not in schema
    assert '"type": [' not in json.dumps(schema)
    assert all(field["description"] for field in schema["properties"].values())


def test_a_schema_takes_good_calls_and_a_typo_is_named():
    for name, arguments in SENTENCE:
        Draft202012Validator(plain_schema(find_tool(name))).validate(arguments)
    typo = {"actions": [{"look": {"tlit": 5}}]}
    with pytest.raises(Refusal, match="tlit"):
        find_tool("move").parse(typo)


def test_a_field_that_a_request_declares_is_an_argument_with_nothing_else_written():
    @dataclass(frozen=True)
    class Wider(MoveRequest):
        patience_s: float = argument(0.0, "How long to wait.", name="patience", least=0)

    tool = replace(find_tool("move"), arguments=derive(MoveArguments, Wider))
    shown = plain_schema(tool)["properties"]["patience"]
    assert (shown["type"], shown["description"]) == ("number", "How long to wait.")
    assert tool.parse(LOOK | {"patience": 2}).request() == Wider(
        look={"pan": 10}, steps=[], patience_s=2
    )
    with pytest.raises(Refusal, match="patience"):
        tool.parse({"patience": -1})


def test_every_tool_is_exported_under_both_names():
    for tool in all_tools():
        assert getattr(fomo.tools, tool.name) is getattr(fomo_ros.tools, tool.name)
    bundled = [*fomo.tools.FOMO_TOOLS, *fomo.tools.G1_TOOLS]
    assert [tool.tool_name for tool in bundled] == [tool.name for tool in all_tools()]


@pytest.mark.parametrize(
    ("name", "original"),
    [
        ("calibrate", "mode i_know hold_seconds extremes write_eeprom"),
        ("photo", "source quality inline"),
        ("move", "actions i_know seconds speed"),
        ("pose", "action name description i_know seconds nudge"),
        ("motion", "action name i_know speed stay frames description"),
    ],
)
def test_positional_arguments_keep_the_original_s_order(name, original):
    parameters = inspect.signature(getattr(fomo.tools, name)).parameters
    assert " ".join(parameters).startswith(original)


def test_read_only_offers_take_nothing_that_could_move():
    shown = tool_schemas(all_tools(), Policy(read_only=True))
    assert {"read_arm", "photo", "g1_state"} <= {offer.name for offer in shown}
    assert {offer.name for offer in shown if not offer.read_only} == {"stop", "g1_stop"}
    assert all("i_know" not in offer.schema["properties"] for offer in shown)


@pytest.mark.parametrize(
    ("policy", "name", "arguments"),
    [
        (Policy(read_only=True), "move", LOOK),
        (Policy(read_only=True), "move", {"actions": [{"torque": True}]}),
        (Policy(read_only=True), "pose", {"action": "delete", "name": "mine"}),
        (Policy(read_only=True), "motion", {"action": "run", "name": "wave"}),
        (Policy(read_only=True), "g1_turn", {"angle_rad": 1}),
        (Policy(allow_calibration=False), "calibrate", {"mode": "reset"}),
        (Policy(allow_calibration=False), "calibrate", {"mode": "manual"}),
        (Policy(allow_calibration=False), "calibrate", {"mode": "import", "source": "arm"}),
    ],
)
def test_a_policy_refuses(policy, name, arguments):
    with pytest.raises(Refusal) as refused:
        policy.admit(find_tool(name), arguments)
    assert refused.value.code is Code.NOT_ALLOWED


def test_no_policy_refuses_a_stop():
    stop = {"actions": [{"stop": True}]}
    assert Policy(True, False, False).admit(find_tool("move"), stop)[0] == stop


@pytest.mark.parametrize("person", [False, True])
@pytest.mark.parametrize("model", [False, True])
def test_where_the_person_holds_the_gate_the_model_s_word_is_nothing(person, model):
    policy = Policy(caller_opens_gate=False, gate_open=person)
    given, parsed = policy.admit(find_tool("move"), LOOK | {"i_know": model})
    assert given["i_know"] is parsed.i_know is person


def test_an_image_survives_json():
    image = {"image": {"format": "jpeg", "source": {"bytes": b"\xff\xd8\x00"}}}
    result = {"status": "success", "content": [{"text": "A photo."}, image]}
    assert from_json(json.loads(json.dumps(to_json(result)))) == result


def listed(robot):
    words = RobotWords.of(of_profile(load_profile(robot)))
    return json.dumps(
        [
            (each.name, each.description, each.schema)
            for each in tool_schemas(arm_tools(), Policy(), words)
        ],
        ensure_ascii=False,
    )


def test_the_list_describes_the_robot_that_is_there():
    so101, with_head = listed("so101"), listed("fomo")
    assert "shoulder_pan 1 (+ right)" in so101 and "gripper 6 (+ opens)" in so101
    assert "pan 5 (+ left)" in with_head and '"look"' in with_head
    assert [word for word in ('"look', "tilt", "head", '"base', "$") if word in so101] == []
    assert [word for word in ("gripper", '"pick"', "$") if word in with_head] == []
    # Tokenizers take some 3.6 characters of such JSON for a token.
    assert max(len(so101), len(with_head)) < 3400 * 3.5


def test_a_running_host_decides_which_robot_is_described(tmp_path):
    with running_bench(tmp_path, robot="so101"):
        assert "shoulder_pan" in fomo.tools.move.tool_spec["description"]
