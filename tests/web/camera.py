"""What the fake camera shows."""

from testbed import footage

CROPPING = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (constraints) => {
  const [source] = (await open(constraints)).getVideoTracks();
  const cropped = new MediaStreamTrackGenerator({ kind: "video" });
  const transform = (frame, next) => {
    const visibleRect = window.aim ?? frame.visibleRect;
    const size = { displayWidth: visibleRect.width, displayHeight: visibleRect.height };
    next.enqueue(new VideoFrame(frame, { visibleRect, ...size }));
    frame.close();
  };
  new MediaStreamTrackProcessor(source).readable
    .pipeThrough(new TransformStream({ transform }))
    .pipeTo(cropped.writable).catch(() => source.stop());
  return new MediaStream([cropped]);
};"""


def steer_camera(page):
    """Returns `aim(x=, y=, width=, height=)`, which crops the picture until a bare `aim()`."""
    page.add_init_script(CROPPING)
    return lambda **rectangle: page.evaluate("(aim) => { window.aim = aim }", rectangle or None)


def round_trip(frames, seconds=60):
    """Long enough for a test to end before Chromium plays the file again, which is `looping`."""
    return footage.back_and_forth(frames, seconds)
