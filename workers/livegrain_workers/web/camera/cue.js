// A prompt without words: a drawn head that makes the move, an arrow, the steps and the time left.
import { html, icon, svg } from "../dom.js";

const ARROW = "M20 12H5M11 5l-7 7 7 7";
// Drawn round the head, in the figure's 64 units.
const MARKS = {
  hold: "M10 19v-9h9M45 10h9v9M54 45v9h-9M19 54h-9v-9",
  left: "M10 25l-6 7 6 7",
  right: "M54 25l6 7-6 7",
  up: "M25 10l7-6 7 6",
  nearer: "M15 15L7 7m0 6V7h6M49 15l8-8m0 6V7h-6M49 49l8 8m0-6v6h-6M15 49l-8 8m0-6v6h6",
};

export class Cue {
  #mark = svg("path");
  #steps = html("div", { class: "steps" });
  #clock = html("div", { class: "clock" });
  #step = { number: null, totalS: 0 };
  node = html(
    "div",
    { class: "cue", part: "cue", "aria-hidden": "true" },
    svg("svg", { class: "figure", viewBox: "0 0 64 64" }, this.#mark, head()),
    icon("arrow", ARROW),
    html("div", { class: "footer" }, this.#steps, html("div", { class: "track" }, this.#clock)),
  );

  show(prompt) {
    this.node.hidden = !prompt;
    this.node.dataset.action = prompt?.action ?? "";
    const number = prompt?.step ?? null;
    if (number !== this.#step.number) {
      // A hold may also follow the last move, while the face is matched.
      if (prompt) this.#begin(prompt, number === 0 && this.#step.number ? Infinity : number);
      this.#step = { number, totalS: prompt?.remaining_s };
    }
    this.#clock.style.scale = `${prompt?.remaining_s / this.#step.totalS || 0} 1`;
  }

  #begin({ action, steps }, step) {
    this.#mark.setAttribute("d", MARKS[action] ?? "");
    const stage = (number) => (number < step ? "done" : number === step ? "now" : "");
    const dots = Array.from({ length: steps }, (_, at) => html("i", { class: stage(at + 1) }));
    this.#steps.replaceChildren(...dots);
  }
}

function head() {
  const features = svg(
    "g",
    { class: "features" },
    svg("path", { class: "eyes", d: "M26.5 27.5v1M37.5 27.5v1" }),
    svg("path", { class: "nose", d: "M32 31v4" }),
    svg("ellipse", { class: "lips", cx: 32, cy: 41.5, rx: 4.5, ry: 5 }),
  );
  return svg("g", { class: "head" }, svg("ellipse", { cx: 32, cy: 32, rx: 16, ry: 19 }), features);
}
