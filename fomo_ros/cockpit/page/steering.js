// Targets from the sliders and the look pad. Of those given during a move, the newest follow it.

import { onCancel } from "./cancelling.js";
import { move } from "./commands.js";

let underWay = null;
let waiting = {};

/** Where a joint has been told to go, in servo degrees, until it is there. */
export const targetOf = (joint) => waiting[joint] ?? underWay?.[joint];

export async function steer(targets, speed) {
  Object.assign(waiting, targets);
  if (underWay) return;
  while (Object.keys(waiting).length) {
    [underWay, waiting] = [waiting, {}];
    const arrived = await move(Object.entries(underWay).map(([joint, to]) => ({ joint, to })), speed);
    if (!arrived) waiting = {}; // the answer says why
  }
  underWay = null;
}

onCancel(() => (waiting = {}));
