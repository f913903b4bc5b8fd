// Each joint against its window: a slider that moves it once a drag is let go, and two small steps.

import { onCancel } from "./cancelling.js";
import { gated, move } from "./commands.js";
import { byId, clamp, keepRows, make, setTone, show, update } from "./dom.js";
import { button, hindrance, needing } from "./needs.js";
import { change, known, onState } from "./state.js";
import { warmthTone } from "./status.js";
import { steer, targetOf } from "./steering.js";

const SLACK = 1; // degrees by which a resting joint may read past its window
const STEP = 2; // degrees
const TREMOR = 8; // pixels that a finger may slip without dragging

let drag = null;

export function setUpJoints() {
  byId("home").onclick = () => move([{ home: true }]);
  // Two buttons, since one that flipped could do so under the finger.
  for (const [id, torque] of [["hold", true], ["limp", false]]) {
    byId(id).onclick = () => gated("move", { actions: [{ torque }] }, { holds: (now) => now?.arm.torque === torque });
  }
  onCancel(() => (drag = null));
  onState((now) => {
    // The rows stay while the cockpit is away, without their readings.
    const unread = { deg: null, temperature_c: null, note: "" };
    const servos = now?.servos ?? known?.servos.map((servo) => ({ ...servo, ...unread })) ?? [];
    keepRows(byId("joints"), servos, ({ name }) => name, jointRow);
    show(byId("joints-state"), now && hindrance("steering"), "warn");
  });
}

function jointRow({ name }) {
  let servo;
  const slider = needing("steering", make("input", { type: "range", step: 1, ariaLabel: name }));
  const track = make("div", { className: "track" }, slider);
  const [low, high, warmth, note] = ["low", "high", "warmth", "note"].map((className) => make("small", { className }));
  const angle = make("output");

  // From the goal, not the reading: a joint that sags would sink with every step.
  const wanted = () => targetOf(name) ?? servo.goal ?? servo.deg;
  const within = (degrees) => clamp(Math.round(degrees), Number(slider.min), Number(slider.max));
  const stepper = (text, by) => button("steering", text, `${name} ${text}${STEP}°`, `repeats step ${by < 0 ? "down" : "up"}`,
    () => steer({ [name]: within(wanted() + by) }));

  // The slider itself takes only keys. A browser's would jump to wherever it is touched.
  slider.onchange = () => steer({ [name]: slider.valueAsNumber });
  track.onpointerdown = ({ button: pressed, pointerId, clientX }) => {
    if (pressed !== 0 || slider.disabled || servo.deg === null) return;
    track.setPointerCapture(pointerId);
    drag = { name, pointerId, clientX, from: wanted(), to: null };
  };
  track.onpointermove = ({ pointerId, clientX }) => {
    if (drag?.pointerId !== pointerId) return;
    const slid = clientX - drag.clientX;
    const beyond = slid - clamp(slid, -TREMOR, TREMOR);
    drag.to = beyond ? within(drag.from + (beyond * (slider.max - slider.min)) / track.clientWidth) : null;
    change();
  };
  track.onpointerup = ({ pointerId }) => drag?.pointerId === pointerId && drag.to !== null && steer({ [name]: drag.to });
  track.onlostpointercapture = () => {
    drag = null;
    change();
  };

  function draw(latest) {
    servo = latest;
    const [least, most] = servo.window ?? [0, 360];
    update(slider, { min: Math.ceil(least), max: Math.floor(most) });
    slider.style.setProperty("--home", servo.home === null ? -1 : (servo.home - least) / (most - least));
    const ends = { high: ["shut", "open"], low: ["open", "shut"] }[servo.open_end] ?? [slider.min, slider.max];
    [low, high].forEach((end, index) => update(end, { textContent: servo.window ? ends[index] : "" }));
    update(warmth, { textContent: servo.temperature_c === null ? "" : `${Math.round(servo.temperature_c)} °C` });
    setTone(warmth, warmthTone(servo.temperature_c, known.limits));
    show(note, known.ok && servo.note, servo.grasping ? "good" : "bad");
    const dragged = drag?.name === name ? drag.to : null;
    const outside = servo.deg < least - SLACK || servo.deg > most + SLACK;
    if (dragged !== null) show(angle, `→${dragged}°`, "accent");
    else if (servo.deg === null) show(angle, "?", "bad");
    else show(angle, `${servo.deg.toFixed(1)}°`, outside ? "warn" : "");
    update(slider, { value: Math.round(dragged ?? targetOf(name) ?? servo.deg ?? slider.value) });
  }
  const element = make("div", { className: "joint" },
    make("span", {}, name), stepper("−", -STEP), low, track, high, stepper("+", STEP), angle, warmth, note);
  return { element, draw };
}
