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
  const { phase, session = null, error = null, reason, camera = null, event, heard } = facts;
  const state = stateOf(facts);
  const current = phase === "running" && heard && state === event.state ? event : null;
  const { prompt: _, ...challenge } = event?.challenge ?? {};
  return {
    phase,
    session,
    mode: event?.mode ?? null,
    assurance: event?.assurance ?? null,
    state,
    authenticated: current?.authenticated === true,
    reasons: reason ? [reason] : ((phase === "ended" ? event : current)?.reasons ?? []),
    hint: current?.hint ?? null,
    needs: current?.needs ?? null,
    progress: current?.progress ?? 0,
    result: event?.result ?? null,
    // As in the backend's reads, `running` includes the wait for the person to be ready.
    challenge: challenge.status === "waiting" ? "running" : (challenge.status ?? null),
    challenge_details: event?.challenge ? challenge : null,
    prompt: current?.challenge?.prompt ?? null,
    camera,
    votes: event?.votes ?? [],
    error,
  };
}
