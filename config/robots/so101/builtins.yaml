# The SO-101's poses and motions, in servo degrees from home. Format: docs/reference/files.md.
# The gripper stands in for a head: wrist_flex - lifts it, and shoulder_pan - turns it left. No
# motion opens the gripper, so none drops what it holds.
poses:
  attention: {rel_deg: {wrist_flex: -30}, description: the gripper raised a little}
  up:
    rel_deg: {shoulder_lift: 50, elbow_flex: -65, wrist_flex: -35}
    description: raised clear of the table, ready to reach
  look_around_left: {rel_deg: {shoulder_pan: -40, wrist_flex: -30}, description: turned to its left}
  look_around_right:
    rel_deg: {shoulder_pan: 40, wrist_flex: -30}
    description: turned to its right

motions:
  approve:
    description: "yes: two nods of the wrist, the second smaller"
    frames:
      - {rel: {wrist_flex: -45}, speed: 70}
      - {rel: {wrist_flex: -12}, speed: 80}
      - {rel: {wrist_flex: -38}, speed: 80}
      - {rel: {wrist_flex: 0}, speed: 55}

  deny:
    description: "no: a shake from the base that dies away"
    frames:
      - {rel: {wrist_flex: -30}, speed: 70}
      - {rel: {shoulder_pan: 16}, speed: 60}
      - {rel: {shoulder_pan: -16}, speed: 60}
      - {rel: {shoulder_pan: 10}, speed: 60}
      - {rel: {shoulder_pan: 0}, speed: 45}
      - {rel: {wrist_flex: 0}, speed: 50}

  happy:
    description: springs up, and bounces with a wiggle of the wrist
    frames:
      - {rel: {wrist_flex: -45}, speed: 85}
      - {rel: {shoulder_lift: 20, elbow_flex: -40, wrist_roll: 30}, speed: 70}
      - {rel: {elbow_flex: -24, wrist_roll: 0}, speed: 85}
      - {rel: {elbow_flex: -40, wrist_roll: -30}, speed: 85}
      - {rel: {elbow_flex: -24, wrist_roll: 0}, speed: 85}
      - {rel: {elbow_flex: -44, wrist_flex: -60}, speed: 70, hold_s: 0.4}

  frustrated:
    description: throws its hand up, lets it drop, shakes it, and turns away
    frames:
      - {rel: {wrist_flex: -80}, speed: 70, hold_s: 0.5}
      - {rel: {wrist_flex: -15}, speed: 90}
      - {rel: {wrist_roll: 15}, speed: 90}
      - {rel: {wrist_roll: -15}, speed: 90}
      - {rel: {shoulder_pan: 35, wrist_roll: 0}, speed: 55, hold_s: 0.8}

  curious:
    description: leans in, and cocks its wrist one way and then the other
    frames:
      - {rel: {wrist_flex: -40}, speed: 55}
      - {rel: {shoulder_lift: 35, elbow_flex: -35, wrist_roll: 30}, speed: 30, hold_s: 0.7}
      - {rel: {wrist_roll: -30}, speed: 60, hold_s: 0.7}

  wave:
    description: "hello: raises its hand, and waves it from side to side"
    frames:
      - {rel: {wrist_flex: -40}, speed: 80}
      - {rel: {shoulder_lift: 20, elbow_flex: -50, wrist_flex: -80}, speed: 60}
      - {rel: {shoulder_pan: 14, wrist_roll: 25}, speed: 80}
      - {rel: {shoulder_pan: -14, wrist_roll: -25}, speed: 80}
      - {rel: {shoulder_pan: 14, wrist_roll: 25}, speed: 80}
      - {rel: {shoulder_pan: 0, wrist_roll: 0}, speed: 60, hold_s: 0.2}

  look_around:
    description: turns left and right, with a pause at each side
    frames:
      - {rel: {wrist_flex: -35}, speed: 60}
      - {rel: {shoulder_pan: -45}, speed: 45, hold_s: 0.6}
      - {rel: {shoulder_pan: 45}, speed: 45, hold_s: 0.6}
      - {rel: {shoulder_pan: 0}, speed: 45}
      - {rel: {wrist_flex: 0}, speed: 50}

  up:
    description: rises clear of the table, and stays there
    stay: true
    frames:
      - {rel: {wrist_flex: -30}, speed: 50}
      - {rel: {shoulder_lift: 50, elbow_flex: -65, wrist_flex: -35}, speed: 40}

  sleep:
    description: nods off once, and the arm folds
    frames:
      - {rel: {wrist_flex: -25}, speed: 45}
      - {rel: {wrist_flex: -10}, speed: 15, hold_s: 0.2}
      - {rel: {wrist_flex: -20}, speed: 70}
      - rel: {shoulder_pan: 0, shoulder_lift: 0, elbow_flex: 0, wrist_flex: 0, wrist_roll: 0,
              gripper: 0}
        speed: 25
