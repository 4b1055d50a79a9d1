// One run of the camera, from Start until it is stopped, fails, or the session ends.
//
// Video and events reconnect apart from each other: new video is a break in the session, which
// a dropped event stream must not cause.
import { openCamera, requireSupport } from "./devices.js";
import { Failure } from "./errors.js";
import { Sender } from "./sender.js";
import { backOff, until } from "./waiting.js";

// Once a token is spent, these mean that the server has forgotten the session or changed its key.
const FORGOTTEN = ["invalid_token", "session_ended"];

export class Run {
  #abort = new AbortController();
  #signal = this.#abort.signal;
  #report;
  #api;
  #sender;
  #sent = false;
  #connection;
  #label = "";

  /** `report` gets partial updates: phase, session, track, event. None comes after the end. */
  constructor(report) {
    this.#report = (update) => this.#signal.aborted || report(update);
  }

  /** Resolves when the session ends or the run is stopped, and rejects with a Failure. */
  async play(seat, token, cameraNames) {
    try {
      requireSupport();
      const { api, session, key } = await seat.take(token);
      this.#api = api;
      const config = await api.config();
      this.#signal.throwIfAborted();
      this.#report({ session });
      const tasks = [this.#listen(), this.#film(config, cameraNames), this.#yieldTo(session, key)];
      await Promise.race(tasks);
    } catch (error) {
      if (this.#signal.aborted) return;
      if (this.#api && FORGOTTEN.includes(error.code)) error.reason = "session_lost";
      throw error instanceof Failure ? error : new Failure("unexpected", { cause: error });
    } finally {
      this.#abort.abort();
    }
  }

  /** Turns the camera off at once. Resolves when the server has been told. */
  async stop() {
    const tell = this.#sent && !this.#signal.aborted;
    this.#abort.abort();
    if (tell) await this.#api.leave(this.#connection);
  }

  get cameraFps() {
    return this.#sender?.cameraFps;
  }

  /** If this fails, the server goes on waiting, and so the Ready button stays. */
  async ready() {
    await this.#describe();
    await this.#api?.ready(this.#signal).catch(() => {});
  }

  /** The session works without it, so a failure is dropped. */
  #describe() {
    return this.#api?.describe(this.#label, this.#signal).catch(() => {});
  }

  /** The picture changed size. A refusal leaves the former limits in place. */
  resized() {
    this.#sender?.fit().catch(() => {});
  }

  async #listen() {
    let [attempt, ended] = [0, false];
    const onEvent = (event) => {
      [attempt, ended] = [0, event.state === "ended"];
      this.#report({ event });
    };
    while (!ended) {
      await this.#api
        .listen(onEvent, this.#signal)
        .catch((error) => ended || backOff(error, attempt++, this.#signal));
    }
  }

  async #film(config, cameraNames) {
    for (;;) {
      const track = await openCamera(config.video, cameraNames);
      const filming = new AbortController();
      const signal = AbortSignal.any([this.#signal, filming.signal]);
      if (signal.aborted) return track.stop();
      signal.addEventListener("abort", () => track.stop());
      this.#label = track.label;
      this.#describe();
      this.#report({ track, phase: this.#sent ? "reconnecting" : "connecting" });
      const gone = until(() => track.readyState === "ended", [[track, "ended"]], signal);
      await Promise.race([gone, this.#send(track, config, signal)]);
      filming.abort();
      // Phones take the camera from a hidden page, and give it back when the person returns.
      if (!document.hidden) throw new Failure("camera_unplugged");
      this.#report({ track: null, phase: "reconnecting" });
      await until(() => !document.hidden, [[document, "visibilitychange"]], this.#signal);
    }
  }

  /** A first connection that fails is an error. Later ones are retried while the session lasts. */
  async #send(track, config, signal) {
    // Relay credentials expire, so each later connection needs a fresh config.
    if (this.#sent) config = null;
    for (let attempt = 0; ; attempt++) {
      let sender;
      try {
        config ??= await this.#api.config();
        this.#sender = sender = new Sender(track, config);
        config = null;
        await sender.connect(this.#api, signal);
        [this.#sent, this.#connection, attempt] = [true, sender.connection, 0];
        this.#report({ phase: "running" });
        config = await sender.lost(this.#api, signal);
        this.#report({ phase: "reconnecting" });
        await until(() => !track.muted, [[track, "unmute"]], signal);
      } catch (error) {
        // The event stream is about to say how it ended, and a check's result must not be lost.
        if (error.code === "session_ended") await until(() => false, [], signal);
        if (!this.#sent) throw error;
        await backOff(error, attempt, signal);
      } finally {
        sender?.close();
      }
    }
  }

  /** A duplicated tab has the same key. The older one gives way, or each would oust the other. */
  #yieldTo(session, key) {
    const tabs = new BroadcastChannel(`livegrain ${session}`);
    this.#signal.addEventListener("abort", () => tabs.close());
    tabs.postMessage(key);
    return new Promise((_, reject) => {
      tabs.onmessage = ({ data }) => {
        const reason = data === key ? undefined : "newer_token";
        reject(new Failure("opened_elsewhere", { reason }));
      };
    });
  }
}
