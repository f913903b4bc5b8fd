// STOP. It is a script of its own, so that a fault in a panel cannot disable it.

import { answer, idle, whileUnchanged } from "./answers.js";
import { cancelInputs } from "./cancelling.js";
import { byId } from "./dom.js";
import { sendBySocket } from "./link.js";
import { state } from "./state.js";
import { inPageWords } from "./wording.js";

const SECOND_WAY_MS = 200;
const GIVE_UP_MS = 6000;
const UNCONFIRMED = "STOP was not confirmed: the cockpit does not answer. If an arm moves, support it and "
  + "cut its power. Stop a G1 with its remote.";

async function stop(lock) {
  // Both ways carry the press's name, so that the cockpit stops once for it.
  const query = `press=${Math.random().toString(36).slice(2)}${lock ? "&lock=1" : ""}`;
  const asked = fetch(`api/control/stop?${query}`, { method: "POST", signal: AbortSignal.timeout(GIVE_UP_MS) });
  // A browser queues requests beyond six to a host, across all tabs. The socket is not counted.
  const secondWay = setTimeout(() => sendBySocket(`stop?${query}`), SECOND_WAY_MS);
  cancelInputs();
  answer("Stopping…", "warn", () => true);
  try {
    const reply = await (await asked).json();
    clearTimeout(secondWay);
    // A lock can be stored although no robot answers, and that is no stop.
    if (reply.ok && reply.robots.some(({ epoch }) => epoch)) answer(inPageWords(reply.text), "warn", whileUnchanged(idle));
    else answer(inPageWords(reply.error ?? reply.text), "bad", untilBackAtRest());
  } catch {
    answer(lock ? `${UNCONFIRMED} Take it that the lock is NOT set.` : UNCONFIRMED, "bad", untilBackAtRest());
  }
}

/** A stop that failed is told until whatever was missing or moving is seen again, at rest. */
function untilBackAtRest() {
  const atRest = (now) => idle(now) && (now.ok ? now.servos.every(({ deg }) => deg !== null) : now.g1?.ok);
  const sameAsBefore = whileUnchanged();
  let troubled = !atRest(state);
  return (now) => {
    troubled ||= !atRest(now);
    return !atRest(now) || (!troubled && sameAsBefore(now));
  };
}

for (const [id, lock] of [["stop", false], ["lock", true]]) {
  // On the press, not the release. A click that no press led to comes from a keyboard.
  byId(id).addEventListener("pointerdown", () => stop(lock));
  byId(id).addEventListener("click", (event) => event.detail === 0 && stop(lock));
}
addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop(false), true);
