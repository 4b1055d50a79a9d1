const NOTICES = {
  sign_in: "Enter your passcode to sign in.",
  follow: "The exam is locked. Follow the instructions under the camera's picture.",
  admit: "Look at the camera and enter your passcode, so that we know that this face is yours.",
  resume: "The exam is locked, because this tab's camera is not connected.",
  no_component: "The camera service could not be loaded. Reload this page in a moment.",
  over: "This sitting cannot go on. Call the invigilator.",
  finished: "You have finished. The camera is off.",
  open: "",
};
const GONE = ["session_ended", "invalid_token"];

const byId = (id) => document.getElementById(id);
const camera = document.querySelector("livegrain-camera");
let exam = { stage: null, questions: null };

async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!response?.ok) throw new Error(reply?.detail ?? "The exam cannot be reached. Try again.");
  return reply;
}

async function connect() {
  const { token } = await post("/token");
  camera.start(token);
}

async function refresh() {
  const response = await fetch("/exam").catch(() => null);
  if (response?.status === 401) exam = { stage: null, questions: null };
  else exam = (response?.ok && (await response.json())) || { ...exam, questions: null };
  show();
}

function step() {
  if (exam.stage === "finished") return "finished";
  if (!camera.status) return "no_component";
  if (!exam.stage) return "sign_in";
  const { phase, state, authenticated, needs, error } = camera.status;
  if (phase === "ended" || GONE.includes(error)) return "over";
  if (phase === "idle" || error === "opened_elsewhere") return "resume";
  // The backend decides what may be seen. The component's word only locks the page sooner.
  if (exam.questions && authenticated) return "open";
  const unknown = exam.stage === "signed_in" && authenticated && state === "live";
  return unknown || needs === "confirmation" ? "admit" : "follow";
}

function show() {
  const now = step();
  if (byId("notice").textContent !== NOTICES[now]) byId("notice").textContent = NOTICES[now];
  byId("passcode").hidden = !["sign_in", "admit"].includes(now);
  byId("resume").hidden = now !== "resume";
  byId("finish").hidden = exam.stage !== "admitted" || now === "over";
  camera.parentElement.hidden = !["follow", "admit", "open"].includes(now);
  const questions = now === "open" ? exam.questions : [];
  if (questions.length === byId("questions").children.length) return;
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  byId("questions").replaceChildren(...questions.map(item));
}

async function attempt(action) {
  byId("problem").textContent = "";
  await action().catch((error) => (byId("problem").textContent = error.message));
  await refresh();
}

async function submit(passcode) {
  if (exam.stage) return post("/admit", { passcode });
  await post("/sign-in", { passcode });
  await refresh();
  if (exam.stage !== "finished") await connect();
}

byId("passcode").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(() => submit(event.target.passcode.value));
  event.target.reset();
});
byId("resume").addEventListener("click", () => attempt(connect));
byId("finish").addEventListener("click", () => {
  if (confirm("Finish the exam? You cannot come back to it.")) attempt(() => post("/finish"));
});
camera.addEventListener("livegrain-change", show);
camera.text = { confirm_advice: "Enter your passcode." };
setInterval(refresh, 1000);
refresh();
