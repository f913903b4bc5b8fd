// STOP. It is a script of its own, so that a fault in the rest of the page cannot disable it.

import { answer, byId, unlabelled } from "./dom.js";
import { stopBySocket } from "./link.js";

const SECOND_WAY_MS = 200;
const GIVE_UP_MS = 6000;

async function stop() {
  window.dispatchEvent(new Event("fomo-stop"));
  answer("Stopping…", "warn");
  // A browser queues requests beyond six to a host, across all tabs. The socket is not counted.
  const secondWay = setTimeout(stopBySocket, SECOND_WAY_MS);
  try {
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const reply = await (await fetch("api/control/stop", { method: "POST", signal })).json();
    clearTimeout(secondWay);
    answer(unlabelled(reply.text ?? reply.error), reply.ok ? "warn" : "bad");
  } catch {
    answer("STOP was not confirmed: the cockpit does not answer. If the arm moves, "
      + "support it and cut its power.", "bad");
  }
}

// On the press, not the release. A click that no press led to comes from a keyboard.
byId("stop").addEventListener("pointerdown", stop);
byId("stop").addEventListener("click", (event) => event.detail === 0 && stop());

window.addEventListener("keydown", (event) => event.key === "Escape" && !event.repeat && stop(), true);
window.addEventListener("message", ({ source, data }) =>
  source === byId("twin").contentWindow && data === "stop" && stop());
