// The component's shadow tree. It draws a status and decides nothing.
import { html, icon, setText, svg } from "../dom.js";
import { Float } from "./attention.js";
import { Cue } from "./cue.js";
import { awaitsReady, messageOf, unpassed } from "./message.js";
import { STYLES } from "./styles.js";

const OVAL = "M50 88a29 38 0 0 1 0 -76a29 38 0 0 1 0 76z";
const ICONS = {
  camera: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  good: "M5 12.5l4.5 4.5L19 7.5",
  bad: "M12 5v9M12 18.5v.5",
};
// With these errors and reasons, only the page can help: the button would fail the same way.
const FINAL = [
  "insecure_origin",
  "unsupported_browser",
  "invalid_token",
  "origin_not_allowed",
  "session_ended",
  "newer_token",
];

export class View {
  video = html("video", { part: "video", playsinline: "", disablepictureinpicture: "" });
  picker = html("select", { part: "picker" });
  button = html("button", { part: "button", type: "button" });
  ready = html("button", { part: "ready", type: "button", "aria-describedby": "message" });
  #ring = svg("path", { class: "ring", d: OVAL, pathLength: 1 });
  #progress = svg(
    "svg",
    { class: "guide", part: "guide", viewBox: "0 0 100 100", role: "progressbar" },
    svg("path", { class: "shade", d: `M-300 -300h700v700h-700z${OVAL}` }),
    svg("path", { class: "oval", d: OVAL }),
    this.#ring,
  );
  #symbol = icon("symbol", ICONS.camera);
  #cue = new Cue();
  #countdown = html("div", { class: "countdown", part: "countdown", role: "timer" });
  #stage = html("div", { class: "stage", part: "stage" }, this.video, this.#progress, this.#symbol);
  #headline = html("span", { class: "headline", part: "message" });
  #detail = html("span", { class: "detail", part: "detail" });
  #message = html("div", { id: "message", role: "status" }, this.#headline, this.#detail);
  #frame = html("div", { class: "frame", part: "frame", role: "group", tabindex: -1 });
  #root;
  #float;

  constructor(root) {
    this.#root = root;
    root.adoptedStyleSheets = [STYLES];
    this.video.muted = this.video.autoplay = true;
    this.video.addEventListener("resize", () => {
      const { videoWidth, videoHeight } = this.video;
      if (videoHeight) this.#stage.style.setProperty("--shape", videoWidth / videoHeight);
    });
    this.#stage.append(this.#cue.node, this.#countdown);
    const controls = html("div", { class: "controls", part: "controls" });
    controls.append(this.ready, this.picker, this.button);
    this.#frame.append(this.#stage, html("div", { class: "words" }, this.#message, controls));
    const place = html("div", { class: "place" }, this.#frame);
    this.#float = new Float(place, this.#frame);
    root.append(place);
  }

  showTrack(track) {
    this.video.srcObject = track && new MediaStream([track]);
    this.video.classList.toggle("mirrored", track?.getSettings().facingMode !== "environment");
    this.#frame.classList.toggle("filming", Boolean(track));
  }

  showCameras(cameras, chosenId, t) {
    const options = cameras.map(({ deviceId, label }, index) => {
      const name = label || t("camera_name", { number: index + 1 });
      return new Option(name, deviceId, false, deviceId === chosenId);
    });
    this.picker.replaceChildren(...options);
  }

  show(status, t, { active, startable, ...measured }) {
    const { error, prompt } = status;
    const { tone, headline, detail } = messageOf(status, t, measured);
    const [challenge, awaited] = [unpassed(status), awaitsReady(status)];
    const underWay = Boolean(prompt || awaited || challenge?.ready);
    this.#frame.dataset.tone = tone;
    this.#frame.classList.toggle("calm", tone === "good" || status.phase === "ended");
    this.#frame.classList.toggle("prompting", Boolean(prompt));
    this.#frame.classList.toggle("calling", awaited);
    this.#float.want(underWay);

    this.#symbol.firstChild.setAttribute("d", ICONS[tone] ?? ICONS.camera);
    const progress = (prompt ?? status).progress;
    this.#ring.style.strokeDashoffset = 1.01 * (1 - progress);
    this.#progress.setAttribute("aria-valuenow", Math.round(progress * 100));
    this.#cue.show(prompt);
    const seconds = challenge?.due_in_s ?? null;
    this.#countdown.hidden = seconds === null || Boolean(prompt);
    setText(this.#countdown, seconds === null ? "" : t("countdown", { seconds }));

    // A challenge is timed and an error needs action, so a screen reader interrupts for them.
    this.#message.setAttribute("aria-live", underWay || error ? "assertive" : "polite");
    setText(this.#headline, headline);
    setText(this.#detail, detail);
    this.#showControls(status, t, { active, startable, awaited });

    this.#frame.setAttribute("aria-label", t("label"));
    this.video.setAttribute("aria-label", t("preview"));
    this.picker.setAttribute("aria-label", t("picker"));
    this.#progress.setAttribute("aria-label", t("progress"));
  }

  #showControls({ phase, error, reasons }, t, { active, startable, awaited }) {
    const focused = this.#root.activeElement;
    const over = phase === "ended" || (error && [error, ...reasons].some((c) => FINAL.includes(c)));
    this.button.hidden = over || !(active || startable);
    this.picker.hidden = over || this.picker.length < 2;
    this.ready.hidden = !awaited;
    setText(this.button, t(active ? "stop" : error ? "retry" : "start"));
    setText(this.ready, t("ready"));
    this.button.classList.toggle("quiet", active);
    // The frame holds the focus for a control that goes, and hands it back to Ready.
    if (focused?.hidden) this.#frame.focus({ preventScroll: true });
    else if (focused === this.#frame && awaited) this.ready.focus({ preventScroll: true });
  }
}
