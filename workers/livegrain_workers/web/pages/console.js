// The console: signing in, and polling the backend API while the tab is visible.
import { setText } from "../dom.js";
import { refreshDetail } from "./detail.js";
import { refreshSessions, wireSessions } from "./sessions.js";
import { refreshWorkers } from "./workers.js";

const POLL_MS = 2000;
const REQUEST_TIMEOUT_MS = 4000;
const STORED_KEY = "livegrain console key";
const WRONG_KEY = "The server did not accept this key.";

const byId = (id) => document.getElementById(id);
let round = new AbortController();
let timer;

class Refusal extends Error {}

/** The reply's JSON, or null for something that does not exist. */
async function get(path, key, stopped) {
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
  const headers = { Authorization: `Bearer ${key}` };
  const response = await fetch(`v1/${path}`, { headers, signal, cache: "no-store" });
  if (response.status === 401) throw new Refusal(WRONG_KEY);
  if (response.status === 404) return null;
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

/** Starts a new round, and abandons the last so that its late replies draw nothing. */
async function refresh() {
  clearTimeout(timer);
  round.abort();
  const { signal } = (round = new AbortController());
  const key = sessionStorage.getItem(STORED_KEY);
  byId("sign-in").hidden = Boolean(key);
  byId("sign-out").hidden = !key;
  if (!key) return byId("key").focus();
  byId("board").classList.toggle(
    "outdated",
    document.hidden || Boolean(byId("problem").textContent),
  );
  if (document.hidden) return;

  const ask = (path) => get(path, key, signal);
  const id = location.hash.slice(1);
  try {
    await refreshWorkers(ask);
    byId("board").hidden = false;
    await Promise.all([refreshSessions(ask, id), refreshDetail(ask, id)]);
    showProblem("");
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof Refusal) return signOut(error.message);
    showProblem(`Not updating, so what is shown may be out of date. (${error.message})`);
  }
  if (!signal.aborted) timer = setTimeout(refresh, POLL_MS);
}

function showProblem(text) {
  setText(byId("problem"), text);
  byId("board").classList.toggle("outdated", Boolean(text));
}

function signOut(why) {
  sessionStorage.removeItem(STORED_KEY);
  byId("board").hidden = true;
  for (const body of document.querySelectorAll("tbody, #facts")) body.replaceChildren();
  showProblem(why);
  refresh();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const key = byId("key").value.trim();
  byId("key").value = "";
  // `fetch` refuses to put anything else in a header.
  if (!/^[ -~]+$/.test(key)) return signOut(WRONG_KEY);
  sessionStorage.setItem(STORED_KEY, key);
  refresh();
});
byId("sign-out").addEventListener("click", () => signOut(""));
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
wireSessions(refresh);
refresh();
