// The other arm of a pair: its twin and its state, in a corner that leads to its own page.

import { read } from "./commands.js";
import { byId, show } from "./dom.js";
import { onRevision, onState, state } from "./state.js";
import { nameOf, postureOf } from "./status.js";
import { Figure } from "./twin/figure.js";

export function setUpPartner() {
  const [card, figure] = [byId("partner"), new Figure(byId("partner-twin"))];
  const page = () => `../${state.partner.namespace.split("/").at(-1)}/`;
  onRevision("description", async () => figure.describe(await read(`${page()}api/model`)), (now) => now?.partner);
  onState((now) => {
    const { partner } = now ?? {};
    card.hidden = !partner;
    if (!partner) return;
    card.href = page();
    card.classList.toggle("away", !partner.ok);
    show(byId("partner-name"), `${nameOf(partner)} →`);
    show(byId("partner-state"), ...summary(partner));
    figure.follow(partner);
  });
}

function summary(partner) {
  const { ok, warnings, contact, servos, limits } = partner;
  const warmest = Math.max(0, ...servos.map((servo) => servo.temperature_c));
  if (!ok) return ["Does not answer", "bad"];
  if (warnings.length) return ["Has a warning", "warn"];
  if (warmest >= limits.warm) return [`A servo is at ${Math.round(warmest)} °C`, "warn"];
  return contact ? [`Contact: about ${contact.newtons.toFixed(1)} N`, "warn"] : [postureOf(partner)];
}
