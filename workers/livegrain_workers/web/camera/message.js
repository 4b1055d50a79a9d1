// What a status means to the person: the line that they most need, what to do, and the colour.

const PROMPT_KEYS = {
  hold: "turn_centre",
  left: "turn_left",
  right: "turn_right",
  up: "move_up",
  nearer: "move_nearer",
  mouth: "move_mouth",
};
const HINTS = [
  "no_face",
  "multiple_faces",
  "too_dark",
  "backlit",
  "blurred",
  "too_far",
  "too_near",
  "turned_away",
  "covered",
  "slow_camera",
  "frozen",
  "looping",
];
// The server needs about 4 frames a second, and cannot tell where the missing ones were lost.
const ENOUGH_FPS = 6;

/** The challenge that the person has still to pass, or null. */
export function unpassed({ phase, authenticated, challenge_details: challenge }) {
  if (phase !== "running" || !challenge || challenge.status === "passed") return null;
  // In a passive session, the backend can vouch for someone who has failed.
  const excused = authenticated && challenge.status === "failed" && challenge.due_in_s === null;
  return excused ? null : challenge;
}

/** Whether the server is waiting for the person to say that they are ready. */
export function awaitsReady(status) {
  const challenge = unpassed(status);
  if (!challenge?.tries_left || challenge.ready || challenge.status === "running") return false;
  // The challenge could not start in these cases, and something else has to be done first.
  const blocked = ["stale", "spoof", "different_person"].includes(status.state);
  return !blocked && status.needs !== "confirmation";
}

/** `t` is a translator. `lingering` is true once the state has been `pending` for a long time. */
export function messageOf(status, t, { lingering, cameraFps } = {}) {
  let [tone, headline, ...details] = (status.phase === "running" ? running : off)(status, t);
  if (lingering && headline === "pending") details.push(t("pending_advice"));
  if (headline === "slow_camera" && cameraFps >= ENOUGH_FPS) headline = "slow_connection";
  return { tone, headline: t(headline), detail: [...new Set(details)].filter(Boolean).join(" ") };
}

function off({ phase, error, result, reasons }, t) {
  if (error) return ["bad", reasons.includes("session_lost") ? "session_lost" : error];
  if (phase !== "ended") return [phase === "reconnecting" ? "warning" : "neutral", phase];
  if (result === "live") return ["good", "result_live"];
  if (result === "spoof") return ["bad", "result_spoof", t("spoof_advice")];
  const why = reasons.map((each) =>
    HINTS.includes(each) ? t("last_hint", { hint: t(each) }) : t(`ended_${each}`),
  );
  return result ? ["warning", "result_inconclusive", ...why] : ["neutral", "ended", ...why];
}

function running(status, t) {
  const { state, authenticated, hint, needs, reasons, prompt } = status;
  const challenge = unpassed(status);
  if (prompt) {
    const step = prompt.step ? t("step", prompt) : t("watch");
    return ["neutral", PROMPT_KEYS[prompt.action], prompt.step > 1 && t("come_back"), step];
  }
  if (state === "stale") return ["warning", state];
  if (state === "spoof" || state === "different_person") return ["bad", state, t(`${state}_advice`)];
  if (needs === "confirmation") {
    return ["warning", "live", ...reasons.map((each) => t(`break_${each}`)), t("confirm_advice")];
  }
  if (challenge?.tries_left === 0) {
    return ["bad", "out_of_tries", ...whyFailed(challenge, t), t("out_of_tries_advice")];
  }
  if (awaitsReady(status)) {
    if (challenge.status === "waiting") return ["warning", "spot_check", t(hint ?? "press_ready")];
    const left = t("tries_left", { count: challenge.tries_left });
    return ["warning", "challenge_failed", ...whyFailed(challenge, t), hint && t(hint), left];
  }
  if (hint) return ["warning", t(hint) ? hint : state];
  if (needs === "match") return ["warning", "match"];
  if (!authenticated || challenge) return ["neutral", "pending"];
  return ["good", "authenticated", status.challenge === "passed" && t("challenge_passed")];
}

function whyFailed({ reason }, t) {
  return HINTS.includes(reason) ? [t("failed_unseen"), t(reason)] : [t(`failed_${reason}`)];
}
