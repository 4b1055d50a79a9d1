// What the component tells the page. It fails closed: silence or lost video is never `live`.

export const FRESH_MS = 3000;

/** Both clocks: the steady one may stop while a laptop sleeps, and the other can be set back. */
export function now() {
  return { steadyMs: performance.now(), wallMs: Date.now() };
}

function isFresh(heard) {
  const { steadyMs, wallMs } = now();
  return Math.max(steadyMs - heard.steadyMs, wallMs - heard.wallMs) < FRESH_MS;
}

function stateOf({ phase, event, heard }) {
  if (phase === "ended") return "ended";
  if (phase === "reconnecting") return "stale";
  if (phase !== "running") return null;
  if (!heard) return "pending";
  return isFresh(heard) ? event.state : "stale";
}

export function statusOf(facts) {
  const { phase, session = null, error = null, event, heard } = facts;
  const state = stateOf(facts);
  const current = phase === "running" && heard && state === event.state ? event : null;
  return {
    phase,
    session,
    mode: event?.mode ?? null,
    state,
    authenticated: current?.authenticated === true,
    hint: current?.hint ?? null,
    progress: current?.progress ?? 0,
    result: event?.result ?? null,
    challenge: event?.challenge?.status ?? null,
    prompt: current?.challenge?.prompt ?? null,
    votes: event?.votes ?? [],
    error,
  };
}
