// The component's error codes. Pages depend on them: add to them, and never rename one.

const CAMERA_CODES = {
  NotAllowedError: "permission_denied",
  SecurityError: "permission_denied",
  NotFoundError: "no_camera",
  OverconstrainedError: "no_camera",
  NotReadableError: "camera_in_use",
  AbortError: "camera_in_use",
};
const SERVER_CODES = [
  "invalid_token",
  "origin_not_allowed",
  "session_ended",
  "server_full",
  "rate_limited",
  "opened_elsewhere",
];
const PASSING = ["server_unreachable", "server_full", "rate_limited", "udp_blocked"];

export class Failure extends Error {
  /** `reason` tells apart the cases of a code that need different words or buttons. */
  constructor(code, { cause, reason, retryAfterS = 0 } = {}) {
    super(code, { cause });
    this.code = code;
    this.reason = reason;
    this.retryAfterS = retryAfterS;
  }

  /** Whether the same attempt may succeed later, with no help from the person. */
  get passing() {
    return PASSING.includes(this.code);
  }
}

export function cameraFailure(cause) {
  return new Failure(CAMERA_CODES[cause.name] ?? "unexpected", { cause });
}

/** A proxy in front of the server may answer with anything, so the body need not be ours. */
export async function serverFailure(response) {
  const error = (await response.json().catch(() => null))?.error;
  const other = response.status >= 500 ? "server_unreachable" : "unexpected";
  return new Failure(SERVER_CODES.includes(error?.code) ? error.code : other, {
    cause: error?.message ?? `HTTP ${response.status}`,
    reason: error?.code === "opened_elsewhere" ? "newer_token" : undefined,
    retryAfterS: Number(response.headers.get("Retry-After")) || 0,
  });
}
