// The demo page. It also plays the backend: it makes sessions, confirms, and grants tries.
import "../../livegrain-camera.js";
import { onPress, setText } from "../dom.js";
import { plotVotes } from "./plot.js";
import { listed, NONE, spoken, STATES, toneOf } from "./states.js";
import { yesOrNo } from "./units.js";

const SLOTS = 40;
const OFF = "Press Start. The server judges the video as it arrives, and stores none of it.";

const byId = (id) => document.getElementById(id);
const camera = document.querySelector("livegrain-camera");
const options = byId("options");
const isOn = () => !["idle", "ended", "failed"].includes(camera.status.phase);
let creating = false;

camera.text = {
  confirm_advice: "This session has no face matching, so press Confirm.",
  different_person_advice: "Look straight at the camera. If it is you, press Confirm.",
  out_of_tries_advice: "A backend can grant more. Here, the button below does.",
  session_lost: "The server has restarted, and has forgotten this session. Press Start.",
};

/** The reply, or nothing once the problem is on the page. */
async function post(path, body = {}) {
  setText(byId("problem"), "");
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    const reply = await response.json();
    if (response.ok) return reply;
    // The session moved on between the press and the call, and the page shows how.
    if (reply.error.code !== "conflict") setText(byId("problem"), reply.error.message);
  } catch {
    setText(byId("problem"), "The server cannot be reached. Is it still running?");
  }
}

async function toggle() {
  if (isOn()) return camera.stop();
  if (creating) return;
  creating = true;
  const chosen = new URLSearchParams(new FormData(options));
  // A reload resumes the session, and must go on showing how it was made.
  history.replaceState(null, "", `?${chosen}`);
  const { mode, policy, assurance } = Object.fromEntries(chosen);
  const challenge = assurance === "challenged";
  const session = await post("demo/sessions", { mode, policy, challenge });
  creating = false;
  if (session) camera.start(session.token);
}

/** Which of the backend's calls would work now. */
function possible({ state, authenticated, needs, challenge, challenge_details }) {
  const spent = challenge_details?.tries_left === 0;
  return {
    challenge: state === "live" && authenticated && challenge !== "running" && !spent,
    confirm: needs === "confirmation" || state === "different_person",
    tries: spent && isOn(),
  };
}

function showVerdict(status) {
  const { state, result, authenticated, challenge_details: challenge } = status;
  const verdict = result ?? state ?? (isOn() ? status.phase : "off");
  setText(byId("state"), spoken(verdict));
  byId("state").dataset.tone = toneOf(verdict);
  const meaning = result ? "The check is over, and has its result." : STATES[state]?.meaning;
  setText(byId("meaning"), meaning ?? OFF);
  setText(byId("outcome"), result ? "Check passed" : "Authenticated");
  setText(byId("authenticated"), yesOrNo(authenticated || result === "live"));
  setText(byId("reasons"), listed(status.reasons));
  setText(byId("hint"), listed([status.hint]));
  setText(byId("challenge-status"), listed([status.challenge, challenge?.reason]));
  setText(byId("session"), status.session ?? NONE);
  if (status.session) byId("session").href = `console#${status.session}`;
  else byId("session").removeAttribute("href");
}

function showControls(status) {
  const can = possible(status);
  const focused = document.activeElement;
  setText(byId("toggle"), isOn() ? "Stop" : "Start");
  byId("toggle").classList.toggle("primary", !isOn());
  byId("choices").disabled = isOn();
  // A button that is `disabled` or hidden drops the keyboard's focus.
  byId("challenge").ariaDisabled = !can.challenge;
  byId("confirm").hidden = !can.confirm;
  byId("tries").hidden = !can.tries;
  if (focused.hidden) byId("challenge").focus();
}

function show() {
  const status = camera.status;
  showVerdict(status);
  showControls(status);
  const bars = status.votes.map((vote) => ({ ...vote, strength: 1, title: `Window ${vote.index}` }));
  plotVotes(byId("votes"), bars, { slots: SLOTS, above: "live", below: "attack" });
}

for (const [name, value] of new URLSearchParams(location.search)) {
  const known = [...options.querySelectorAll("input, option")].some((each) => each.value === value);
  if (known && options.elements[name]) options.elements[name].value = value;
}
onPress(byId("toggle"), toggle);
for (const action of ["challenge", "confirm", "tries"]) {
  onPress(byId(action), () => {
    if (possible(camera.status)[action]) post(`demo/sessions/${camera.status.session}/${action}`);
  });
}
camera.addEventListener("livegrain-change", show);
show();
