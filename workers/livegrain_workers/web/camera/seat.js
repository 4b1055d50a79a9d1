// This tab's place in a session. A token works once, so its resume key outlives a reload here.
import { Api } from "./api.js";
import { Failure } from "./errors.js";
import { load, save } from "./storage.js";

export class Seat {
  #server;
  #name;
  #saved;
  #joining = null;

  constructor(server, elementId) {
    this.#server = server;
    this.#name = `livegrain ${server} ${elementId}`;
    this.#saved = load("sessionStorage", this.#name);
  }

  /** Whether `token`, or no token, means the session that this tab has already joined. */
  holds(token) {
    return Boolean(this.#saved) && (!token || token === this.#saved.token);
  }

  /** Whether the camera was on in that session when the last page went away. */
  interrupted(token) {
    return this.holds(token) && this.#saved.on;
  }

  async take(token) {
    // A join that a restart overtook has still spent the token: wait for its key.
    await this.#joining?.catch(() => {});
    if (!this.holds(token)) await (this.#joining = this.#join(token));
    const { session, key } = this.#saved;
    return { session, key, api: new Api(this.#server, key) };
  }

  note(changes) {
    if (this.#saved) this.#save({ ...this.#saved, ...changes });
  }

  async #join(token) {
    if (!token) throw new Failure("invalid_token");
    const { session, resume_key: key } = await new Api(this.#server).join(token);
    this.#save({ token, session, key });
  }

  #save(saved) {
    this.#saved = saved;
    save("sessionStorage", this.#name, saved);
  }
}
