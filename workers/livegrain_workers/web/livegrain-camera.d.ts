// Types for /livegrain-camera.js. Nothing here is proof for a backend, which asks the server.

export type Phase =
  "idle" | "starting" | "connecting" | "running" | "reconnecting" | "ended" | "failed";

export type State =
  | "pending"
  | "live"
  | "spoof"
  | "no_face"
  | "multiple_faces"
  | "poor_quality"
  | "different_person"
  | "stale"
  | "ended";

export type Hint =
  | "no_face"
  | "multiple_faces"
  | "too_dark"
  | "backlit"
  | "blurred"
  | "too_far"
  | "too_near"
  | "turned_away"
  | "covered"
  | "frozen"
  | "looping";

export type Result = "live" | "spoof" | "inconclusive";

export type ErrorCode =
  | "permission_denied"
  | "no_camera"
  | "camera_in_use"
  | "camera_unplugged"
  | "insecure_origin"
  | "unsupported_browser"
  | "udp_blocked"
  | "server_full"
  | "server_unreachable"
  | "rate_limited"
  | "invalid_token"
  | "origin_not_allowed"
  | "session_ended"
  | "opened_elsewhere"
  | "unexpected";

export interface Prompt {
  /** The person's own left or right. */
  action: "left" | "right" | "centre";
  step: number;
  steps: number;
  remaining_s: number;
}

export interface Status {
  phase: Phase;
  session: string | null;
  mode: "check" | "continuous" | null;
  /** Null while no video is being sent. `stale` after 3 s with no word from the server. */
  state: State | null;
  authenticated: boolean;
  hint: Hint | null;
  /** From 0 to 1. */
  progress: number;
  /** How a `check` ended. */
  result: Result | null;
  challenge: "running" | "passed" | "failed" | null;
  prompt: Prompt | null;
  /** The latest windows' votes. Empty outside the demo. */
  votes: { index: number; live: boolean }[];
  error: ErrorCode | null;
}

export type TextKey =
  | "label"
  | "preview"
  | "picker"
  | "camera_name"
  | "progress"
  | "start"
  | "stop"
  | "retry"
  | "authenticated"
  | "step"
  | "challenge_passed"
  | "challenge_failed"
  | Exclude<Phase, "running" | "failed">
  | State
  | Hint
  | ErrorCode
  | `turn_${Prompt["action"]}`
  | `result_${Result}`;

export const ENGLISH: Readonly<Record<TextKey, string>>;

export class LivegrainCamera extends HTMLElement {
  /** The session's browser token. A different one leaves the current session. */
  token: string;
  /** Translations. A missing key falls back to English. */
  text: Partial<Record<TextKey, string>>;
  /** Computed on each read, so it is never older than the server's last 3 s. */
  readonly status: Status;
  readonly state: State | null;
  readonly authenticated: boolean;
  /** Turns the camera on. A failure comes as a `livegrain-error` event. */
  start(token?: string): void;
  /** Turns the camera off, and resolves once the server knows. `start()` resumes the session. */
  stop(): Promise<void>;
}

declare global {
  interface HTMLElementTagNameMap {
    "livegrain-camera": LivegrainCamera;
  }

  // The events bubble, so any ancestor can listen.
  interface GlobalEventHandlersEventMap {
    "livegrain-change": CustomEvent<Status>;
    "livegrain-end": CustomEvent<{ session: string; result: Result | null }>;
    "livegrain-error": CustomEvent<{ code: ErrorCode; message: string; cause: unknown }>;
  }
}
