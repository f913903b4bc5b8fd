// Poses and motions: previewing, running, saving and teaching them. And the calibration.

import { command, gated, read } from "./commands.js";
import { answer, byId, make, onSubmit } from "./dom.js";
import { onRevision, onState, state } from "./link.js";

const SECOND_THOUGHT_MS = 4000;

export function setUpLibrary() {
  setUpTabs();
  onRevision("poses", () => drawEntries("pose", "goto", "Go"));
  onRevision("motions", () => drawEntries("motion", "run", "Run"));
  onSubmit(byId("pose-form"), async (fields) => {
    if (await command("pose", { action: "save", ...naming(fields) })) byId("pose-form").reset();
  });
  setUpNewMotion();
  setUpCalibration();
}

const naming = (fields) => ({ name: fields.entry.value.trim(), description: fields.description.value });

function setUpTabs() {
  const tabs = document.querySelectorAll("[role=tab]");
  for (const chosen of tabs) {
    chosen.onclick = () => tabs.forEach((tab) => {
      tab.setAttribute("aria-selected", tab === chosen);
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    });
  }
}

async function drawEntries(tool, action, verb) {
  const list = byId(`${tool}s`);
  const entries = await read(`api/${tool}s`).catch((failure) => {
    list.replaceChildren(make("li", { className: "bad" }, make("p", {}, failure.message)));
    if (failure instanceof TypeError) throw failure; // no answer at all: it is asked again
  });
  if (!entries) return;
  // What a person saved comes first.
  const sorted = Object.entries(entries).sort(([, a], [, b]) => a.builtin - b.builtin);
  list.replaceChildren(...sorted.map(([name, { description, builtin, why }]) => {
    const button = (text, className, onclick) =>
      make("button", { className, onclick, ariaLabel: `${text} ${name}` }, text);
    const about = make("p", { className: why ? "warn" : "", title: why ?? description }, why ?? description);
    return make("li", {},
      make("div", {}, make("b", {}, name), about),
      !builtin && button("Delete", "command quiet", ({ target }) => remove(target, tool, name)),
      button("Preview", "command", () => preview(tool, action, name)),
      button(verb, "command primary", () => gated(tool, { action, name })));
  }));
}

function preview(tool, action, name) {
  byId("twin-panel").scrollIntoView({ block: "nearest" }); // on a phone it is out of sight
  return command(tool, { action, name, dry_run: true });
}

function remove(button, tool, name) {
  if (button.textContent !== "Delete") return command(tool, { action: "delete", name });
  button.textContent = "Really?";
  setTimeout(() => (button.textContent = "Delete"), SECOND_THOUGHT_MS);
}

function setUpNewMotion() {
  let frames = [];
  const keep = (kept) => {
    frames = kept;
    byId("frame-count").textContent = `${frames.length} frame${frames.length === 1 ? "" : "s"}`;
    byId("undo-frame").disabled = !frames.length;
  };
  keep([]);
  byId("undo-frame").onclick = () => keep(frames.slice(0, -1));
  byId("add-frame").onclick = () => {
    if (state.servos.some(({ deg, home }) => deg === null || home === null) || !state.ok) {
      return answer("A frame needs a calibrated arm whose servos all answer.", "bad");
    }
    const offsets = state.servos.map(({ name, deg, home, window: [low, high] }) =>
      [name, Math.trunc((Math.min(Math.max(deg, low), high) - home) * 10) / 10]);
    keep([...frames, { rel: Object.fromEntries(offsets) }]);
  };
  const form = byId("motion-form");
  // Enter in a field would press the first button, which lets the arm go limp.
  form.onkeydown = (event) => event.key !== "Enter" || event.target.tagName !== "INPUT";
  onSubmit(form, async (fields, button) => {
    const saved = button.name === "record"
      ? await gated("motion", { action: "record", seconds: fields.seconds.valueAsNumber, ...naming(fields) })
      : await command("motion", { action: "save", frames, ...naming(fields) });
    if (!saved) return;
    keep([]);
    form.reset();
    document.querySelector("[aria-controls=motions-tab]").click();
  });
}

function setUpCalibration() {
  onSubmit(byId("import-form"), ({ source }) =>
    gated("calibrate", { mode: "import", source: source.value.trim() }));
  onSubmit(byId("measure-form"), ({ seconds }) =>
    gated("calibrate", { mode: "manual", hold_seconds: seconds.valueAsNumber }));
  onState((now) => {
    if (!now) return;
    byId("calibration-state").textContent = now.calibrated
      ? "The arm is calibrated. Each slider spans its joint's window, with a tick at home."
      : "The arm is not calibrated, so nothing may move.";
    byId("calibration-locked").hidden = now.allow_calibration;
    byId("calibration-tools").disabled = !now.allow_calibration;
  });
}
