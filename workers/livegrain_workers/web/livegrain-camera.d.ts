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
  | "slow_camera"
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

/** Left and right are the person's own. */
export type Action = "hold" | "left" | "right" | "up" | "nearer" | "mouth";

export type Cause = "first" | "requested" | "random" | "source";

export type Failure =
  | "too_slow"
  | "too_early"
  | "wrong_move"
  | "connection"
  | "missed"
  | "break"
  | "spoof"
  | "face_mismatch";

export type Break =
  "face_lost" | "face_jumped" | "face_crossed" | "picture_cut" | "video_gap" | "reconnected";

export interface Prompt {
  action: Action;
  /** From 1, and 0 during `hold`. */
  step: number;
  steps: number;
  remaining_s: number;
  /** How much of the move has been made, from 0 to 1. */
  progress: number;
}

export interface Challenge {
  /** The same for each of its tries. */
  id: string;
  cause: Cause;
  status: "waiting" | "running" | "passed" | "failed";
  /** The person has said that they are ready, so the try starts once their face is verified. */
  ready: boolean;
  /** Why the last try failed. */
  reason: Failure | Hint | "ended" | null;
  tries_left: number;
  /** The time left to pass a spot check. */
  due_in_s: number | null;
}

export interface Status {
  phase: Phase;
  session: string | null;
  mode: "check" | "continuous" | null;
  assurance: "challenged" | "passive" | null;
  /** Null while no video is being sent. `stale` after 3 s with no word from the server. */
  state: State | null;
  authenticated: boolean;
  /** Why the session is not authenticated, why it ended, or more about an error. */
  reasons: string[];
  hint: Hint | null;
  /** `match`: the person should look at the camera. `confirmation`: your backend must confirm. */
  needs: "match" | "confirmation" | null;
  /** From 0 to 1. */
  progress: number;
  /** How a `check` ended. */
  result: Result | null;
  /** `running` includes the wait for the person to be ready. */
  challenge: "running" | "passed" | "failed" | null;
  challenge_details: Challenge | null;
  prompt: Prompt | null;
  /** The label of the camera in use. */
  camera: string | null;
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
  | "ready"
  | "authenticated"
  | "match"
  | "pending_advice"
  | "confirm_advice"
  | "spoof_advice"
  | "different_person_advice"
  | "spot_check"
  | "press_ready"
  | "countdown"
  | "turn_centre"
  | "watch"
  | "turn_left"
  | "turn_right"
  | "move_up"
  | "move_nearer"
  | "move_mouth"
  | "come_back"
  | "step"
  | "tries_left"
  | "out_of_tries"
  | "out_of_tries_advice"
  | "failed_unseen"
  | "ended_expired"
  | "ended_challenge_failed"
  | "ended_face_mismatch"
  | "ended_too_much_doubt"
  | "ended_challenge_required"
  | "ended_collecting_evidence"
  | "ended_no_fresh_evidence"
  | "last_hint"
  | "session_lost"
  | "slow_connection"
  | "challenge_passed"
  | "challenge_failed"
  | Exclude<Phase, "running" | "failed">
  | State
  | Hint
  | ErrorCode
  | `break_${Break}`
  | `failed_${Failure}`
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
  /** Does what the Ready button does: starts the challenge that is waiting, or another try. */
  ready(): Promise<void>;
}

declare global {
  interface HTMLElementTagNameMap {
    "livegrain-camera": LivegrainCamera;
  }

  // The events bubble, so any ancestor can listen.
  interface GlobalEventHandlersEventMap {
    "livegrain-change": CustomEvent<Status>;
    "livegrain-challenge": CustomEvent<
      { session: string } & Pick<Challenge, "id" | "cause" | "due_in_s">
    >;
    "livegrain-end": CustomEvent<{ session: string; result: Result | null }>;
    "livegrain-error": CustomEvent<{ code: ErrorCode; message: string; cause: unknown }>;
  }
}
