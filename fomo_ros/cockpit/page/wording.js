// Results in the page's words. The tools' own advice names flags and files.

const REMEDIES = {
  gate_closed: "Open it with the Gate button at the top.",
  not_calibrated: "Calibrate it in the Calibration tab.",
  upright: "Press Go home first.",
};
const FOR_A_TERMINAL = /`fomo |--[a-z]|i_know|give a point/;
const PHRASES = [
  [/\[simulated\] /g, ""], // the header says so
  [/ \(no .*\.json\)/g, ""],
  [/(a person runs )?`fomo resume`/g, "a person presses Lift the lock"],
  [/`fomo calibrate --camera --forget all`/g, "Forget all"],
  [/\S*\/photos\//g, ""],
];
const READINGS = / (Measured:|The tip is at) .*?\.(?!\d)/g; // which the panels show

export function inPageWords(text, code) {
  const plain = PHRASES.reduce((said, [theirs, ours]) => said.replace(theirs, ours), text);
  if (!Object.hasOwn(REMEDIES, code ?? "")) return plain;
  const [cause, ...advice] = plain.split(/(?<=\.) (?=[A-Z])/);
  const kept = advice.filter((sentence) => !FOR_A_TERMINAL.test(sentence));
  return [cause, ...kept, REMEDIES[code]].join(" ");
}

/** An answer is kept short, since it lies over the twin. The log has all of it. */
export function resultInWords({ verdict, duration_s: seconds, margin_deg: margin, margin_joint: joint, ...result }) {
  if (verdict !== "ok" || !joint) return inPageWords(result.content[0].text.replace(READINGS, ""), result.code);
  const nearest = `${joint} comes within ${Math.round(margin)}° of its limit`;
  return [`Allowed. It takes ${seconds.toFixed(1)} s, and ${nearest}.`, ...result.warnings].join(" ");
}
