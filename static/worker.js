// Downloads the model and answers the page. `web/src/worker.rs` is the other end of these
// messages, which are JSON text.

import { loadBuild } from "./builds.js";
import { Router } from "./router.js";

/** @typedef {{load: {model: string, backend: string}} | {analyze: {text: string, aspects: string[]}}} Order */

/** @type {Pick<Router, "analyze"> | undefined} */
let answerer;

/** @param {object} report */
function send(report) {
  postMessage(JSON.stringify(report));
}

/** @param {unknown} error */
function fail(error) {
  send({ failed: error instanceof Error ? error.message : String(error) });
}

/**
 * The collector would come only after the peak of memory.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function free(bytes) {
  bytes.buffer.transfer?.(0);
}

/**
 * @param {string} address relative to the page
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function download(address) {
  const url = new URL(address, new URL("..", import.meta.url));
  if (url.origin !== location.origin) throw new Error("the model must come from this site");
  const response = await fetch(url, { mode: "same-origin" });
  if (!response.ok || !response.body) throw new Error(`${address} could not be downloaded (HTTP ${response.status})`);
  const [reader, chunks] = [response.body.getReader(), /** @type {Uint8Array<ArrayBuffer>[]} */ ([])];
  let received = 0;
  for (let chunk; (chunk = (await reader.read()).value); ) {
    const before = Math.floor(received / 1e6);
    received += chunk.length;
    chunks.push(chunk);
    if (Math.floor(received / 1e6) > before) send({ downloaded: Math.floor(received / 1e6) });
  }
  const bytes = new Uint8Array(received);
  for (const chunk of chunks.reverse()) {
    bytes.set(chunk, (received -= chunk.length));
    free(chunk);
  }
  return bytes;
}

/**
 * A second worker like this one, on WebGPU. Its loading, its trials and its failures stay there.
 * @param {string} model
 * @returns {Promise<import("./router.js").Gpu>}
 */
async function openGpu(model) {
  // A software adapter is far slower than the CPU build.
  if ((await navigator.gpu?.requestAdapter())?.info?.isFallbackAdapter !== false) throw new Error("there is no GPU");
  const worker = new Worker(import.meta.url, { type: "module" });
  /** @type {(order: Order) => Promise<object>} */
  const ask = (order) =>
    new Promise((resolve, reject) => {
      worker.onerror = worker.onmessage = (/** @type {Event} */ event) => {
        const report = event instanceof MessageEvent ? JSON.parse(event.data) : { failed: "the worker stopped" };
        if ("ready" in report || "answer" in report) resolve(report.answer);
        if ("failed" in report) reject(new Error(report.failed));
      };
      worker.postMessage(JSON.stringify(order));
    });
  const close = () => worker.terminate();
  await ask({ load: { model, backend: "webgpu" } }).catch((error) => {
    close();
    throw error;
  });
  return { analyze: async (text, aspects) => JSON.stringify(await ask({ analyze: { text, aspects } })), close };
}

/** @param {{model: string, backend: string}} settings */
async function load({ model, backend: wanted }) {
  const backend = wanted === "webgpu" ? "webgpu" : "cpu";
  if (backend === "webgpu" && !(await navigator.gpu?.requestAdapter())) throw new Error("this browser has no WebGPU adapter");
  const [build, bytes] = await Promise.all([loadBuild(backend), download(model)]);
  const opening = build.open(bytes);
  // The module has its own copy by now.
  free(bytes);
  const analyzer = await opening;
  answerer =
    wanted === "auto"
      ? new Router(analyzer.analyze.bind(analyzer), () => openGpu(model))
      : { analyze: async (text, aspects) => ({ backend, json: await analyzer.analyze(text, aspects) }) };
  send({ chose: backend });
  postMessage(`{"ready": ${analyzer.about()}}`);
}

/** @param {Order} order */
async function obey(order) {
  if ("load" in order) return load(order.load);
  if (!answerer) throw new Error("no model is loaded");
  const { backend, json } = await answerer.analyze(order.analyze.text, order.analyze.aspects);
  send({ chose: backend });
  postMessage(`{"answer": ${json}}`);
}

addEventListener("message", (event) => obey(JSON.parse(event.data)).catch(fail));
addEventListener("unhandledrejection", (event) => fail(event.reason));
