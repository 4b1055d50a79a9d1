// One WebRTC connection that carries one camera track to the server.
import { Failure } from "./errors.js";
import { until } from "./waiting.js";

const CONNECT_TIMEOUT_MS = 10000;
// A new connection is a break in the session, so a stumbling one gets a moment to recover.
const RECOVERY_MS = 2000;
// Browsers take ten seconds to give up on a server that has died. It reports every second, so this
// much silence means that it has been gone for over three, and the session is stale already.
const SILENCE_MS = 4500;
const POLL_MS = 250;

export class Sender {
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
    const sdp = await api.offer(peer.localDescription.sdp, signal);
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

  /** Resolves when the connection is past recovery. */
  async lost(signal) {
    let heard = { at: performance.now() };
    do {
      while (!(await this.#untilState(["disconnected", "failed", "closed"], signal, POLL_MS))) {
        const now = { received: await this.#bytesReceived(), at: performance.now() };
        // A browser that keeps no such count is left to notice by itself.
        if (!now.received || now.received !== heard.received) heard = now;
        else if (now.at - heard.at > SILENCE_MS && !this.#rtp.track.muted) return;
      }
    } while (await this.#untilState(["connected"], signal, RECOVERY_MS));
  }

  async #bytesReceived() {
    const stats = [...(await this.#peer.getStats()).values()];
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
