// The other arm of a pair: its twin and its state, in a corner that leads to its own page.

import { read } from "./commands.js";
import { byId, show, update } from "./dom.js";
import { onRevision, onState, state } from "./state.js";
import { postureOf } from "./status.js";
import { Figure } from "./twin/figure.js";

export function setUpPartner() {
  const [card, figure] = [byId("partner"), new Figure(byId("partner-twin"))];
  const side = () => state.partner.namespace.split("/").at(-1);
  onRevision("description", async () => figure.describe(await read(`../${side()}/api/model`)), (now) => now?.partner);
  onState((now) => {
    const { partner } = now ?? {};
    card.hidden = !partner;
    if (!partner) return;
    update(card, { href: new URL(`../${side()}/`, location.href) });
    card.classList.toggle("away", !partner.ok);
    show(byId("partner-name"), `The ${side()} arm →`);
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
