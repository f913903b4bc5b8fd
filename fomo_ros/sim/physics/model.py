"""The MuJoCo model of a profile's robot and its table, made from the URDF's primitives.

The contacts' figures are those of MuJoCo Menagerie's SO-101.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from xml.etree import ElementTree as ET

import mujoco
import numpy as np

from fomo_ros.model.kinematics import BASE_FRAME, Chain, Pose, quaternion, transform
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.model.zones import Zone
from fomo_ros.sim.physics.deviations import BACKLASH, Deviations
from fomo_ros.sim.physics.motor import INERTIA
from fomo_ros.sim.physics.props import CUBE_COLOURS, TABLE, Bowl, Cube
from fomo_ros.sim.scene.room import Colour
from fomo_ros.store.files import damaged
from fomo_ros.store.urdf import load_chain, urdf_text

STEP = 0.005  # seconds
# MuJoCo's geom groups: the camera sees all but the first.
ARM_SHAPES, ARM_LOOKS, PROPS, UNSEEN = range(4)

_SHAFT_INERTIA = 0.003  # kg·m² of the servo's, on the far side of its backlash
# For a URDF that has no masses:
_SERVO_MASS = 0.055  # kg
# In kg for each metre of a link's length. That is within a tenth of the SO-101's masses.
_PLASTIC, _THIN_PLASTIC = 0.3, 0.11  # of a link that bears a servo, and of a jaw
_LOOSE_HORN = {"armature": 0.001, "frictionloss": 0.003, "damping": 0.01}
_FOLD_PLAY = 0.001  # metres
_BOWL_SIDES = 20
_BOWL_COLOUR = (245, 245, 245)
_GREY = "0.8 0.8 0.8 1"

# Without noslip_iterations friction never quite holds: a cube turns slowly out of any grip.
# The table has the friction of plastic on wood, and gives a little, or a sliding hand would hop.
_SKELETON = f"""
<mujoco>
  <compiler angle="radian" inertiagrouprange="{PROPS} {UNSEEN}"/>
  <option timestep="{STEP}" integrator="implicitfast" cone="elliptic" impratio="10"
          noslip_iterations="5"/>
  <default>
    <geom solref="0.01 1"/>
    <joint solreflimit="0.01 1" solimplimit="0.99 0.99 0.001"
           solreffriction="0.01 1" solimpfriction="0.999 0.999 0.001"/>
    <tendon solreflimit="0.01 1" solimplimit="0.99 0.99 0.001"/>
    <default class="arm">
      <joint armature="{_SHAFT_INERTIA}"/>
      <geom group="{ARM_SHAPES}" condim="6" friction="1 0.005 0.0005" priority="1"/>
    </default>
    <default class="look"><geom group="{ARM_LOOKS}" contype="0" conaffinity="0"/></default>
    <default class="mass"><geom group="{UNSEEN}" contype="0" conaffinity="0"/></default>
  </default>
  <worldbody>
    <geom name="table" type="plane" size="0 0 1" group="{UNSEEN}"
          friction="0.4" solimp="0.01 0.95 0.001" priority="2"/>
  </worldbody>
  <tendon/>
  <actuator/>
  <contact/>
</mujoco>
"""


def build_model(
    profile: Profile,
    fold: Angles,
    deviations: Deviations,
    cubes: Sequence[Cube],
    bowl: Bowl | None,
    zones: Sequence[Zone],
) -> mujoco.MjModel:
    """Joints, motors and bodies have the URDF's names. `fold` is in radians.

    A geom is named for its link or prop, with a slash and a number if that has several.
    A motor turns the joint `NAME/rotor`, which takes the joint along once its backlash is used up.
    """
    root = ET.fromstring(_SKELETON)
    _, _, _, world, tendons, motors, contacts = root
    chain, table = load_chain(profile), TABLE + deviations.table
    world[0].set("pos", f"0 0 {table}")
    try:
        _add_arm(world, profile, chain, deviations)
    except ValueError as error:
        raise damaged(profile.urdf, f"a link's geometry cannot be read ({error})") from error
    for name in profile.names:
        rotor, play = f"{name}/rotor", math.radians(deviations.backlash.get(name, BACKLASH)) / 2
        body = _add(world, "body", name=rotor)
        _add(body, "joint", name=rotor, armature=INERTIA - _SHAFT_INERTIA)
        _add_mass(body, np.zeros(3), 0.001)
        gears = _add(tendons, "fixed", range=(-play, play))
        _add(gears, "joint", joint=name, coef=1)
        _add(gears, "joint", joint=rotor, coef=-1)
        _add(motors, "motor", name=name, joint=rotor)
    # MuJoCo lets neighbours overlap at their joint, but not if one of them is fixed to the world.
    fixed = [name for name in chain.names if all(k.column is None for k in chain.lineage(name))]
    for link in chain.links:
        if link.column is not None and link.parent in fixed:
            for name in fixed:
                _add(contacts, "exclude", body1=name, body2=link.name)
            _add(contacts, "exclude", body1="world", body2=link.name)  # it clears any real table
    for (first, second), depth in _overlaps(_compile(profile, root), profile, fold).items():
        margin = -depth - _FOLD_PLAY
        _add(contacts, "pair", geom1=first, geom2=second, margin=margin, solref="0.01 1")
    for cube in cubes:
        _add_cube(world, cube, table)
        # MuJoCo's contacts are as soft as the body is light: a hand would press it into the table.
        firm = {"friction": "0.4 0.4", "solimp": "0.99 0.999 0.001", "solref": "0.01 1"}
        _add(contacts, "pair", geom1="table", geom2=cube.name, **firm)
    if bowl:
        _add_bowl(world, bowl)
    for number, zone in enumerate(zones):
        centre, half = (zone.low + zone.high) / 2, (zone.high - zone.low) / 2
        name = f"{zone.name}/{number}"
        _add(world, "geom", name=name, type="box", pos=centre, size=half, group=PROPS)
    return _compile(profile, root)


def _compile(profile: Profile, root: ET.Element) -> mujoco.MjModel:
    try:
        return mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
    except ValueError as error:
        raise damaged(profile.urdf, f"MuJoCo cannot simulate it ({error})") from error


def _overlaps(
    model: mujoco.MjModel, profile: Profile, fold: Angles
) -> dict[tuple[str, str], float]:
    """How deep shapes are in each other in the fold. They are coarser than the parts they hold."""
    data = mujoco.MjData(model)
    for name, radians in zip(profile.names, fold, strict=True):
        data.joint(name).qpos = radians
    mujoco.mj_forward(model, data)
    depths: dict[tuple[str, str], float] = {}
    for (first, second), distance in zip(data.contact.geom, data.contact.dist, strict=True):
        pair = model.geom(first).name, model.geom(second).name
        if "table" not in pair:
            depths[pair] = max(depths.get(pair, 0.0), -float(distance))
    return depths


def _add_arm(world: ET.Element, profile: Profile, chain: Chain, deviations: Deviations) -> None:
    urdf = ET.fromstring(urdf_text(profile))
    weighed = urdf.find("link/inertial/mass") is not None
    bodies = {BASE_FRAME: _add(world, "body", name=BASE_FRAME, childclass="arm")}
    for link in chain.links:
        parent = bodies[link.parent]
        body = bodies[link.name] = _add(parent, "body", name=link.name, **_placed(link.origin))
        if link.column is not None:
            _add(body, "joint", name=profile.names[link.column], axis=link.axis, range="-9 9")
            if play := math.radians(deviations.horns.get(profile.names[link.column], 0)) / 2:
                _add(body, "joint", axis=link.axis, range=(-play, play), **_LOOSE_HORN)
            _add_mass(body, np.zeros(3), 0.0001)  # no moving body may be weightless
            if not weighed:
                factor = deviations.masses.get(link.parent, 1.0)
                _add_mass(parent, link.origin[:3, 3], _SERVO_MASS * factor)
    numbers = count()
    bearing = {link.parent for link in chain.links if link.column is not None}
    for element in urdf.findall("link"):
        name = element.get("name", "")
        shapes = list(_primitives(urdf, element.findall("collision")))
        for shape, _ in shapes:
            _add(bodies[name], "geom", name=f"{name}/{next(numbers)}", **shape)
        for shape, rgba in list(_primitives(urdf, element.findall("visual"))) or shapes:
            _add(bodies[name], "geom", rgba=rgba, **shape, **{"class": "look"})
        factor = deviations.masses.get(name, 1.0)
        if (mass := element.find("inertial/mass")) is not None:
            centre = _numbers(element.find("inertial/origin"), "xyz")
            _add_mass(bodies[name], centre, float(mass.get("value", 0)) * factor)
        elif not weighed and (boxes := [shape for shape in chain.shapes if shape.link == name]):
            reaches = [(box.origin[:3, 3], np.abs(box.origin[:3, :3]) @ box.half) for box in boxes]
            low = np.min([centre - reach for centre, reach in reaches], axis=0)
            high = np.max([centre + reach for centre, reach in reaches], axis=0)
            plastic = _PLASTIC if name in bearing else _THIN_PLASTIC
            _add_mass(bodies[name], (low + high) / 2, plastic * (high - low).max() * factor)


def _primitives(
    urdf: ET.Element, parts: Iterable[ET.Element]
) -> Iterator[tuple[dict[str, object], str]]:
    """The attributes of a geom, and the colour, of each part that is not a mesh."""
    colours = {each.get("name"): each.find("color") for each in urdf.findall("material")}
    for part in parts:
        for geometry in part.findall("geometry/*"):
            radius, length = (float(geometry.get(key, 0)) for key in ("radius", "length"))
            sizes = {
                "box": [side / 2 for side in _numbers(geometry, "size")],
                "cylinder": [radius, length / 2],
                "sphere": [radius],
            }
            if min(sizes.get(geometry.tag, [0])) > 0:
                origin = part.find("origin")
                pose = transform(_numbers(origin, "xyz"), _numbers(origin, "rpy"))
                named = [colours.get(each.get("name")) for each in part.findall("material")]
                given = [each for each in (part.find("material/color"), *named) if each is not None]
                rgba = given[0].get("rgba", _GREY) if given else _GREY
                yield {"type": geometry.tag, "size": sizes[geometry.tag], **_placed(pose)}, rgba


def _numbers(element: ET.Element | None, key: str) -> list[float]:
    x, y, z = map(float, ("0 0 0" if element is None else element.get(key, "0 0 0")).split())
    return [x, y, z]


def _add_mass(body: ET.Element, where: Iterable[float], kilograms: float) -> None:
    _add(body, "geom", pos=where, size=0.02, mass=kilograms, **{"class": "mass"})


def _add_cube(world: ET.Element, cube: Cube, table: float) -> None:
    half = np.array([cube.side, cube.side, cube.height or cube.side]) / 2
    pose = transform((cube.x, cube.y, table + half[2]), (0, 0, math.radians(cube.yaw)))
    body = _add(world, "body", name=cube.name, **_placed(pose))
    _add(body, "freejoint", name=cube.name)
    look = {"group": PROPS, "rgba": _rgba(CUBE_COLOURS[cube.name])}
    _add(body, "geom", name=cube.name, type="box", size=half, mass=cube.mass, **look)


def _add_bowl(world: ET.Element, bowl: Bowl) -> None:
    """Shapes must be convex, so its wall is a ring of leaning staves."""
    body = _add(world, "body", name="bowl", pos=(bowl.x, bowl.y, bowl.z))
    look = {"group": PROPS, "rgba": _rgba(_BOWL_COLOUR)}
    _add(body, "geom", name="bowl", type="cylinder", size=(bowl.floor_radius, 0.001), **look)
    flare = bowl.rim_radius - bowl.floor_radius
    width = bowl.rim_radius * math.tan(math.pi / _BOWL_SIDES)
    half = (0.0015, width, math.hypot(flare, bowl.height) / 2)
    lean = math.atan2(flare, bowl.height)
    stave = transform((bowl.floor_radius + flare / 2, 0, bowl.height / 2), (0, lean, 0))
    for side in range(_BOWL_SIDES):
        pose = transform((0, 0, 0), (0, 0, math.tau * side / _BOWL_SIDES)) @ stave
        _add(body, "geom", name=f"bowl/{side}", type="box", size=half, **_placed(pose), **look)


def _placed(pose: Pose) -> dict[str, object]:
    return {"pos": pose[:3, 3], "quat": np.roll(quaternion(pose), 1)}


def _rgba(colour: Colour) -> list[float]:
    return [*(part / 255 for part in reversed(colour)), 1]


def _add(parent: ET.Element, tag: str, **attributes: object) -> ET.Element:
    def spelled(value: object) -> str:
        many = isinstance(value, Iterable) and not isinstance(value, str)
        return " ".join(map(str, np.ravel(np.asarray(value)))) if many else str(value)

    return ET.SubElement(parent, tag, {key: spelled(value) for key, value in attributes.items()})
