// The Health tab: each servo's life so far, and live plots of its last half minute.

import { read } from "./commands.js";
import { plotsIn } from "./curves.js";
import { byId, make, show } from "./dom.js";
import { swatch } from "./plot.js";
import { change, onState, state, tab } from "./state.js";

const PERIOD_MS = 1000;
const STALE_MS = 4000;

export function setUpHealth() {
  const drawPlots = plotsIn(byId("health-plots"), ["loads", "temperatures", "volts"]);
  let asked = -Infinity;
  let drawn;
  onState((now) => {
    const wanted = now?.watching && now.nodes.driver && !byId("health-tab").hidden;
    if (wanted && performance.now() > asked + PERIOD_MS) {
      asked = performance.now();
      refresh();
    }
    const health = wanted && performance.now() < tab.health?.came + STALE_MS ? tab.health : null;
    byId("health").hidden = !health;
    show(byId("health-state"), health ? health.problem : lacking(wanted), health ? "warn" : "");
    if (!health || health === drawn) return;
    drawn = health;
    byId("health-rows").replaceChildren(...health.servos.map(row));
    byId("health-plots").hidden = health.recent.t.length < 2;
    drawPlots(health.recent, [...health.recent.joints.keys()]);
  });
}

const lacking = (wanted) =>
  (wanted ? "Reading…" : state?.watching === false ? "This needs the token." : "Not known until the arm's host answers.");

async function refresh() {
  const health = await read("api/servos/health").catch(() => null);
  if (health) change({ health: { ...health, came: performance.now() } });
}

function row({ name, hours, hottest_c: hottest, hottest_t: when, strain_s: strain, packets, lost_packets: lost, trips }, joint) {
  const cell = (text, className = "", title = "") => make("td", { className, title }, text);
  return make("tr", {},
    make("th", { scope: "row" }, swatch(joint), name),
    cell(hours.toFixed(1)),
    when ? cell(`${Math.round(hottest)} °C`, hottest >= state.limits.warm ? "warn" : "", new Date(1000 * when).toLocaleString()) : cell("–"),
    cell(strain < 120 ? `${Math.round(strain)} s` : `${Math.round(strain / 60)} min`),
    cell(String(lost), "", `of ${packets.toLocaleString("en")} replies`),
    cell(String(trips), trips ? "bad" : ""));
}
