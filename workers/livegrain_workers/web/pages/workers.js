// The console's view of the workers' health.
import { html, setText } from "../dom.js";
import { chip, showRows } from "./table.js";
import { count, duration } from "./units.js";

const ROLES = ["ingest", "lbp", "inference"];

const byId = (id) => document.getElementById(id);

export async function refreshWorkers(get) {
  const { workers } = await get("workers");
  workers.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || a.id.localeCompare(b.id));
  showRows(byId("workers"), workers, (worker) => `${worker.role} ${worker.id}`, cells);

  const ready = workers.filter((worker) => worker.ready);
  const ingest = workers.filter((worker) => worker.role === "ingest");
  const sum = (field) => count(ingest.reduce((total, worker) => total + worker[field], 0));
  setText(byId("ready-count"), `${ready.length} of ${workers.length}`);
  setText(byId("load"), `${sum("sessions")} of ${sum("capacity")}`);
  setText(byId("queue-age"), duration(Math.max(0, ...workers.map((each) => each.queue_age_s))));

  // A dead worker drops off the list, so its absence is what must be said.
  const missing = ROLES.filter((role) => !ready.some((worker) => worker.role === role));
  const warning = `No ${missing.join(" or ")} worker is ready.`;
  setText(byId("missing-roles"), missing.length ? warning : "");
}

function cells({ id, role, model, ready, sessions, capacity, processed, queue_age_s }) {
  const ingest = role === "ingest";
  return [
    role,
    ready ? chip("ready", "good") : chip("not ready", "bad"),
    ingest ? `${count(sessions)} of ${count(capacity)}` : "–",
    count(processed),
    ingest ? "–" : duration(queue_age_s),
    html("span", { class: "code" }, model),
    html("span", { class: "code" }, id),
  ];
}
