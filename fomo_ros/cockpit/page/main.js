// Wires the arm's panels to the stream of states.

import { setUpGate, setUpToken } from "./access.js";
import { setUpAim } from "./aim.js";
import { setUpApprovals } from "./approvals.js";
import { setUpCalibration } from "./calibration.js";
import { setUpCamera } from "./camera.js";
import { setUpTabs } from "./dom.js";
import { setUpEditor } from "./editor.js";
import { setUpHandle } from "./handle.js";
import { setUpJog } from "./jog.js";
import { setUpJoints } from "./joints.js";
import { setUpLibrary } from "./library.js";
import { connect } from "./link.js";
import { setUpLock } from "./lock.js";
import { setUpLog } from "./log.js";
import { setUpLook } from "./look.js";
import { setUpMarks } from "./marks.js";
import { setUpNeeds } from "./needs.js";
import { change } from "./state.js";
import { setUpStatus } from "./status.js";
import { play, setUpTwin } from "./twin.js";

setUpNeeds();
setUpStatus();
setUpToken();
setUpGate();
setUpLock();
setUpApprovals(({ preview_deg: rows, duration_s: seconds }) =>
  play(rows, seconds, "This is what the model asks for. The arm itself does not move."));
setUpTwin();
setUpMarks();
setUpJog();
setUpHandle();
setUpJoints();
setUpLook();
setUpCamera();
setUpAim();
setUpTabs();
setUpLibrary();
setUpEditor();
setUpCalibration();
setUpLog();
change();
connect();
