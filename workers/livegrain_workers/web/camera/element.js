// <livegrain-camera>: its attributes, methods and events. livegrain-camera.d.ts describes them.
import { onPress } from "../dom.js";
import { chime } from "./attention.js";
import { CameraChoice, listCameras } from "./devices.js";
import { messageOf } from "./message.js";
import { Run } from "./run.js";
import { Seat } from "./seat.js";
import { FRESH_MS, now, statusOf } from "./status.js";
import { translator } from "./text.js";
import { View } from "./view.js";

const SERVER = new URL("../../", import.meta.url);
const CURED_BY_PLUGGING_IN = ["no_camera", "camera_unplugged"];
const LONG_PENDING_MS = 5000;

export class LivegrainCamera extends HTMLElement {
  static observedAttributes = ["token", "camera"];

  #view = new View(this.attachShadow({ mode: "open" }));
  #facts = { phase: "idle" };
  #text = {};
  #run = null;
  #left = Promise.resolve();
  #seat = null;
  #choice = new CameraChoice();
  #deviceId = undefined;
  #challenged = null;
  #attached = null;
  #staleTimer = 0;
  #announced = JSON.stringify(this.status);

  constructor() {
    super();
    const { button, ready, picker, video } = this.#view;
    onPress(button, () => (this.#run ? this.stop() : this.start()));
    onPress(ready, () => this.ready());
    video.addEventListener("resize", () => this.#run?.resized());
    picker.addEventListener("change", () => {
      this.#choice.choose(picker.value, picker.selectedOptions[0].text, this.getAttribute("camera"));
      if (this.#run) this.#restart();
    });
  }

  get status() {
    return statusOf(this.#facts);
  }

  get state() {
    return this.status.state;
  }

  get authenticated() {
    return this.status.authenticated;
  }

  get token() {
    return this.getAttribute("token") ?? "";
  }

  set token(token) {
    this.setAttribute("token", token ?? "");
  }

  get text() {
    return this.#text;
  }

  set text(overrides) {
    this.#text = { ...overrides };
    this.#draw();
  }

  start(token) {
    if (token) this.token = token;
    if (!this.#run) this.#restart();
  }

  stop() {
    this.#seat?.note({ on: false });
    if (this.#run) this.#halt({ phase: "idle", session: this.#facts.session });
    return this.#left;
  }

  async ready() {
    await this.#run?.ready();
  }

  connectedCallback() {
    if (this.#attached) return this.#view.video.play().catch(() => {});
    // A page may have set these before the module loaded, which hides the setters.
    for (const name of ["text", "token"].filter((each) => Object.hasOwn(this, each))) {
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
    this.#attached = new AbortController();
    const options = { signal: this.#attached.signal };
    navigator.mediaDevices?.addEventListener("devicechange", () => this.#replugged(), options);
    addEventListener("pagehide", () => this.#suspend(), options);
    addEventListener("pageshow", (event) => event.persisted && this.#startUnasked(), options);
    this.#startUnasked();
  }

  disconnectedCallback() {
    // A move within the page is a removal and an insertion, and must not break the session.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#attached?.abort();
      this.#attached = null;
      this.stop();
    });
  }

  attributeChangedCallback(name, before, after) {
    if (!this.#attached || before === after) return;
    if (name === "camera") return this.#run && this.#restart();
    if (this.#place.holds(after)) return;
    this.#halt({ phase: "idle" });
    this.#startUnasked();
  }

  get #place() {
    const given = this.getAttribute("server")?.replace(/\/?$/, "/");
    return (this.#seat ??= new Seat(given ? new URL(given, document.baseURI) : SERVER, this.id));
  }

  #startUnasked() {
    const asked = this.hasAttribute("autostart") && this.token;
    if (asked || this.#place.interrupted(this.token)) this.start();
    this.#draw();
  }

  #suspend() {
    if (this.#run) this.#halt({ phase: "idle" });
  }

  #halt(facts) {
    if (this.#run) this.#left = this.#run.stop();
    this.#run = null;
    this.#view.showTrack(null);
    this.#facts = facts;
    this.#draw();
  }

  async #restart() {
    const run = new Run((update) => this.#update(update));
    if (this.#run) this.#left = this.#run.stop();
    this.#run = run;
    this.#facts = { phase: "starting" };
    this.#draw();
    // So that the session's timeline has the old connection's end before the new one's start.
    await this.#left;
    if (this.#run !== run) return;
    const cameraNames = this.#choice.names(this.getAttribute("camera"));
    const failure = await run.play(this.#place, this.token, cameraNames).catch((error) => error);
    if (this.#run === run) this.#finish(failure);
  }

  #finish(failure) {
    this.#place.note({ on: false });
    const { session, event } = this.#facts;
    const { code: error, reason } = failure ?? {};
    const facts = error ? { phase: "failed", error, reason } : { phase: "ended", event };
    const { headline: message } = messageOf(statusOf(facts), translator(this.#text));
    this.#halt({ ...facts, session });
    if (!error) return this.#emit("end", { session, result: event.result });
    this.#emit("error", { code: error, message, cause: failure.cause });
    this.#listCameras();
  }

  #update({ track, ...update }) {
    Object.assign(this.#facts, update);
    if (track !== undefined) this.#view.showTrack(track);
    if (track) {
      this.#deviceId = track.getSettings().deviceId;
      this.#facts.camera = track.label;
      this.#place.note({ on: true });
      this.#listCameras();
    }
    // What the server said of the last connection says nothing of this one.
    if (update.phase === "running") this.#facts.heard = null;
    if (update.event) {
      this.#facts.heard = now();
      clearTimeout(this.#staleTimer);
      this.#staleTimer = setTimeout(() => this.#draw(), FRESH_MS + 10);
    }
    const pending = this.state === "pending";
    this.#facts.pendingMs = pending ? (this.#facts.pendingMs ?? performance.now()) : null;
    this.#draw();
    if (update.event?.challenge) this.#noteChallenge(update.event.challenge);
  }

  #noteChallenge({ id, cause, status, ready, due_in_s }) {
    if (id === this.#challenged || !["waiting", "running"].includes(status)) return;
    this.#challenged = id;
    this.#emit("challenge", { session: this.#facts.session, id, cause, due_in_s });
    if (status === "waiting" && !ready && !this.hasAttribute("silent")) chime();
  }

  async #listCameras() {
    const cameras = await listCameras();
    this.#view.showCameras(cameras, this.#deviceId, translator(this.#text));
    this.#draw();
    return cameras;
  }

  async #replugged() {
    const known = this.#view.picker.length;
    const added = (await this.#listCameras()).length > known;
    if (added && CURED_BY_PLUGGING_IN.includes(this.#facts.error)) this.start();
  }

  #draw() {
    const status = this.status;
    const startable = Boolean(this.token || this.#seat?.holds());
    const lingering = performance.now() - (this.#facts.pendingMs ?? Infinity) >= LONG_PENDING_MS;
    const seen = { active: Boolean(this.#run), startable, lingering, cameraFps: this.#run?.cameraFps };
    this.#view.show(status, translator(this.#text), seen);
    const summary = JSON.stringify(status);
    if (summary === this.#announced) return;
    this.#announced = summary;
    this.#emit("change", status);
  }

  #emit(name, detail) {
    const options = { detail, bubbles: true, composed: true };
    this.dispatchEvent(new CustomEvent(`livegrain-${name}`, options));
  }
}

if (!customElements.get("livegrain-camera")) {
  customElements.define("livegrain-camera", LivegrainCamera);
}
