// Wires the panels to the stream of states.

import { setUpCamera } from "./camera.js";
import { setUpGate, setUpToken } from "./commands.js";
import { answer, byId } from "./dom.js";
import { setUpJoints } from "./joints.js";
import { setUpLibrary } from "./library.js";
import { connect } from "./link.js";
import { setUpLog } from "./log.js";
import { setUpLook } from "./look.js";
import { setUpStatus } from "./status.js";
import { setUpTwin } from "./twin.js";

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
