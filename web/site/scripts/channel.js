// Starts `worker.js` and calls its commands. The page uses this, and so does a worker that tries the GPU.

/**
 * @typedef {{model: string | Blob, version?: import("./download.js").Version, backend: string}} LoadOptions
 * @typedef {{id: number, answer?: any, error?: string, progress?: string}} Reply
 * @typedef {Reply | {failed: string} | {backend: string}} WorkerMessage
 * @typedef {(progress: string) => void} OnProgress
 * @typedef {{resolve: (answer: any) => void, reject: (error: Error) => void, onProgress?: OnProgress}} PendingCall
 */

function startWorker() {
  const url = new URL("worker.js", import.meta.url);
  if (url.origin === globalThis.origin) return new Worker(url, { type: "module" });
  // A worker's script must have the page's origin. A blob has that origin, and it may import from another.
  const importer = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(importer), { type: "module" });
}

export class Channel {
  #worker = startWorker();
  /** @type {Map<number, PendingCall>} */
  #pendingCalls = new Map();
  #lastId = 0;
  /** @type {string | undefined} */
  #closeReason;

  /**
   * @param {(reason: string) => void} onFailure is called if the worker fails, which closes the channel.
   * @param {(backend: string) => void} onBackend is called when the model moves to another back end.
   */
  constructor(onFailure = () => {}, onBackend = () => {}) {
    const fail = (/** @type {string} */ reason) => {
      this.close(reason);
      onFailure(reason);
    };
    this.#worker.onerror = (event) => fail(event.message ?? "the worker could not be loaded");
    this.#worker.onmessage = (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
      if ("failed" in data) fail(data.failed);
      else if ("backend" in data) onBackend(data.backend);
      else this.#receive(data);
    };
  }

  /** @param {Reply} reply */
  #receive({ id, answer, error, progress }) {
    const call = this.#pendingCalls.get(id);
    if (progress !== undefined) {
      call?.onProgress?.(progress);
      return;
    }
    this.#pendingCalls.delete(id);
    if (error === undefined) call?.resolve(answer);
    else call?.reject(new Error(error));
  }

  /**
   * @param {string} command is one of the worker's `COMMANDS`.
   * @param {unknown} argument
   * @param {OnProgress} [onProgress]
   * @returns {Promise<any>}
   */
  call(command, argument, onProgress) {
    if (this.#closeReason) return Promise.reject(new Error(this.#closeReason));
    this.#lastId += 1;
    const id = this.#lastId;
    return new Promise((resolve, reject) => {
      this.#pendingCalls.set(id, { resolve, reject, onProgress });
      this.#worker.postMessage({ id, command, argument });
    });
  }

  close(reason = "the model was closed") {
    this.#closeReason = reason;
    this.#worker.onmessage = null;
    this.#worker.onerror = null;
    this.#worker.terminate();
    for (const call of this.#pendingCalls.values()) call.reject(new Error(reason));
    this.#pendingCalls.clear();
  }
}
