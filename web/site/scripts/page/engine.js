// An engine is a model in a worker, as the page sees it. All the embeds of a page that want the same model
// on the same back end share one engine.

import { Channel } from "../channel.js";
import { fetchManifest, SITE } from "./site.js";

/**
 * @typedef {{loading: {received: number, total: number}} | {ready: object} | {failed: string}} Status
 * @typedef {"status" | "backend" | "note"} Field
 */

const BUILT_IN_MODEL = new URL("static/model.safetensors", SITE).href;

/** @type {Map<string, Engine>} */
const engines = new Map();

/** Makes a model's URL absolute. An invalid one is refused later, when it is opened. @param {string} model */
function resolveUrl(model) {
  return URL.canParse(model, document.baseURI) ? new URL(model, document.baseURI).href : model;
}

/** @param {string} url */
function hasAllowedOrigin(url) {
  return URL.canParse(url) && [SITE.origin, globalThis.origin].includes(new URL(url).origin);
}

export class Engine {
  /** @type {Status} */
  status = { loading: { received: 0, total: 0 } };
  backend = "cpu";
  /** Describes a problem that did not stop the model. */
  note = "";
  /** Resolves to the name of the worker's build once the model is open. @type {Promise<string>} */
  ready;
  /** @type {Channel | undefined} */
  #channel;
  /** @type {Set<(changed: Field) => void>} */
  #listeners = new Set();
  #model;
  #wantedBackend;

  /**
   * @param {string | File | undefined} model is a URL or a file. The default is the built-in model.
   * @param {string | undefined} backend
   */
  static shared(model, backend) {
    const wantedBackend = backend === "cpu" || backend === "webgpu" ? backend : "auto";
    if (model instanceof File) return new Engine(model, wantedBackend);
    const url = model ? resolveUrl(model) : BUILT_IN_MODEL;
    const key = `${wantedBackend} ${url}`;
    const engine = engines.get(key) ?? new Engine(url, wantedBackend);
    engines.set(key, engine);
    return engine;
  }

  /**
   * @param {string | File} model
   * @param {string} wantedBackend
   */
  constructor(model, wantedBackend) {
    this.#model = model;
    this.#wantedBackend = wantedBackend;
    this.ready = this.#start();
  }

  get isBuiltIn() {
    return this.#model === BUILT_IN_MODEL;
  }

  /**
   * Adds a listener, and returns the function that removes it. A model from a file is closed when its
   * last listener is removed, because nothing can reach it again.
   * @param {(changed: Field) => void} listener
   */
  listen(listener) {
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#model instanceof File && this.#listeners.size === 0) this.#channel?.close();
    };
  }

  /**
   * @template {Field} F
   * @param {F} field
   * @param {this[F]} value
   */
  #set(field, value) {
    this[field] = value;
    for (const listener of this.#listeners) listener(field);
  }

  retry() {
    if ("failed" in this.status) this.ready = this.#start();
  }

  /** @returns {Promise<string>} */
  #start() {
    this.#set("status", { loading: { received: 0, total: 0 } });
    const starting = this.#open().catch((error) => this.#recover(error.message));
    // The status reports a failure too, so it is no error if nobody awaits this promise.
    starting.catch(() => {});
    return starting;
  }

  async #open() {
    const model = this.#model;
    if (typeof model === "string" && !hasAllowedOrigin(model)) throw new Error("the model must come from this site");
    const version = this.isBuiltIn ? (await fetchManifest()).model : undefined;
    const channel = new Channel(
      (reason) => this.#onWorkerFailure(reason),
      (backend) => this.#set("backend", backend),
    );
    this.#channel = channel;
    const options = { model, version, backend: this.#wantedBackend };
    const { about, build } = await channel.call("load", options, (progress) => {
      this.#set("status", { loading: JSON.parse(progress) });
    });
    this.#set("status", { ready: JSON.parse(about) });
    const noteCaching = (/** @type {boolean} */ succeeded) => {
      if (!succeeded) this.#set("note", "The browser could not keep the model, so it will download again.");
    };
    channel.call("cachingSucceeded", null).then(noteCaching, () => {});
    return build;
  }

  /** @param {string} reason */
  #onWorkerFailure(reason) {
    // A failure during loading also makes `#open` fail, and `#start` recovers from that.
    if (!("ready" in this.status)) return;
    this.ready = this.#recover(reason);
    this.ready.catch(() => {});
  }

  /**
   * After a failure on WebGPU, this starts again on the CPU. Any other failure is final until `retry`.
   * @param {string} reason
   * @returns {Promise<string>}
   */
  #recover(reason) {
    this.#channel?.close(reason);
    if (this.#wantedBackend === "webgpu") {
      this.#wantedBackend = "cpu";
      this.#set("note", `WebGPU failed: ${reason}.`);
      return this.#start();
    }
    this.#set("status", { failed: reason });
    return Promise.reject(new Error(reason));
  }

  /**
   * Calls a command once the model is open. If the worker is replaced meanwhile, the new one gets the call.
   * @type {Channel["call"]}
   */
  async call(command, argument, onProgress) {
    const ready = this.ready;
    await ready;
    const channel = /** @type {Channel} */ (this.#channel);
    try {
      return await channel.call(command, argument, onProgress);
    } catch (error) {
      if (ready === this.ready) throw error;
      return this.call(command, argument, onProgress);
    }
  }
}
