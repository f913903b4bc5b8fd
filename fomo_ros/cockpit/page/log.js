// fomo.log, newest first, with the reason for each refusal.

import { read } from "./commands.js";
import { byId, make, unlabelled, withCode } from "./dom.js";
import { onRevision } from "./link.js";

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export function setUpLog() {
  onRevision("log", async () => {
    const entries = await read("api/log");
    byId("log").replaceChildren(...entries.reverse().map(line));
  });
}

function line({ t, route, ok, code, text }) {
  const when = new Date(t * 1000);
  const tone = route === "stop" || code === "stopped" ? "warn" : ok ? "" : "bad";
  const onclick = ({ currentTarget }) => currentTarget.classList.add("whole");
  return make("li", { className: ok ? tone : `${tone} whole`, onclick },
    make("time", { title: when.toLocaleString() }, clock.format(when)),
    make("p", {}, make("b", {}, route), ...withCode(unlabelled(text))));
}
