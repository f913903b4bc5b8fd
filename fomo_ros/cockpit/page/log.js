// fomo.log, newest first, with the reason for each refusal.

import { read } from "./commands.js";
import { byId, clockTime, make, withCode } from "./dom.js";
import { onRevision } from "./state.js";
import { sketch } from "./twin.js";
import { inPageWords } from "./wording.js";

export function setUpLog() {
  let newest;
  onRevision("log", async () => {
    const entries = (await read("api/log")).reverse();
    byId("log").replaceChildren(...entries.map(line));
    if (entries[0]?.t > newest) showRefusal(entries[0]);
    newest = entries[0]?.t ?? 0;
  });
}

/** The pose in which a rule would have been broken, whoever asked for it. */
function showRefusal({ refused_deg: degrees, refused_links: links }) {
  const where = links.length ? `: see ${links.join(" and ")}` : "";
  if (degrees.length) sketch(degrees, `Refused in this pose${where}. The arm itself did not go there.`, links);
}

function line(entry) {
  const { t, route, ok, code, text } = entry;
  const when = new Date(t * 1000);
  const tone = route === "stop" || code === "stopped" ? "warn" : ok ? "" : "bad";
  const onclick = ({ currentTarget }) => {
    currentTarget.classList.add("whole");
    showRefusal(entry);
  };
  return make("li", { className: ok ? tone : `${tone} whole`, onclick },
    make("time", { title: when.toLocaleString() }, clockTime(when)),
    make("p", {}, make("b", {}, route), ...withCode(inPageWords(text, code))));
}
