// When to give up on a connection that has gone quiet. Browsers take ten seconds by themselves.
//
// A new connection is a break in the session, and silence may be only the network's. So it is
// given up early only if another replica says that the process at its far end has stopped.

// Longer than the gap between two of the server's heartbeats.
const SUSPICION_MS = 200;
const FIRST_RETRY_MS = 10;
// The session is stale by now, whatever the cause.
const LIMIT_MS = 4500;

export class Silence {
  #probe;
  #spell = {};

  /** `probe` asks over HTTP, and resolves to advice only if the process has stopped. */
  constructor(probe) {
    this.#probe = probe;
  }

  get advice() {
    return this.#spell.advice;
  }

  /** Call this often with the count of bytes received. Late calls only delay the answer. */
  isFatal(received) {
    const now = performance.now();
    // A browser that keeps no such count is left to notice by itself.
    if (!received || received !== this.#spell.received) {
      this.#spell = { received, asked: 0, askAt: now + SUSPICION_MS, endAt: now + LIMIT_MS };
    }
    if (now >= this.#spell.askAt) this.#ask(this.#spell);
    return now > this.#spell.endAt;
  }

  async #ask(spell) {
    const askedAt = performance.now();
    spell.askAt = Infinity;
    spell.advice = await this.#probe().catch(() => null);
    const now = performance.now();
    // A slow answer may come from a machine that was paused whole, and is about to speak again.
    if (spell.advice) spell.endAt = Math.min(spell.endAt, now + (now - askedAt));
    else spell.askAt = now + FIRST_RETRY_MS * 3 ** spell.asked++;
  }
}
