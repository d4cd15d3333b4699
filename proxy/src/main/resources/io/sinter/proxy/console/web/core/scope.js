import { redraw } from "./screen.js";

/**
 * An answer of the server that is kept fresh. After a failure it still has the last good data.
 *
 * @template T
 */
export class Resource {
  /** @type {T | undefined} */
  data;

  /** @type {Error | undefined} */
  error;

  #load;
  #interval;
  #life;
  #request = new AbortController();
  #timer = 0;

  /**
   * @param {(signal: AbortSignal) => Promise<T>} load
   * @param {(data: T | undefined) => number} interval milliseconds until it is asked for again
   * @param {AbortSignal} life
   */
  constructor(load, interval, life) {
    this.#load = load;
    this.#interval = interval;
    this.#life = life;
  }

  /** Asks now. An answer to an earlier question is dropped. */
  async refresh() {
    clearTimeout(this.#timer);
    this.#request.abort();
    this.#request = new AbortController();
    const signal = AbortSignal.any([this.#life, this.#request.signal]);
    try {
      signal.throwIfAborted();
      const data = await this.#load(signal);
      signal.throwIfAborted();
      this.data = data;
      this.error = undefined;
    } catch (error) {
      if (signal.aborted) {
        return;
      }
      this.error = /** @type {Error} */ (error);
    }
    redraw();
    this.#wait();
  }

  /** Asks a new question, to which the old answer does not belong. */
  restart() {
    this.data = undefined;
    this.error = undefined;
    return this.refresh();
  }

  #wait() {
    const interval = this.#interval(this.data);
    if (Number.isFinite(interval) && !this.#life.aborted) {
      this.#timer = setTimeout(() => (document.hidden ? this.#wait() : this.refresh()), interval);
    }
  }
}

/** The life of a page or a dialog. What it watches is no longer asked for once it has closed. */
export class Scope {
  #life = new AbortController();

  /** @type {{ refresh(): Promise<void> }[]} */
  #live = [];

  /**
   * Asks once, and again whenever the resource is refreshed.
   *
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} load
   */
  load(load) {
    const resource = new Resource(load, () => Infinity, this.#life.signal);
    resource.refresh();
    return resource;
  }

  /**
   * Asks again and again, while the page can be seen.
   *
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} load
   * @param {number | ((data: T | undefined) => number)} [interval] in milliseconds
   */
  watch(load, interval = 3000) {
    const next = typeof interval === "number" ? () => interval : interval;
    const resource = new Resource(load, next, this.#life.signal);
    this.#live.push(resource);
    resource.refresh();
    return resource;
  }

  /** A scope for a part of the page, which closes with it at the latest. */
  part() {
    const part = new Scope();
    this.#life.signal.addEventListener("abort", () => part.close());
    this.#live.push(part);
    return part;
  }

  /** Refreshes all that is watched, as after a change. */
  async refresh() {
    await Promise.all(this.#live.map((resource) => resource.refresh()));
  }

  /** For a request that must not go on once this has closed. */
  get signal() {
    return this.#life.signal;
  }

  close() {
    this.#life.abort();
  }
}
