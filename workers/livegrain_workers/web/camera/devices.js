// The person's cameras.
import { cameraFailure, Failure } from "./errors.js";

// The person watches a smooth picture. The encoder thins it to what the server asks for.
const PREVIEW_FPS = 30;

export function requireSupport() {
  if (!isSecureContext) throw new Failure("insecure_origin");
  if (!navigator.mediaDevices || !globalThis.RTCPeerConnection || !AbortSignal.any) {
    throw new Failure("unsupported_browser");
  }
}

/** The chosen camera's track, or the front camera's if none was chosen or that one is gone. */
export async function openCamera({ width, height, fps }, deviceId) {
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "user" };
  try {
    const video = { width, height, frameRate: Math.max(fps, PREVIEW_FPS), ...which };
    return (await navigator.mediaDevices.getUserMedia({ video })).getVideoTracks()[0];
  } catch (error) {
    const failure = cameraFailure(error);
    if (deviceId && failure.code === "no_camera") return openCamera({ width, height, fps });
    throw failure;
  }
}

/** Browsers give ids and names only once the person has allowed a camera. */
export async function listCameras() {
  const devices = (await navigator.mediaDevices?.enumerateDevices()) ?? [];
  return devices.filter((device) => device.kind === "videoinput" && device.deviceId);
}
