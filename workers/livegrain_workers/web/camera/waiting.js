// Waits that end when their signal aborts, so that a stopped run leaves nothing behind.
import { Failure } from "./errors.js";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;

/** Resolves true once `test()` holds, checked now and at each [target, type]; false on timeout. */
export function until(test, events, signal, timeoutMs = Infinity) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    if (test()) return resolve(true);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const timer = timeoutMs < Infinity && setTimeout(() => settle(resolve, false), timeoutMs);
    const settle = (how, value) => {
      clearTimeout(timer);
      listening.abort();
      how(value);
    };
    signal.addEventListener("abort", () => settle(reject, signal.reason), options);
    for (const [target, type] of events) {
      target.addEventListener(type, () => test() && settle(resolve, true), options);
    }
  });
}

/**
 * Rethrows an error that no retry can cure, or else waits out the `attempt`th delay. The jitter
 * keeps the browsers of a restarted server from all returning at once.
 */
export async function backOff(error, attempt, signal) {
  if (!(error instanceof Failure && error.passing)) throw error;
  const delayMs = Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS);
  const waitMs = error.retryAfterS * 1000 + delayMs * (0.5 + Math.random() / 2);
  await until(() => false, [], signal, waitMs);
}
