// The web worker. It runs the model, trains the lab and analyses files of reviews, so that the page's
// thread stays free. `channel.js` calls the `COMMANDS` at the end of this file.

import { buildName, loadBuild, loadModule } from "./builds.js";
import { Channel } from "./channel.js";
import { download, free } from "./download.js";
import { Router } from "./router.js";

/**
 * @typedef {import("./channel.js").LoadOptions} LoadOptions
 * @typedef {import("./channel.js").OnProgress} OnProgress
 */

/** A file's summary is sent to the page at most once in this time. */
const PROGRESS_MS = 250;
const MAX_FILE_BYTES = 50e6;

/** @type {Pick<Router, "analyze"> | undefined} */
let model;
/** Settles after the last question, because the model takes one at a time. @type {Promise<unknown>} */
let queue = Promise.resolve();
let reportedBackend = "";
/** @type {Promise<boolean> | undefined} */
let cachingSucceeded;
/** @type {string | undefined} */
let labCorpus;

// Several embeds can share this worker, so the keys of these maps are the ids of embeds.
/** The `Lab` of `web/lab`. @type {Map<number, any>} */
const labs = new Map();
/** The `Job` of `web/files`. @type {Map<number, any>} */
const jobs = new Map();
/** The file that the embed still wants to have analysed. @type {Map<number, File>} */
const wantedFiles = new Map();

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Reports an error after which this worker cannot be used. @param {unknown} error */
function reportFailure(error) {
  const hasCrashed = error instanceof WebAssembly.RuntimeError;
  postMessage({ failed: hasCrashed ? "it crashed, perhaps for lack of memory" : messageOf(error) });
}

/** @param {string} backend */
function reportBackend(backend) {
  reportedBackend = backend;
  postMessage({ backend });
}

/**
 * Loads the model on WebGPU in a second worker, so that the GPU can neither delay nor crash this one.
 * @param {LoadOptions} options
 * @returns {Promise<import("./router.js").Gpu>}
 */
async function openGpu(options) {
  const adapter = await navigator.gpu?.requestAdapter();
  // A fallback adapter runs in software, and it is far slower than the CPU build.
  const isHardware = adapter?.info?.isFallbackAdapter === false;
  if (!isHardware) throw new Error("there is no GPU");
  const channel = new Channel();
  try {
    await channel.call("load", { ...options, backend: "webgpu" });
  } catch (error) {
    channel.close();
    throw error;
  }
  return { analyze: (question) => channel.call("ask", question), close: () => channel.close() };
}

/** Makes the loss of the GPU a failure of this worker. Otherwise wgpu would wait for the GPU for ever. */
async function watchGpu() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("this browser has no WebGPU adapter");
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    device.lost.then(() => reportFailure("the GPU was lost"));
    return device;
  };
}

/**
 * @param {LoadOptions} options
 * @param {OnProgress} onProgress
 * @returns {Promise<{about: string, build: string}>}
 */
async function load(options, onProgress) {
  const backend = options.backend === "webgpu" ? "webgpu" : "cpu";
  if (backend === "webgpu") await watchGpu();
  let reportedMegabytes = -1;
  const downloading = download(options.model, options.version, (received, total) => {
    const megabytes = Math.floor(received / 1e6);
    if (megabytes === reportedMegabytes) return;
    reportedMegabytes = megabytes;
    onProgress(JSON.stringify({ received, total }));
  });
  const [build, file] = await Promise.all([loadBuild(backend), downloading]);

  const opening = build.open(file.bytes);
  // `open` has already copied the bytes into the wasm module.
  free(file.bytes);
  let analyzer;
  try {
    analyzer = await opening;
  } catch (error) {
    await file.removeFromCache();
    // The copy in the cache may have been damaged, so the model is downloaded again.
    if (file.cameFromCache) return load(options, onProgress);
    throw error;
  }

  const answer = analyzer.answer.bind(analyzer);
  if (options.backend === "auto") {
    model = new Router(answer, () => openGpu(options));
  } else {
    model = { analyze: async (question) => ({ backend, json: await answer(question) }) };
  }
  cachingSucceeded = file.cachingSucceeded;
  reportBackend(backend);
  return { about: analyzer.about(), build: buildName(backend) };
}

/** @param {string} question */
function ask(question) {
  const answering = queue.then(async () => {
    if (!model) throw new Error("no model is loaded");
    const { backend, json } = await model.analyze(question);
    if (backend !== reportedBackend) reportBackend(backend);
    return json;
  });
  queue = answering.catch(() => {});
  return answering;
}

/**
 * Trains for some steps, and returns a snapshot as JSON. With a `restartSeed`, it starts a new run first.
 * @param {{embedId: number, restartSeed: number | null, steps: number, gamma: number, lambda: number}} request
 */
async function trainLab({ embedId, restartSeed, steps, gamma, lambda }) {
  if (restartSeed !== null) {
    const [{ Lab }, corpus] = await Promise.all([loadModule("lab"), labCorpus ?? ask('"lab_corpus"')]);
    labCorpus = corpus;
    labs.get(embedId)?.free();
    labs.set(embedId, new Lab(corpus, restartSeed));
  }
  return labs.get(embedId).train(steps, gamma, lambda);
}

/** Lets the worker handle other messages. It uses no timer, because browsers slow timers in a hidden tab. */
async function yieldToEventLoop() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
}

/**
 * Analyses a file of reviews until it ends or is cancelled, and returns the last progress report.
 * @param {{embedId: number, file: File, options: {aspects: string[], domain?: string}}} request
 * @param {OnProgress} onProgress
 */
async function summariseFile({ embedId, file, options }, onProgress) {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`the file is larger than the page's limit of ${MAX_FILE_BYTES / 1e6} MB, which the command does not have`);
  }
  wantedFiles.set(embedId, file);
  const isWanted = () => wantedFiles.get(embedId) === file;
  const [{ Job }, bytes] = await Promise.all([loadModule("files"), file.arrayBuffer()]);
  if (!isWanted()) return undefined;

  const job = new Job(file.name, new Uint8Array(bytes), JSON.stringify(options), options.domain);
  jobs.set(embedId, job);
  let reportedAt = -Infinity;
  while (isWanted()) {
    const question = job.question(options.aspects);
    if (!question) break;
    if (performance.now() > reportedAt + PROGRESS_MS) {
      onProgress(job.progress());
      reportedAt = performance.now();
    }
    job.add(await ask(question));
    await yieldToEventLoop();
  }
  return job.progress();
}

/** @type {Record<string, (argument: any, onProgress: OnProgress) => unknown>} */
const COMMANDS = {
  load,
  ask,
  trainLab,
  summariseFile,
  cachingSucceeded: () => cachingSucceeded,
  cancelFile: (embedId) => wantedFiles.delete(embedId),
  fileResults: ({ embedId, extension }) => new Blob([jobs.get(embedId).results(extension)]),
};

addEventListener("message", async ({ data: { id, command, argument } }) => {
  try {
    const answer = await COMMANDS[command](argument, (progress) => postMessage({ id, progress }));
    postMessage({ id, answer });
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) reportFailure(error);
    else postMessage({ id, error: messageOf(error) });
  }
});
addEventListener("unhandledrejection", (event) => reportFailure(event.reason));
