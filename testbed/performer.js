// The page's half of performer.py. `pictures` holds the JPEGs of the rest, and of each move in order.
(pictures) => {
  const DEVICE = { kind: "videoinput", deviceId: "performer", label: "Performer" };
  const FRAME_MS = 1000 / 15;
  const REACTION_MS = 500;
  const JOIN_FRAMES = 5; // in which the resting face dissolves into the start of a move
  if (!navigator.mediaDevices || sessionStorage.performerGone) return;

  const devices = navigator.mediaDevices;
  const [open, list] = [devices.getUserMedia, devices.enumerateDevices].map((f) => f.bind(devices));
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  const pen = canvas.getContext("2d", { alpha: false });
  const [sway, bitmaps] = [[0, 0], {}];
  let [extent, restAt] = [0, 0]; // in frames, along the move and along the rest
  let asked, wanted, move, recording, loaded;

  const performer = (window.performer = {
    /** What to do for a prompt. Return "hold" to ignore it. */
    answer: (action) => action,
    /** Shows a scene with no face while true. */
    away: false,
    resting: () => !move && asked === "hold",
    /** Changes to Chromium's own camera within the same track, by a cut if `seconds` is 0. */
    async dissolve(seconds) {
      const video = document.createElement("video");
      video.srcObject = await open({ video: true });
      await video.play();
      recording = { video, fromMs: performance.now(), forMs: seconds * 1000 || 1 };
    },
    /** After the next reload, Chromium's own camera is the only one. */
    leave: () => (sessionStorage.performerGone = true),
  });

  addEventListener("livegrain-change", ({ detail }) => {
    const action = detail.prompt?.action ?? "hold";
    if (action === asked) return;
    asked = action;
    setTimeout(() => (wanted = action === "hold" ? action : performer.answer(action)), REACTION_MS);
  });

  function paint(picture, opacity, [x, y] = [0, 0]) {
    pen.globalAlpha = Math.min(opacity, 1);
    pen.drawImage(picture, Math.round(x), Math.round(y), canvas.width, canvas.height);
  }

  function draw() {
    if (extent === 0) move = wanted in bitmaps ? wanted : null;
    const frames = bitmaps[move];
    if (move) extent = Math.min(extent + (move === wanted ? 1 : -1), JOIN_FRAMES + frames.length - 1);
    // Random steps, because a steady rhythm would be a loop.
    restAt = Math.min(Math.max(restAt + 3 * (Math.random() - 0.5), 0), bitmaps.rest.length - 1);
    sway.forEach((px, axis) => (sway[axis] = 0.95 * px + 4 * (Math.random() - 0.5)));
    paint(bitmaps.rest[Math.round(restAt)], 1, sway);
    if (move) paint(frames[Math.max(extent - JOIN_FRAMES, 0)], extent / JOIN_FRAMES, sway);
    if (performer.away) paint(bitmaps.empty[0], 1, sway);
    if (recording) paint(recording.video, (performance.now() - recording.fromMs) / recording.forMs);
  }

  async function load() {
    const decode = (text) => new Blob([Uint8Array.from(atob(text), (each) => each.charCodeAt())]);
    for (const [name, frames] of Object.entries(pictures)) {
      bitmaps[name] = await Promise.all(frames.map((text) => createImageBitmap(decode(text))));
    }
    setInterval(draw, FRAME_MS);
  }

  devices.enumerateDevices = async () => [DEVICE, ...(await list())];
  devices.getUserMedia = async (constraints) => {
    const chosen = constraints.video.deviceId?.exact ?? DEVICE.deviceId;
    if (chosen !== DEVICE.deviceId) return open(constraints);
    await (loaded ??= load());
    const stream = canvas.captureStream();
    Object.defineProperty(stream.getVideoTracks()[0], "label", { value: DEVICE.label });
    return stream;
  };
}
