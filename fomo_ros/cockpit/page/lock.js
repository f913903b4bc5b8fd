// The lock that a stop can leave, and lifting it.

import { ask } from "./answers.js";
import { send } from "./commands.js";
import { byId } from "./dom.js";
import { onState } from "./state.js";

const isLocked = (state) => Boolean(state?.locked || state?.g1?.locked || state?.partner?.locked);

export function setUpLock() {
  byId("resume").onclick = async () => {
    const agreed = await ask("Lift the lock?", "Any program that is still sending commands can then move the robot.", "Lift it", isLocked);
    if (agreed) send("api/resume", {}, { holds: (now) => !isLocked(now) });
  };
  onState((now) => (byId("locked").hidden = !isLocked(now)));
}
