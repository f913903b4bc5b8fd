// Wires the arm's panels to the stream of states.

import { setUpGate, setUpToken } from "./access.js";
import { setUpApprovals } from "./approvals.js";
import { setUpCalibration } from "./calibration.js";
import { setUpCamera } from "./camera.js";
import { setUpTabs } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { setUpJog } from "./jog.js";
import { setUpJoints } from "./joints.js";
import { setUpLibrary } from "./library.js";
import { connect } from "./link.js";
import { setUpLock } from "./lock.js";
import { setUpLog } from "./log.js";
import { setUpLook } from "./look.js";
import { setUpStatus } from "./status.js";
import { setUpTwin } from "./twin.js";

setUpStatus();
setUpToken();
setUpGate();
setUpLock();
setUpApprovals();
setUpTwin();
setUpJog();
setUpJoints();
setUpLook();
setUpCamera();
setUpTabs();
setUpLibrary();
setUpEditor();
setUpCalibration();
setUpLog();
connect();
