// The frame in which viser draws the twin.

import { byId } from "./dom.js";
import { onState } from "./link.js";

// Without a graphics card, drawing can block a page for seconds, and STOP with it. Under
// loopback's other name the frame counts as another site, and so gets a process of its own.
const OTHER_NAME = { "127.0.0.1": "localhost", localhost: "127.0.0.1" };

export function setUpTwin() {
  const address = new URL("twin/", location.href);
  address.hostname = OTHER_NAME[address.hostname] ?? address.hostname;
  // viser reconnects only while its frame has the focus, so it is loaded anew with the cockpit.
  let connected = false;
  onState((state) => {
    if (state && !connected) byId("twin").contentWindow.location.replace(address);
    connected = Boolean(state);
  });
}
