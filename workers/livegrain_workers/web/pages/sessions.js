// The console's list of open sessions.
import { html, setText } from "../dom.js";
import { listed, spoken, STATES } from "./states.js";
import { chip, showRows } from "./table.js";
import { count, timeOfDay, yesOrNo } from "./units.js";

const PAGE_ROWS = 50;
const SEARCH_ROWS = 200;
const TYPING_PAUSE_MS = 250;

const byId = (id) => document.getElementById(id);
let offset = 0;

export function wireSessions(refresh) {
  const open = Object.keys(STATES).filter((state) => state !== "ended");
  byId("state").append(...open.map((state) => new Option(spoken(state), state)));
  const turnTo = (row) => {
    offset = Math.max(0, row);
    refresh();
  };
  let typing;
  byId("filter").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => turnTo(0), TYPING_PAUSE_MS);
  });
  // The list has only open sessions, so Enter is the way to one that has ended.
  byId("filter").addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = encodeURIComponent(byId("search").value.trim());
  });
  byId("newer").addEventListener("click", () => turnTo(offset - PAGE_ROWS));
  byId("older").addEventListener("click", () => turnTo(offset + PAGE_ROWS));
}

/** One page costs one request. Only a filter reads every session, a slice at a time. */
async function fetchPage(get) {
  const [text, state] = [byId("search").value.trim().toLowerCase(), byId("state").value];
  if (!text && !state) {
    const { sessions, total } = await get(`sessions?limit=${PAGE_ROWS}&offset=${offset}`);
    return { rows: sessions, found: total, total };
  }
  const found = new Map();
  let total = 1;
  for (let from = 0; from < total; from += SEARCH_ROWS) {
    const slice = await get(`sessions?limit=${SEARCH_ROWS}&offset=${from}`);
    total = slice.total;
    for (const session of slice.sessions) {
      const named = [session.id, session.reference].some((s) => s?.toLowerCase().includes(text));
      if (named && (!state || session.state === state)) found.set(session.id, session);
    }
  }
  return { rows: [...found.values()].slice(offset, offset + PAGE_ROWS), found: found.size, total };
}

export async function refreshSessions(get, chosenId) {
  const { rows, found, total } = await fetchPage(get);
  if (offset && offset >= found) {
    offset = Math.max(0, Math.ceil(found / PAGE_ROWS) - 1) * PAGE_ROWS;
    return refreshSessions(get, chosenId);
  }
  showRows(byId("sessions"), rows, (session) => session.id, cells);
  for (const row of byId("sessions").rows) row.ariaCurrent = row.dataset.key === chosenId;
  const range = `${count(offset + 1)} to ${count(offset + rows.length)} of ${count(found)}`;
  const none = total ? "No open session matches." : "No session is open.";
  setText(byId("range"), rows.length ? range : none);
  setText(byId("open-count"), count(total));
  byId("pager").hidden = found <= PAGE_ROWS;
  byId("newer").disabled = offset === 0;
  byId("older").disabled = offset + PAGE_ROWS >= found;
}

function cells({ id, reference, mode, state, authenticated, flags, created_at }) {
  const link = html("a", { href: `#${id}`, class: reference ? "" : "code" }, reference || id);
  return [link, chip(state), yesOrNo(authenticated), listed(flags), mode, timeOfDay(created_at)];
}
