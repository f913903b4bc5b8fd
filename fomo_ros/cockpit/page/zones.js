// The Zones tab: keep-out boxes, drawn and moved on the twin or typed in centimetres.

import { ask, whileSame } from "./answers.js";
import { send } from "./commands.js";
import { bringIntoView, byId, clamp, make, onSubmit, show } from "./dom.js";
import { button } from "./needs.js";
import { change, onState, state, tab } from "./state.js";
import { drawn, figure, onDrawn } from "./twin.js";
import { add, box, moved, scale, shifted, subtract } from "./twin/geometry.js";
import { facing } from "./twin/painter.js";

const FIRST_HEIGHT = 0.15; // metres
const GRID = 0.005;
const ENDS = ["low", "high"];

const [form, outline] = [byId("zone-form"), byId("zone")];
const fields = ENDS.map((end) => [..."xyz"].map((axis) => form.elements[`${axis}-${end}`]));
let listed;

const floor = () => figure.model.table ?? 0;
const snapped = (metres) => Math.round(metres / GRID) * GRID;

export function setUpZones() {
  byId("draw-zone").onclick = () => open({ name: "", isNew: true });
  byId("zone-cancel").onclick = () => change({ zone: null });
  form.oninput = () => {
    if (fields.flat().some(({ value }) => !value)) return;
    const [low, high] = [Math.min, Math.max].map((end) => [0, 1, 2].map((axis) => end(...fields.map((row) => row[axis].value / 100))));
    change({ zone: { ...tab.zone, low, high } });
  };
  onSubmit(form, save);
  onDrag(byId("zone-floor"), (_, from, to) => {
    const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => snapped(end(from[axis], to[axis]))));
    return { low: [...low, floor()], high: [...high, floor() + FIRST_HEIGHT] };
  });
  onDrag(outline, (before, from, to) => {
    const by = subtract(to, from).map(snapped);
    return Object.fromEntries(ENDS.map((end) => [end, add(before[end], by)]));
  });
  onDrawn(draw);
  onState(draw);
}

function open(zone) {
  form.entry.value = zone.name;
  shape(zone);
  bringIntoView("twin-panel");
}

function shape(zone) {
  ENDS.forEach((end, row) => fields[row].forEach((field, axis) => {
    field.value = zone[end] ? Number((100 * zone[end][axis]).toFixed(2)) : "";
  }));
  change({ zone });
}

/** `reshaped(zone, from, to)` gives the box for a drag between two points of the table. */
function onDrag(element, reshaped) {
  const stage = byId("stage");
  const onTable = ({ clientX, clientY }) => {
    const { left, top } = stage.getBoundingClientRect();
    return drawn.view.onLevel([clientX - left, clientY - top], floor());
  };
  element.onpointerdown = (down) => {
    const [before, from] = [tab.zone, onTable(down)];
    if (!from) return;
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (event) => {
      const to = onTable(event);
      if (to && tab.zone) shape({ ...before, ...reshaped(before, from, to) });
    };
    stage.onlostpointercapture = () => (stage.onpointermove = null);
  };
}

async function save() {
  const [{ low, high, isNew }, name] = [tab.zone, form.entry.value.trim()];
  const taken = isNew && figure.model.boxes.some((zone) => zone.name === name);
  if (taken && !await ask(`There is already a zone called ${name}. Replace it?`, "The arm may then enter the earlier one.", "Replace")) return;
  if (await send("api/zones", { name, low, high })) change({ zone: null });
}

async function remove(zone) {
  const agreed = await ask(`Delete the zone ${zone.name}?`, "The arm may then go there. Save, in the form, brings it back.", "Delete",
    whileSame(({ revisions }) => revisions?.description));
  if (agreed && await send("api/zones", { name: zone.name, delete: true })) open({ ...zone, isNew: true });
}

function draw() {
  const { zone } = tab;
  const editing = Boolean(zone) && !byId("zones-tab").hidden;
  form.hidden = !zone;
  form.entry.readOnly = !zone?.isNew;
  show(byId("zone-hint"), zone && (zone.low ? "Drag it on the twin, or type its ends." : "Drag across the table, on the twin."));
  byId("zone-floor").toggleAttribute("hidden", !editing || Boolean(zone.low));
  outline.toggleAttribute("hidden", !(editing && zone.low && drawn));
  if (editing && zone.low && drawn) outline.setAttribute("d", edges(zone));
  byId("zones-locked").hidden = state?.allow_calibration !== false;
  if (figure.model?.boxes === listed) return;
  listed = figure.model.boxes;
  byId("zones").replaceChildren(...listed.map(row));
}

function edges({ low, high }) {
  const { reach } = figure.model;
  const [from, to] = [low, high].map((ends) => ends.map((end) => clamp(end, -reach, reach)));
  const faces = moved(shifted(scale(add(from, to), 0.5)), box(subtract(to, from)));
  return facing(drawn.view, faces).map((face) => `M${face.map((corner) => drawn.view.project(corner).slice(0, 2)).join("L")}Z`).join("");
}

function row(zone) {
  const size = subtract(zone.high, zone.low).map((metres) => Math.round(100 * metres));
  return make("li", {},
    make("div", {}, make("b", {}, zone.name), make("p", {}, `${size.join(" × ")} cm`)),
    button("limits", "Delete", `Delete ${zone.name}`, "quiet", () => remove(zone)),
    button("limits", "Move", `Move ${zone.name}`, "", () => open(zone)));
}
