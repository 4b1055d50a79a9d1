// <livegrain-camera>: its attributes, methods and events. livegrain-camera.d.ts describes them.
import { listCameras } from "./devices.js";
import { Run } from "./run.js";
import { Seat } from "./seat.js";
import { FRESH_MS, now, statusOf } from "./status.js";
import { translator } from "./text.js";
import { View } from "./view.js";

const SERVER = new URL("../../", import.meta.url);
const CURED_BY_PLUGGING_IN = ["no_camera", "camera_unplugged"];

export class LivegrainCamera extends HTMLElement {
  static observedAttributes = ["token"];

  #view = new View(this.attachShadow({ mode: "open" }));
  #facts = { phase: "idle" };
  #text = {};
  #run = null;
  #left = Promise.resolve();
  #seat = null;
  #deviceId = undefined;
  #attached = null;
  #staleTimer = 0;
  #announced = JSON.stringify(this.status);

  constructor() {
    super();
    const { button, picker, video } = this.#view;
    button.addEventListener("click", () => (this.#run ? this.stop() : this.start()));
    video.addEventListener("resize", () => this.#run?.resized());
    picker.addEventListener("change", () => {
      this.#deviceId = picker.value;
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

  attributeChangedCallback(_, before, after) {
    if (!this.#attached || before === after || this.#place.holds(after)) return;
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
    const playing = run.play(this.#place, this.token, this.#deviceId ?? this.#place.deviceId);
    const failure = await playing.catch((error) => error);
    if (this.#run === run) this.#finish(failure);
  }

  #finish(failure) {
    this.#place.note({ on: false });
    const { session, event } = this.#facts;
    const error = failure?.code;
    this.#halt(error ? { phase: "failed", session, error } : { phase: "ended", session, event });
    if (!error) return this.#emit("end", { session, result: event.result });
    const message = translator(this.#text)(error);
    this.#emit("error", { code: error, message, cause: failure.cause });
    this.#listCameras();
  }

  #update({ track, ...update }) {
    Object.assign(this.#facts, update);
    if (track !== undefined) this.#view.showTrack(track);
    if (track) {
      this.#deviceId = track.getSettings().deviceId;
      this.#place.note({ on: true, deviceId: this.#deviceId });
      this.#listCameras();
    }
    // What the server said of the last connection says nothing of this one.
    if (update.phase === "running") this.#facts.heard = null;
    if (update.event) {
      this.#facts.heard = now();
      clearTimeout(this.#staleTimer);
      this.#staleTimer = setTimeout(() => this.#draw(), FRESH_MS + 10);
    }
    this.#draw();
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
    this.#view.show(status, translator(this.#text), { active: Boolean(this.#run), startable });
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
