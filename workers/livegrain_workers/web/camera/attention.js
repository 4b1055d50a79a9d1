// Reaching a person who is looking elsewhere. The keyboard's focus is left alone, since they may be
// typing, and a space would press whichever button had taken it.

const WHOLLY_VISIBLE = 0.95;
const CHIME = { hertz: [660, 880], noteS: 0.18, gain: 0.15 };

/** Lifts `frame` above the page while it is wanted and its `place` is out of view. */
export class Float {
  #place;
  #frame;
  #inView = true;
  #wanted = false;

  constructor(place, frame) {
    [this.#place, this.#frame] = [place, frame];
    const seen = (entries) => {
      this.#inView = entries.at(-1).intersectionRatio >= WHOLLY_VISIBLE;
      this.want(this.#wanted);
    };
    new IntersectionObserver(seen, { threshold: WHOLLY_VISIBLE }).observe(place);
  }

  want(wanted) {
    this.#wanted = wanted;
    const frame = this.#frame;
    const floats = wanted && !this.#inView && frame.isConnected;
    if (floats === Boolean(frame.popover)) return;
    // The place keeps its height, so that the page does not move.
    this.#place.style.height = floats ? `${frame.offsetHeight}px` : "";
    frame.popover = floats ? "manual" : null;
    if (floats) frame.showPopover?.();
  }
}

export function chime() {
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio);
  const volume = new GainNode(audio, { gain: CHIME.gain });
  const endS = CHIME.hertz.length * CHIME.noteS;
  CHIME.hertz.forEach((hertz, note) => tone.frequency.setValueAtTime(hertz, note * CHIME.noteS));
  volume.gain.setTargetAtTime(0, endS, 0.05);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  setTimeout(() => audio.close(), 1000);
}
