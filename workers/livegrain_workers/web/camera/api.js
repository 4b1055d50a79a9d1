// The server's /v1/browser endpoints.
import { Failure, serverFailure } from "./errors.js";

const REQUEST_TIMEOUT_MS = 15000;
// The server sends an event every second, so a stream this quiet has lost its connection.
const SILENCE_TIMEOUT_MS = 5000;
const MAX_LABEL_CHARS = 200;

export class Api {
  #base;
  #key;

  constructor(server, key) {
    this.#base = new URL("v1/browser/", server);
    this.#key = key;
  }

  join(token) {
    return this.#json("join", { token });
  }

  config() {
    return this.#json("config");
  }

  offer(sdp, signal) {
    return this.#json("offer", { sdp }, signal);
  }

  /** A fresh `config` if the process that holds `connection` has stopped, or else null. */
  async probe(connection, signal) {
    return (await this.#json("probe", { connection }, signal)).config;
  }

  /** Names the camera, and times a round trip so that a challenge can allow for the network. */
  async describe(label, signal) {
    const askedMs = performance.now();
    await this.#call("config", null, signal);
    const delay_s = (performance.now() - askedMs) / 1000;
    label = [...label].slice(0, MAX_LABEL_CHARS).join("");
    await this.#call("camera", { label, delay_s }, signal);
  }

  async ready(signal) {
    await this.#call("ready", {}, signal);
  }

  /** Never fails: without it the server finds out from the video's silence. */
  async leave(connection) {
    const signal = AbortSignal.timeout(SILENCE_TIMEOUT_MS);
    const body = JSON.stringify({ connection });
    await this.#fetch("leave", { method: "POST", body, keepalive: true, signal }).catch(() => {});
  }

  /** Calls `onEvent` until the stream breaks, then throws. EventSource cannot send a key. */
  async listen(onEvent, stopped) {
    const silence = new AbortController();
    const watch = () => setTimeout(() => silence.abort(), SILENCE_TIMEOUT_MS);
    let timer = watch();
    try {
      const signal = AbortSignal.any([stopped, silence.signal]);
      const response = await this.#fetch("events", { signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = ""; ;) {
        const { value, done } = await reader.read().catch(unreachable);
        if (done) unreachable();
        const lines = (rest + value).split("\n");
        rest = lines.pop();
        for (const line of lines.filter((each) => each.startsWith("data:"))) {
          clearTimeout(timer);
          timer = watch();
          onEvent(JSON.parse(line.slice("data:".length)));
        }
      }
    } finally {
      clearTimeout(timer);
    }
  }

  async #json(path, body, stopped) {
    return (await this.#call(path, body, stopped)).json().catch(unreachable);
  }

  #call(path, body, stopped) {
    const timeout = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const signal = stopped ? AbortSignal.any([stopped, timeout]) : timeout;
    const post = body && { method: "POST", body: JSON.stringify(body) };
    return this.#fetch(path, { ...post, signal });
  }

  async #fetch(path, options) {
    const headers = {};
    if (this.#key) headers.Authorization = `Bearer ${this.#key}`;
    if (options.body) headers["Content-Type"] = "application/json";
    const request = { ...options, headers, cache: "no-store" };
    const response = await fetch(new URL(path, this.#base), request).catch(unreachable);
    if (!response.ok) throw await serverFailure(response);
    return response;
  }
}

function unreachable(cause) {
  throw new Failure("server_unreachable", { cause });
}
