// The G1's page: its state and battery, its track, bounded steps and gestures.

import { setUpToken } from "./access.js";
import { ask, idle } from "./answers.js";
import { setUpApprovals } from "./approvals.js";
import { command } from "./commands.js";
import { byId, make, show, update } from "./dom.js";
import { connect } from "./link.js";
import { setUpLock } from "./lock.js";
import { setUpNeeds } from "./needs.js";
import { onState, tab } from "./state.js";
import { noCockpit } from "./status.js";
import { drawTrack } from "./track.js";
import { inPageWords } from "./wording.js";

const NO_G1 = "No G1 answers here. Start its gate with `fomo g1 up`.";
const SIDEWAYS = 0.2; // m/s
const LOW_CHARGE = 20; // per cent

const stride = () => Number(byId("stride").value);
const turn = (sign) => ["g1_turn", { angle_rad: (sign * byId("turn").value * Math.PI) / 180 }];
const walk = (sign) => ["g1_walk_forward", { distance: sign * stride() }];
const sidle = (sign) => ["g1_move_velocity", { vy: sign * SIDEWAYS, duration: stride() / SIDEWAYS }];
const STEPS = [
  ["Turn left", turn, 1], ["Forward", walk, 1], ["Turn right", turn, -1],
  ["Step left", sidle, 1], ["Back", walk, -1], ["Step right", sidle, -1],
];

let cleared = false; // the person has said that this robot has room

async function act(tool, values) {
  if (!cleared) {
    cleared = await ask("Let this page move the G1?",
      "Check that it has room on every side, and keep its remote in hand. This holds until you reload the page.",
      "It has room", (now) => now?.g1?.ok);
  } else {
    command(tool, values, { holds: idle });
  }
}

function draw(now) {
  const g1 = now?.g1;
  cleared &&= Boolean(g1?.ok);
  document.body.classList.toggle("offline", !g1?.ok);
  show(byId("problem"), ...now ? [!g1 ? NO_G1 : g1.error && inPageWords(g1.error), "bad"] : noCockpit());
  byId("other-page").hidden = !now?.robot;
  if (now) show(byId("robot"), `G1 ${now.namespace.replace(/^\//, "· ")}`.trim());
  update(document, { title: `${byId("robot").textContent} cockpit` });
  if (g1?.simulated === undefined) show(byId("kind"), "Offline", "bad");
  else show(byId("kind"), g1.simulated ? "Simulated" : "Real robot", g1.simulated ? "accent" : "warn");
  show(byId("posture"), g1?.fsm_name);
  const charge = g1?.soc_pct ?? null;
  show(byId("charge"), charge !== null && `Battery ${charge} %`, charge < LOW_CHARGE ? "warn" : "");
  show(byId("activity"), g1?.busy);
  drawButtons(g1);
  drawFacts(g1 ?? {});
  drawTrack(g1?.pose, now?.questions.findLast(({ travel }) => travel.length)?.travel);
}

function drawButtons(g1) {
  if (g1?.gestures && !byId("gestures").children.length) {
    byId("gestures").append(...g1.gestures.map((action) =>
      make("button", { onclick: () => act("g1_arm_action", { action }) }, action)));
  }
  const free = tab.hasToken && g1 && !g1.busy && !g1.locked;
  for (const button of byId("steps").children) button.disabled = !(free && g1.can_walk);
  for (const button of byId("gestures").children) button.disabled = !(free && g1.can_gesture);
  byId("release").disabled = !(tab.hasToken && g1?.ok);
}

let facts;

function drawFacts({ fsm_id: fsm = null, fsm_name: name, can_walk: walks, can_gesture: gestures, pose, at_rest: rests, battery }) {
  const may = (allowed, what) => `${allowed ? "may" : "may not"} ${what}`;
  const rows = Object.entries({
    Mode: fsm !== null && `${name} (FSM ${fsm}): it ${may(walks, "walk")}, and ${may(gestures, "gesture")}`,
    Place: pose && `x ${pose.x.toFixed(2)} m, y ${pose.y.toFixed(2)} m, heading ${Math.round((pose.yaw * 180) / Math.PI)}°`,
    Motion: pose && (rests ? "at rest" : "moving"),
    Battery: battery?.ok && `${battery.soc_pct} %, ${battery.voltage_v} V, ${battery.current_a} A, ${battery.temp_max_c} °C`
      + (battery.stale_s ? `, ${Math.round(battery.stale_s)} s ago` : ""),
  }).filter(([, text]) => text);
  if (facts === String(rows)) return;
  facts = String(rows);
  byId("facts").replaceChildren(...rows.flatMap(([term, text]) => [make("dt", {}, term), make("dd", {}, text)]));
}

byId("steps").append(...STEPS.map(([name, call, sign]) =>
  make("button", { disabled: true, onclick: () => act(...call(sign)) }, name)));
byId("release").onclick = () => command("g1_release_arm", {}, { holds: idle });
setUpNeeds();
setUpToken();
setUpLock();
setUpApprovals();
onState(draw);
connect();
