// Every word that the component shows or speaks, and which of them a status calls for.

export const ENGLISH = Object.freeze({
  label: "Camera check",
  preview: "Your camera's picture",
  picker: "Camera",
  camera_name: "Camera {number}",
  progress: "Progress of the check",
  start: "Start camera",
  stop: "Stop camera",
  retry: "Try again",

  idle: "The camera is off.",
  starting: "Starting the camera. Allow it if your browser asks.",
  connecting: "Connecting…",
  reconnecting: "The connection was lost. Reconnecting…",

  pending: "Look at the camera for a moment.",
  authenticated: "You are verified.",
  live: "We can see you, and still need to confirm that it is you.",
  spoof: "We could not confirm that a live person is present.",
  different_person: "This face does not match the one expected.",
  poor_quality: "The picture is not clear enough.",
  stale: "Waiting for the connection to catch up…",
  ended: "The session has ended.",

  no_face: "Move your face into the oval.",
  multiple_faces: "Make sure that only you are in the picture.",
  too_dark: "It is too dark. Turn on a light or face a window.",
  backlit: "The light is behind you. Turn to face it.",
  blurred: "The picture is blurred. Hold still, or wipe the lens.",
  too_far: "Move closer to the camera.",
  too_near: "Move back a little.",
  turned_away: "Look straight at the camera.",
  covered: "Make sure that nothing covers your face.",
  frozen: "The picture has frozen. Check your camera.",
  looping: "The picture is repeating itself. Choose your real camera.",

  turn_left: "Turn your head to your left.",
  turn_right: "Turn your head to your right.",
  turn_centre: "Look straight ahead, and hold still.",
  step: "Step {step} of {steps}",
  challenge_passed: "Head turns confirmed.",
  challenge_failed: "The head turns were not confirmed.",

  result_live: "The check is complete. Thank you.",
  result_spoof: "We could not confirm that a live person is present.",
  result_inconclusive: "We could not finish the check.",

  permission_denied: "The camera is blocked. Allow it in this site's settings, then try again.",
  no_camera: "No camera was found. Connect one, then try again.",
  camera_in_use: "The camera is busy. Close any other app that uses it, then try again.",
  camera_unplugged: "The camera was disconnected. Connect it, then try again.",
  insecure_origin: "The camera needs a secure page. Open this one with https.",
  unsupported_browser: "This browser cannot send video. Update it, or use another.",
  udp_blocked: "This network blocks video. Try another network, or turn off your VPN.",
  server_full: "The service is busy. Try again in a moment.",
  server_unreachable: "The service cannot be reached. Check your connection, then try again.",
  rate_limited: "There have been too many attempts. Wait a little, then try again.",
  invalid_token: "This check has expired or was already used. Start a new one.",
  origin_not_allowed: "This check belongs to another site.",
  session_ended: "The session has ended.",
  opened_elsewhere: "The check is now open in another tab.",
  unexpected: "Something went wrong. Try again.",
});

/** A lookup in `overrides`, then English, that fills each {name} from `values`. */
export function translator(overrides) {
  return (key, values = {}) => {
    const text = overrides[key] ?? ENGLISH[key] ?? "";
    return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
  };
}

/** The key of the one line that the person most needs. */
export function headlineKey({ phase, state, authenticated, hint, result, prompt, error }) {
  if (error) return error;
  if (phase === "ended" && result) return `result_${result}`;
  if (phase !== "running") return phase;
  if (prompt) return `turn_${prompt.action}`;
  if (authenticated) return "authenticated";
  return hint in ENGLISH ? hint : state;
}

export function toneOf({ state, authenticated, hint, result, prompt, error }) {
  if (prompt) return "neutral";
  if (error || result === "spoof" || ["spoof", "different_person"].includes(state)) return "bad";
  if (authenticated || result === "live") return "good";
  return hint || result || ["stale", "live"].includes(state) ? "warning" : "neutral";
}
