// Results in the page's words. The tools' own are for a terminal: they name commands and flags.

const REMEDIES = {
  gate_closed: "Open it with the Gate button at the top.",
  not_calibrated: "Calibrate it in the Calibration tab.",
  upright: "Press Go home first.",
};
const FOR_A_TERMINAL = /`fomo |--[a-z]|i_know|FOMO_|\bg1_|give a point|Count u from/;
const inDegrees = (radians) => `${Math.round((radians * 180) / Math.PI)}°`;
const PHRASES = [
  [/\[simulated\] /g, ""], // the header says so
  [/ \((no )?\S*[/\\].*?\.json(\.bak)?\)/g, ""],
  [/ \(\S+ in \S*\/(left|right)\)/g, " (the $1 arm)"],
  [/ \(\S+ in \/\S*\)/g, ""],
  [/(a person runs )?`fomo resume`/g, "a person presses Lift the lock"],
  [/`fomo calibrate --camera --forget all`/g, "Forget all"],
  [/`fomo release`/g, "Release, in the Calibration tab"],
  [/change zones\.yaml/g, "change the zone"],
  [/\S*\/photos\//g, ""],
  [/ \(vx [^)]*\)| \(rc \d+\)/g, ""],
  [/([\d.]+) m or rad\b/g, "$1 m or $1 rad"],
  [/(-?[\d.]+) of (?=[\d.]+ rad\b)/g, "$1 rad of "],
  [/(-?\d[\d.]*) rad\b/g, (_, radians) => inDegrees(radians)],
];
const READINGS = / (Measured:|The tip is at) .*?\.(?!\d)/g; // which the panels show

export function inPageWords(text, code) {
  const plain = PHRASES.reduce((said, [theirs, ours]) => said.replace(theirs, ours), text);
  const [cause, ...advice] = plain.split(/(?<=\.)(?=\s[A-Z`])/);
  const remedy = Object.hasOwn(REMEDIES, code ?? "") ? ` ${REMEDIES[code]}` : "";
  return [cause, ...advice.filter((sentence) => !FOR_A_TERMINAL.test(sentence)), remedy].join("");
}

/** An answer is kept short, since it lies over the twin. The log has all of it. */
export function resultInWords({ verdict, duration_s: seconds, margin_deg: margin, margin_joint: joint, ...result }) {
  if (verdict !== "ok" || !joint) return inPageWords(result.content[0].text.replace(READINGS, ""), result.code);
  const nearest = `${joint} comes within ${Math.round(margin)}° of its limit`;
  return [`Allowed. It takes ${seconds.toFixed(1)} s, and ${nearest}.`, ...result.warnings].join(" ");
}

/** Green is only for a success that leaves nothing to mend. */
export function toneOf({ status, reachable, camera_measured: measured, warnings, clamps }) {
  if (status !== "success") return "bad";
  return reachable === false || measured === false || warnings?.length || clamps?.length ? "warn" : "good";
}

/** A point of the base's frame. */
export function placeInWords([x, y]) {
  const along = (metres, plus, minus) => `${Math.abs(Math.round(100 * metres))} cm ${metres < 0 ? minus : plus}`;
  return `${along(x, "ahead", "behind")}, ${along(y, "left", "right")}`;
}
