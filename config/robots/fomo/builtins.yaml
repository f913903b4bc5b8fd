# Fomo's poses and motions, in servo degrees from home. Format: docs/reference/files.md.
# Pan + is left, tilt + is up, wrist_flex - lifts the head. The wrist lifts before the shoulder,
# which would otherwise dip the head to the table, and nothing lifts the elbow, which cannot rise
# on a leader's 5.6 V. No frame asks for more than pan's 70°/s or tilt's 55°/s.
poses:
  attention: {rel_deg: {tilt: 20}, description: "chin up, listening"}
  up: {rel_deg: {tilt: 30}, description: "looking up, at a person who stands"}
  look_around_left: {rel_deg: {pan: 40}, description: looking to its left}
  look_around_right: {rel_deg: {pan: -40}, description: looking to its right}

motions:
  approve:
    description: "yes: a small intake of breath and two nods, the second smaller"
    frames:
      - {rel: {tilt: 10}, speed: 45}
      - {rel: {tilt: -18}, speed: 55}
      - {rel: {tilt: 8}, speed: 55}
      - {rel: {tilt: -12}, speed: 55, hold_s: 0.1}
      - {rel: {tilt: 0}, speed: 35}

  deny:
    description: "no: a shake of the head that dies away"
    frames:
      - {rel: {pan: 22}, speed: 70}
      - {rel: {pan: -22}, speed: 70}
      - {rel: {pan: 16}, speed: 70}
      - {rel: {pan: -11}, speed: 70}
      - {rel: {pan: 0}, speed: 45}

  happy:
    description: perks up, then bounces from side to side with its chin high
    frames:
      - {rel: {wrist_flex: -40, tilt: -12}, speed: 85}
      - {rel: {shoulder_lift: 8, wrist_flex: -68, pan: 18, tilt: -24}, speed: 85}
      - {rel: {wrist_flex: -44, pan: 0, tilt: -12}, speed: 85}
      - {rel: {wrist_flex: -68, pan: -18, tilt: -24}, speed: 85}
      - {rel: {wrist_flex: -44, pan: 0, tilt: -12}, speed: 85}
      - {rel: {wrist_flex: -72, tilt: -22}, speed: 75, hold_s: 0.4}

  frustrated:
    description: rolls its eyes to the ceiling, drops its head, shakes it, and turns away
    frames:
      - {rel: {pan: 12, tilt: 32}, speed: 45, hold_s: 0.5}
      - {rel: {pan: 0, tilt: -22}, speed: 55}
      - {rel: {pan: 11}, speed: 70}
      - {rel: {pan: -11}, speed: 70}
      - {rel: {pan: 9}, speed: 70}
      - {rel: {pan: -45, tilt: -14}, speed: 60, hold_s: 0.8}

  curious:
    description: lifts its head, leans in, and peers from one side and then the other
    frames:
      - {rel: {wrist_flex: -36, tilt: -26}, speed: 50}
      - {rel: {shoulder_lift: 16, wrist_flex: -48, pan: 16}, speed: 25, hold_s: 0.7}
      - {rel: {pan: -14, tilt: -16}, speed: 45, hold_s: 0.7}

  wave:
    description: "hello: raises its head like a hand, and sweeps it from side to side"
    frames:
      - {rel: {wrist_flex: -60, tilt: -15}, speed: 80}
      - {rel: {pan: 28}, speed: 70}
      - {rel: {pan: -28}, speed: 70}
      - {rel: {pan: 28}, speed: 70}
      - {rel: {pan: -28}, speed: 70}
      - {rel: {pan: 0}, speed: 60, hold_s: 0.2}

  look_around:
    description: looks left, up ahead and right, with a pause at each
    frames:
      - {rel: {pan: 55, tilt: 12}, speed: 55, hold_s: 0.6}
      - {rel: {pan: 0, tilt: 24}, speed: 50, hold_s: 0.3}
      - {rel: {pan: -55, tilt: 12}, speed: 50, hold_s: 0.6}
      - {rel: {pan: 0, tilt: 0}, speed: 55}

  up:
    description: wakes, lifts its head and stays there, looking ahead and a little up
    stay: true
    frames:
      - {rel: {wrist_flex: -45, pan: 0, tilt: -25}, speed: 40}

  sleep:
    description: its head droops, jerks awake once, and the arm folds
    frames:
      - {rel: {pan: 0, tilt: -14}, speed: 25, hold_s: 0.2}
      - {rel: {tilt: -4}, speed: 55}
      - {rel: {tilt: -18}, speed: 15, hold_s: 0.3}
      - {rel: {base: 0, shoulder_lift: 0, elbow: 0, wrist_flex: 0, pan: 0, tilt: 0}, speed: 30}
