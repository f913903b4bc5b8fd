// Each joint against its window, as a slider that moves it when it is let go.

import { mayCommand } from "./access.js";
import { onCancel } from "./cancelling.js";
import { gated, move } from "./commands.js";
import { byId, make, setTone, show } from "./dom.js";
import { onState } from "./link.js";
import { warmthTone } from "./status.js";
import { steer, targetOf } from "./steering.js";

const SLACK = 1; // degrees by which a resting joint may read past its window

let rows = [];
let dragged = null; // the joint whose knob is in a hand

export function setUpJoints() {
  byId("home").onclick = () => move([{ home: true }]);
  // Two buttons, since one that flipped could do so under the finger.
  for (const [id, torque] of [["hold", true], ["limp", false]]) {
    byId(id).onclick = () => gated("move", { actions: [{ torque }] }, (now) => now?.arm.torque === torque);
  }
  onCancel(() => (dragged = null));
  onState((now) => {
    if (!now?.servos.length) return rows.forEach(({ slider }) => (slider.disabled = true));
    const names = now.servos.map((servo) => servo.name);
    if (names.join() !== rows.map((row) => row.name).join()) {
      rows = names.map(jointRow);
      byId("joints").replaceChildren(...rows.map((row) => row.element));
    }
    now.servos.forEach((servo, index) => rows[index].draw(servo, now));
  });
}

function jointRow(name) {
  const slider = make("input", { type: "range", step: 1, ariaLabel: name });
  const [low, high, warmth, note] = ["low", "high", "warmth", "note"].map((className) =>
    make("small", { className }));
  const angle = make("output");
  const label = make("span", {}, name);
  const element = make("div", { className: "joint" }, label, low, slider, high, angle, warmth, note);

  slider.oninput = () => {
    dragged = name;
    show(angle, `→${slider.value}°`, "accent");
  };
  slider.onchange = () => {
    if (dragged === name) steer({ [name]: slider.valueAsNumber });
    dragged = null;
  };
  // A drag that ends where it began fires no change.
  slider.onpointerup = slider.onpointercancel = () => setTimeout(() => (dragged = null), 100);

  function draw(servo, now) {
    const [least, most] = servo.window ?? [0, 360];
    slider.min = Math.ceil(least);
    slider.max = Math.floor(most);
    slider.disabled = !mayCommand() || !servo.window || servo.deg === null;
    const share = (servo.home - least) / (most - least);
    slider.style.setProperty("--home", servo.home === null ? -1 : share);
    const ends = { high: ["shut", "open"], low: ["open", "shut"] }[servo.open_end] ?? [slider.min, slider.max];
    [low.textContent, high.textContent] = servo.window ? ends : ["", ""];
    warmth.textContent = servo.temperature_c === null ? "" : `${Math.round(servo.temperature_c)} °C`;
    setTone(warmth, warmthTone(servo.temperature_c, now.limits));
    note.textContent = now.ok ? servo.note : "";
    setTone(note, servo.grasping ? "good" : "bad");
    if (dragged === name) return;
    if (servo.deg === null) return show(angle, "?", "bad");
    const outside = servo.deg < least - SLACK || servo.deg > most + SLACK;
    show(angle, `${servo.deg.toFixed(1)}°`, outside ? "warn" : "");
    slider.value = targetOf(name) ?? servo.deg;
  }
  return { name, element, slider, draw };
}
