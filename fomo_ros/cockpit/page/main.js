// Wires the panels to the stream of states.

import { setUpCamera } from "./camera.js";
import { setUpGate, setUpToken } from "./commands.js";
import { answer, byId } from "./dom.js";
import { setUpJoints } from "./joints.js";
import { setUpLibrary } from "./library.js";
import { connect, onState } from "./link.js";
import { setUpLog } from "./log.js";
import { setUpLook } from "./look.js";
import { setUpStatus } from "./status.js";

function setUpTwin() {
  // viser reconnects only while its frame has the focus, so it is loaded anew with the cockpit.
  let connected = false;
  onState((state) => {
    if (state && !connected) byId("twin").contentWindow.location.replace("twin/");
    connected = Boolean(state);
  });
}

byId("answer-close").onclick = () => answer("");
setUpStatus();
setUpToken();
setUpGate();
setUpTwin();
setUpJoints();
setUpLook();
setUpCamera();
setUpLibrary();
setUpLog();
connect();
