// Window votes as bars: live above the line, attack below it, and a gap where a window is missing.
import { svg } from "../dom.js";

const DECIDING_WINDOWS = 5;
const REACH_PERCENT = 36;
const LEAST_PERCENT = 2;

/** `votes` are {index, live, strength (0 to 1), title}, oldest first. The last `slots` fit. */
export function plotVotes(container, votes, { slots, above, below }) {
  const width = 100 / slots;
  const bars = [];
  let slot = slots;
  for (let i = votes.length - 1; i >= 0; i--) {
    const skipped = i + 1 < votes.length && votes[i + 1].index !== votes[i].index + 1;
    slot -= skipped ? 2 : 1;
    if (slot < 0) break;
    bars.push(bar(votes[i], slot * width, width));
  }
  const live = bars.filter((each) => each.dataset.tone === "good").length;
  const shaded = DECIDING_WINDOWS * width;
  const shade = { x: `${100 - shaded}%`, width: `${shaded}%`, height: "100%", rx: 4 };
  container.replaceChildren(
    svg(
      "svg",
      { role: "img", "aria-label": `${live} of the last ${bars.length} windows voted live` },
      svg("rect", { class: "deciding", ...shade }),
      ...bars,
      svg("line", { x2: "100%", y1: "50%", y2: "50%" }),
      svg("text", { y: "9%" }, above),
      svg("text", { y: "98%" }, below),
    ),
  );
}

function bar({ live, strength, title }, left, width) {
  const height = Math.max(LEAST_PERCENT, strength * REACH_PERCENT);
  const attributes = {
    "data-tone": live ? "good" : "bad",
    x: `${left + width * 0.14}%`,
    y: `${live ? 50 - height : 50}%`,
    width: `${width * 0.72}%`,
    height: `${height}%`,
    rx: 1.5,
  };
  return svg("rect", attributes, svg("title", {}, title));
}
