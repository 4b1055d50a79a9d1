// The component's shadow tree. It draws a status and decides nothing.
import { html, setText, svg } from "../dom.js";
import { STYLES } from "./styles.js";
import { headlineKey, toneOf } from "./text.js";

const OVAL = "M50 12a29 38 0 0 1 0 76a29 38 0 0 1 0 -76z";
const ICONS = {
  camera: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  good: "M5 12.5l4.5 4.5L19 7.5",
  bad: "M12 5v9M12 18.5v.5",
  arrow: "M20 12H5M11 5l-7 7 7 7",
};
// With these, only the page can help: pressing the button would fail the same way.
const FINAL_ERRORS = [
  "insecure_origin",
  "unsupported_browser",
  "invalid_token",
  "origin_not_allowed",
  "session_ended",
];

function icon(name, path) {
  const attributes = { class: name, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: path }));
}

export class View {
  video = html("video", { part: "video", playsinline: "", disablepictureinpicture: "" });
  picker = html("select", { part: "picker" });
  button = html("button", { part: "button", type: "button" });
  #ring = svg("path", { class: "ring", d: OVAL, pathLength: 1 });
  #progress = svg(
    "svg",
    { class: "guide", part: "guide", viewBox: "0 0 100 100", role: "progressbar" },
    svg("path", { class: "shade", d: `M-300 -300h700v700h-700z${OVAL}` }),
    svg("path", { class: "oval", d: OVAL }),
    this.#ring,
  );
  #symbol = icon("symbol", ICONS.camera);
  #stage = html("div", { class: "stage", part: "stage" }, this.video, this.#progress, this.#symbol);
  #headline = html("span", { class: "headline", part: "message" });
  #detail = html("span", { class: "detail", part: "detail" });
  #clock = html("div", { class: "clock", "aria-hidden": "true" });
  #message = html("div", { class: "message", role: "status" }, this.#headline, this.#detail);
  #frame = html("div", { class: "frame", part: "frame", role: "group" });
  #step = { number: 0, totalS: 0 };

  constructor(root) {
    root.adoptedStyleSheets = [STYLES];
    this.video.muted = this.video.autoplay = true;
    this.video.addEventListener("resize", () => {
      const { videoWidth, videoHeight } = this.video;
      if (videoHeight) this.#stage.style.setProperty("--shape", videoWidth / videoHeight);
    });
    this.#stage.append(icon("arrow", ICONS.arrow), this.#clock);
    const controls = html("div", { class: "controls", part: "controls" }, this.picker, this.button);
    this.#frame.append(this.#stage, this.#message, controls);
    root.append(this.#frame);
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

  show(status, t, { active, startable }) {
    const { phase, error, prompt, progress } = status;
    const tone = toneOf(status);
    Object.assign(this.#frame.dataset, { tone, turn: prompt?.action ?? "" });
    this.#symbol.firstChild.setAttribute("d", ICONS[tone] ?? ICONS.camera);
    this.#ring.style.strokeDashoffset = 1.01 * (1 - progress);
    this.#progress.setAttribute("aria-valuenow", Math.round(progress * 100));
    this.#showClock(prompt);

    // A prompt is timed and an error needs action, so a screen reader interrupts for them.
    this.#message.setAttribute("aria-live", prompt || error ? "assertive" : "polite");
    setText(this.#headline, t(headlineKey(status)));
    const outcome = phase === "running" ? t(`challenge_${status.challenge}`) : "";
    setText(this.#detail, prompt ? t("step", prompt) : outcome);

    const over = phase === "ended" || FINAL_ERRORS.includes(error);
    this.button.hidden = over || !(active || startable);
    this.picker.hidden = over || this.picker.length < 2;
    setText(this.button, t(active ? "stop" : error ? "retry" : "start"));
    this.button.classList.toggle("quiet", active);

    this.#frame.setAttribute("aria-label", t("label"));
    this.video.setAttribute("aria-label", t("preview"));
    this.picker.setAttribute("aria-label", t("picker"));
    this.#progress.setAttribute("aria-label", t("progress"));
  }

  #showClock(prompt) {
    const number = prompt?.step ?? null;
    if (number !== this.#step.number) {
      this.#step = { number, totalS: prompt?.remaining_s ?? 0 };
    }
    this.#clock.style.scale = `${prompt ? prompt.remaining_s / this.#step.totalS : 1} 1`;
  }
}
