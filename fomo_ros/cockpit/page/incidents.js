// The Incidents tab: what the recorder has kept, in words, as plots, and played on the twin.

import { answer } from "./answers.js";
import { thumbnail } from "./camera.js";
import { read, send } from "./commands.js";
import { plotsIn } from "./curves.js";
import { bringIntoView, byId, clamp, make, show } from "./dom.js";
import { swatch } from "./plot.js";
import { change, onRevision, onState, tab } from "./state.js";
import { play, sketch } from "./twin.js";
import { inPageWords } from "./wording.js";

const LEAD_IN = 6; // seconds before the incident at which its playback begins
const ROWS_PER_SECOND = 25;

const whenOf = ({ t }) => new Date(1000 * t).toLocaleString("en-GB");
const alter = (values) => tab.incident && change({ incident: { ...tab.incident, ...values } });

export function setUpIncidents() {
  const drawPlots = plotsIn(byId("incident-plots"), ["positions", "loads", "volts", "temperatures"], showInstant);
  onRevision("incidents", async () => byId("incidents").replaceChildren(...(await read("api/incidents")).map(row)));
  byId("save-incident").onclick = () => send("api/incidents", {});
  byId("incident-back").onclick = () => change({ incident: null, ghost: null });
  byId("incident-play").onclick = playBack;
  let drawn, width;
  onState(() => {
    const { incident } = tab;
    byId("incident-list").hidden = Boolean(incident);
    byId("incident").hidden = !incident;
    if (!incident || (incident === drawn && width === byId("incident").clientWidth)) return;
    [drawn, width] = [incident, byId("incident").clientWidth];
    [...byId("incident-joints").children].forEach((chip, joint) => (chip.ariaPressed = String(incident.joints.includes(joint))));
    drawPlots(incident.series, incident.joints, incident.cursor);
  });
}

function row(incident) {
  const { name, cause, joint, text } = incident;
  const title = [cause === "nothing" ? "kept on request" : cause.replaceAll("_", " "), joint].filter(Boolean).join(": ");
  return make("li", {},
    make("div", {}, make("b", {}, title), make("p", {}, `${whenOf(incident)}. ${inPageWords(text).split(/(?<=\.)\s/)[0]}`)),
    make("button", { ariaLabel: `Open ${name}`, onclick: () => open(name).catch(({ message }) => answer(message, "bad")) }, "Open"));
}

async function open(name) {
  const { incident, series, photo } = await read(`api/incidents/${encodeURIComponent(name)}`);
  const toggle = (joint) => {
    const { joints } = tab.incident;
    alter({ joints: joints.includes(joint) ? joints.filter((each) => each !== joint) : [...joints, joint] });
  };
  show(byId("incident-when"), whenOf(incident));
  show(byId("incident-text"), inPageWords(incident.text));
  byId("incident-joints").replaceChildren(...series.joints.map((each, joint) =>
    make("button", { onclick: () => toggle(joint) }, swatch(joint), each)));
  const blamed = series.joints.indexOf(incident.joint);
  change({ incident: { series, joints: blamed < 0 ? [...series.joints.keys()] : [blamed], cursor: null } });
  byId("incident-photo").replaceChildren(photo ? await thumbnail({ name: photo, url: `/photos/${photo}` }).catch(() => "") : "");
}

/** Each joint's last reading until then. */
function poseAt({ t, positions }, time) {
  const sample = Math.max(t.findLastIndex((each) => each <= time), 0);
  return positions.map((curve) => curve.findLast((degrees, index) => index <= sample && degrees !== null) ?? null);
}

function showInstant(time) {
  const { series } = tab.incident;
  const cursor = clamp(time, series.t[0], series.t.at(-1));
  alter({ cursor });
  sketch(poseAt(series, cursor), `The arm ${Math.abs(cursor).toFixed(1)} s ${cursor < 0 ? "before" : "after"} the incident.`);
}

function playBack() {
  const { series } = tab.incident;
  const first = Math.max(series.t[0], -LEAD_IN);
  const seconds = series.t.at(-1) - first;
  const rows = Array.from({ length: Math.ceil(seconds * ROWS_PER_SECOND) + 1 }, (_, step) => poseAt(series, first + step / ROWS_PER_SECOND));
  bringIntoView("twin-panel");
  play(rows, seconds, "This is the incident, played back. The arm itself does not move.", (share) => alter({ cursor: first + share * seconds }));
}
