// The person's cameras, and which of them to use.
import { cameraFailure, Failure } from "./errors.js";
import { load, save } from "./storage.js";

// The person watches a smooth picture. The encoder thins it to what the server asks for.
const PREVIEW_FPS = 30;
const CHOICE = "livegrain camera";

export function requireSupport() {
  if (!isSecureContext) throw new Failure("insecure_origin");
  if (!navigator.mediaDevices || !globalThis.RTCPeerConnection || !AbortSignal.any) {
    throw new Failure("unsupported_browser");
  }
}

/** Which camera is wanted. The person's own choice stands until the page presets another one. */
export class CameraChoice {
  #chosen = load("localStorage", CHOICE);

  /** Some browsers change a camera's id at each visit, so its label is kept too. */
  choose(deviceId, label, preset) {
    this.#chosen = { names: [deviceId, label], preset };
    save("localStorage", CHOICE, this.#chosen);
  }

  /** Ids, or parts of labels, with the most wanted first. */
  names(preset) {
    const chosen = this.#chosen?.preset === preset ? this.#chosen.names : [];
    return [...chosen, preset].filter(Boolean);
  }
}

/** The track of the first camera that one of `names` fits, or else the front camera's. */
export async function openCamera(video, names) {
  const known = await findCamera(names);
  const track = await open(video, known);
  const found = known ?? (await findCamera(names));
  if (!found || found === track.getSettings().deviceId) return track;
  track.stop();
  return open(video, found);
}

async function findCamera(names) {
  const cameras = names.length ? await listCameras() : [];
  const fitting = (name) =>
    cameras.find(({ deviceId, label }) => [deviceId, label].includes(name)) ??
    cameras.find(({ label }) => label.toLowerCase().includes(name.toLowerCase()));
  return names.map(fitting).find(Boolean)?.deviceId;
}

async function open({ width, height, fps }, deviceId) {
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "user" };
  const video = { width, height, frameRate: Math.max(fps, PREVIEW_FPS), ...which };
  try {
    return (await navigator.mediaDevices.getUserMedia({ video })).getVideoTracks()[0];
  } catch (error) {
    throw cameraFailure(error);
  }
}

/** Browsers give ids and names only once the person has allowed a camera. */
export async function listCameras() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices.filter((device) => device.kind === "videoinput" && device.deviceId);
}
