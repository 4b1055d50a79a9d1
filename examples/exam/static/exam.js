const camera = document.querySelector("livegrain-camera");
const [list, lock, why, problem] = ["questions", "lock", "why", "problem"].map((id) =>
  document.getElementById(id),
);
const hasSession = () => !["idle", "ended", "failed"].includes(camera.status.phase);

async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

async function signIn(passcode) {
  if (hasSession()) return post("/unlock", { passcode });
  const { token } = await post("/start", { passcode });
  camera.start(token);
}

// The backend decides what may be seen. The component's word only makes the page react sooner.
async function refresh() {
  const reply = camera.authenticated && (await fetch("/questions").catch(() => null));
  const questions = reply?.ok ? await reply.json() : null;
  show(camera.authenticated ? questions : null);
}

function show(questions) {
  const waiting = hasSession() && camera.state !== "live";
  const advice = waiting ? "Look at the camera." : "Enter your passcode.";
  why.textContent = `The exam is locked. ${advice}`;
  if (lock.hidden === Boolean(questions)) return;
  lock.hidden = Boolean(questions);
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  list.replaceChildren(...(questions ?? []).map(item));
}

lock.addEventListener("submit", (event) => {
  event.preventDefault();
  problem.textContent = "";
  signIn(lock.passcode.value).catch((error) => (problem.textContent = error.message));
  lock.reset();
});
camera.addEventListener("livegrain-change", refresh);
setInterval(refresh, 2000);
refresh();
