// The demo page. It makes its own sessions, which in a real deployment is the backend's job.
import "../../livegrain-camera.js";
import { setText } from "../dom.js";
import { plotVotes } from "./plot.js";
import { spoken, STATES, toneOf } from "./states.js";

const SLOTS = 40;
const NONE = "–";
const OFF = "Press Start. The server judges the video as it arrives, and stores none of it.";
const AFTER_A_BREAK =
  "Live, but the face was lost for a while, so this could be someone else. A backend would " +
  "confirm the person now. Here, stop and start again.";
const AFTER_A_FAILED_CHALLENGE = "Live, but not authenticated, because the challenge failed.";

const byId = (id) => document.getElementById(id);
const camera = document.querySelector("livegrain-camera");
const isOn = () => !["idle", "ended", "failed"].includes(camera.status.phase);

async function post(path, body) {
  setText(byId("problem"), "");
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    const reply = await response.json();
    if (response.ok) return reply;
    setText(byId("problem"), reply.error.message);
  } catch {
    setText(byId("problem"), "The server cannot be reached. Is it still running?");
  }
}

async function toggle() {
  if (isOn()) return camera.stop();
  const mode = document.querySelector("[name=mode]:checked").value;
  const session = await post("demo/sessions", { mode });
  if (session) camera.start(session.token);
}

function meaningOf({ state, authenticated, result, mode, challenge }) {
  if (result) return "The check is over, and this is its result.";
  if (state === "live" && !authenticated && mode === "continuous" && challenge !== "running") {
    return challenge === "failed" ? AFTER_A_FAILED_CHALLENGE : AFTER_A_BREAK;
  }
  return STATES[state]?.meaning ?? OFF;
}

function showVotes(votes) {
  const bars = votes.map((vote) => ({ ...vote, strength: 1, title: `Window ${vote.index}` }));
  plotVotes(byId("votes"), bars, { slots: SLOTS, above: "live", below: "attack" });
}

function show() {
  const status = camera.status;
  const verdict = status.result ?? status.state ?? (isOn() ? status.phase : "off");
  setText(byId("state"), spoken(verdict));
  byId("state").dataset.tone = toneOf(verdict);
  setText(byId("meaning"), meaningOf(status));
  setText(byId("authenticated"), status.authenticated ? "yes" : "no");
  setText(byId("hint"), spoken(status.hint ?? NONE));
  setText(byId("challenge-status"), status.challenge ?? NONE);
  setText(byId("session"), status.session ?? NONE);
  if (status.session) byId("session").href = `console#${status.session}`;
  else byId("session").removeAttribute("href");

  setText(byId("toggle"), isOn() ? "Stop" : "Start");
  byId("mode").disabled = isOn();
  if (status.mode && isOn()) document.querySelector(`[value=${status.mode}]`).checked = true;
  byId("challenge").disabled = status.phase !== "running" || status.challenge === "running";
  showVotes(status.votes);
}

byId("toggle").addEventListener("click", toggle);
byId("challenge").addEventListener("click", () => {
  post(`demo/sessions/${camera.status.session}/challenge`, {});
});
camera.addEventListener("livegrain-change", show);
show();
