// One WebRTC connection that carries one camera track to the server.
import { Failure } from "./errors.js";
import { Silence } from "./silence.js";
import { until } from "./waiting.js";

const CONNECT_TIMEOUT_MS = 10000;
// A new connection is a break in the session, so a stumbling one gets a moment to recover.
const RECOVERY_MS = 2000;
const POLL_MS = 70; // Chromium repeats statistics that are under 50 ms old

export class Sender {
  /** The server's name for this connection, once it has answered. */
  connection;
  /** What the camera itself delivers, before the encoder thins it. */
  cameraFps;
  #peer;
  #rtp;
  #video;
  #fitting = Promise.resolve();

  constructor(track, config) {
    this.#video = config.video;
    this.#peer = new RTCPeerConnection({ iceServers: config.ice_servers });
    this.#rtp = this.#peer.addTransceiver(track, { direction: "sendonly" }).sender;
  }

  async connect(api, signal) {
    const peer = this.#peer;
    // The offer waits for no candidates: the server learns our address, or our relay's, from
    // the checks that reach it.
    await peer.setLocalDescription();
    await this.fit();
    const { sdp, connection } = await api.offer(peer.localDescription.sdp, signal);
    this.connection = connection;
    await peer.setRemoteDescription({ type: "answer", sdp });
    await this.#untilState(["connected", "failed"], signal, CONNECT_TIMEOUT_MS);
    if (peer.connectionState !== "connected") throw new Failure("udp_blocked");
  }

  /** Holds the encoder to the server's limits. Calls queue, since overlapping ones would fail. */
  fit() {
    return (this.#fitting = this.#fitting.catch(() => {}).then(() => this.#setLimits()));
  }

  async #setLimits() {
    const { width, height, fps, bitrate } = this.#video;
    const camera = this.#rtp.track.getSettings();
    const excess = Math.sqrt((camera.width * camera.height) / (width * height));
    const parameters = this.#rtp.getParameters();
    // Texture needs pixels more than it needs frames.
    parameters.degradationPreference = "maintain-resolution";
    Object.assign(parameters.encodings[0], {
      maxBitrate: bitrate,
      maxFramerate: fps,
      scaleResolutionDownBy: excess > 1 ? excess : 1,
    });
    await this.#rtp.setParameters(parameters);
  }

  /** Resolves when the connection is past recovery, with a fresh config if the server gave one. */
  async lost(api, signal) {
    const silence = new Silence(() => api.probe(this.connection, signal));
    do {
      while (!(await this.#untilState(["disconnected", "failed", "closed"], signal, POLL_MS))) {
        const fatal = silence.isFatal(await this.#measure());
        if (fatal && !this.#rtp.track.muted) return silence.advice;
      }
    } while (await this.#untilState(["connected"], signal, RECOVERY_MS));
  }

  /** Notes the camera's rate, and returns the count of bytes received. */
  async #measure() {
    const stats = [...(await this.#peer.getStats()).values()];
    this.cameraFps = stats.find((entry) => entry.type === "media-source")?.framesPerSecond;
    const pairs = stats.filter((entry) => entry.type === "candidate-pair");
    return pairs.reduce((sum, pair) => sum + (pair.bytesReceived ?? 0), 0);
  }

  close() {
    this.#peer.close();
  }

  /** The server hangs up by closing DTLS, which `connectionState` does not show. */
  #untilState(states, signal, timeoutMs) {
    const dtls = this.#rtp.transport;
    const state = () => (dtls.state === "closed" ? "closed" : this.#peer.connectionState);
    const events = [
      [this.#peer, "connectionstatechange"],
      [dtls, "statechange"],
    ];
    return until(() => states.includes(state()), events, signal, timeoutMs);
  }
}
