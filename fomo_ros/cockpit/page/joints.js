// Each joint against its window, as a slider that moves it when it is let go.

import { gated, move } from "./commands.js";
import { byId, make, setTone, show } from "./dom.js";
import { onState, state } from "./link.js";
import { warmthTone } from "./status.js";

const SLACK = 1; // degrees by which a resting joint may read past its window

let rows = [];

export function setUpJoints() {
  byId("home").onclick = () => move({ home: true });
  byId("torque").onclick = () => gated("move", { actions: [{ torque: !state.arm.torque }] });
  onState((now) => {
    if (!now?.servos.length) return;
    const names = now.servos.map((servo) => servo.name);
    if (names.join() !== rows.map((row) => row.name).join()) {
      rows = names.map(jointRow);
      byId("joints").replaceChildren(...rows.map((row) => row.element));
    }
    now.servos.forEach((servo, index) => rows[index].draw(servo, now));
    show(byId("torque"), now.arm.torque ? "Go limp" : "Hold");
  });
}

function jointRow(name) {
  const slider = make("input", { type: "range", step: 1, ariaLabel: name });
  const [low, high, warmth, note] = ["low", "high", "warmth", "note"].map((className) =>
    make("small", { className }));
  const angle = make("output");
  const label = make("span", {}, name);
  const element = make("div", { className: "joint" }, label, low, slider, high, angle, warmth, note);
  let dragged = false;
  let sent = false;

  slider.oninput = () => {
    dragged = true;
    show(angle, `→${slider.value}°`, "accent");
  };
  slider.onchange = async () => {
    dragged = false;
    if (sent) return;
    sent = true;
    await move({ joint: name, to: slider.valueAsNumber });
    sent = false;
  };
  // A drag that ends where it began fires no change.
  slider.onpointerup = slider.onpointercancel = () => setTimeout(() => (dragged = false));

  function draw(servo, now) {
    const [least, most] = servo.window ?? [0, 360];
    slider.min = Math.ceil(least);
    slider.max = Math.floor(most);
    slider.disabled = !now.nodes.bridge || !servo.window || servo.deg === null;
    const share = (servo.home - least) / (most - least);
    slider.style.setProperty("--home", servo.home === null ? -1 : share);
    low.textContent = servo.window ? slider.min : "";
    high.textContent = servo.window ? slider.max : "";
    warmth.textContent = servo.temperature_c === null ? "" : `${Math.round(servo.temperature_c)} °C`;
    setTone(warmth, warmthTone(servo.temperature_c, now.limits));
    note.textContent = now.ok ? servo.note : "";
    setTone(note, servo.grasping ? "good" : "bad");
    if (dragged) return;
    if (servo.deg === null) return show(angle, "?", "bad");
    const outside = servo.deg < least - SLACK || servo.deg > most + SLACK;
    show(angle, `${servo.deg.toFixed(1)}°`, outside ? "warn" : "");
    if (!sent) slider.value = servo.deg;
  }
  return { name, element, draw };
}
