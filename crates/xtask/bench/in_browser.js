// The part of the benchmark that runs inside the browser. It times two sides: polyaspect, and ONNX Runtime
// Web. Each side takes one text at a time, on one thread.

/**
 * @typedef {{ids: number[], pairs: [string, number[]][]}} Sentence
 * @typedef {{text: string, ids: number[], sentences: Sentence[]}} Item
 * @typedef {Record<string, (item: Item) => Promise<unknown> | void>} Side
 */

/** The timed texts hold about this many pieces. They are spread evenly over the workload. */
const SAMPLE_PIECES = 1500;
const WEBGPU_RUNS = 20;

/** @param {string} path */
async function download(path) {
  const response = await fetch(path);
  return new Uint8Array(await response.arrayBuffer());
}

/** @returns {Promise<Side>} */
async function openPolyaspect(backend = "cpu") {
  const { loadBuild } = await import(`${location.origin}/scripts/builds.js`);
  const build = await loadBuild(backend);
  const analyzer = await build.open(await download("/static/model.safetensors"));
  return {
    encode: ({ text }) => analyzer.encode(text),
    analyze: ({ text }) => analyzer.answer(JSON.stringify({ analyze: [{ text, trace: true }] })),
  };
}

/**
 * @param {string} graph
 * @returns {Promise<Side>}
 */
async function openOnnxRuntime(graph) {
  /** @type {typeof import("onnxruntime-web")} */
  const ort = await import(`${location.origin}/bench/ort.wasm.bundle.min.mjs`);
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await download(`/bench/${graph}`));
  /**
   * Encodes the texts one by one, because in a browser the padding of a batch costs more than batching saves.
   * @param {number[][]} texts
   */
  async function run(texts) {
    for (const pieces of texts) {
      const ids = new ort.Tensor("int32", [0, ...pieces, 2], [1, pieces.length + 2]);
      const mask = new ort.Tensor("int32", new Int32Array(ids.size).fill(1), ids.dims);
      await session.run({ ids, mask });
    }
  }
  return {
    encode: ({ ids }) => run([ids]),
    analyze: ({ sentences }) => run(sentences.flatMap(({ ids, pairs }) => [ids, ...pairs.map(([, pairIds]) => pairIds)])),
  };
}

/**
 * Returns the mean time for one text, in seconds.
 * @param {string} sideName is "ours", or the name of an ONNX graph.
 * @param {string} work is "encode" or "analyze".
 * @param {string} workload
 */
export async function time(sideName, work, workload) {
  const response = await fetch(`/bench/${workload}.json`);
  /** @type {Item[]} */
  const items = await response.json();
  const stride = Math.ceil(items.flatMap((item) => item.ids).length / SAMPLE_PIECES);
  const warmUp = items.filter((_, index) => index % (3 * stride) === 1);
  const sample = items.filter((_, index) => index % stride === 0);

  const graph = work === "analyze" ? `${sideName}.whole` : sideName;
  const side = sideName === "ours" ? await openPolyaspect() : await openOnnxRuntime(graph);
  const run = side[work];
  // The browser optimises the code while it runs, so some texts are run before the timing starts.
  for (const item of warmUp) await run(item);
  const start = performance.now();
  for (const item of sample) await run(item);
  return (performance.now() - start) / 1000 / sample.length;
}

/**
 * Returns the number of dispatches and the CPU's milliseconds that one sentence's encoding needs on WebGPU.
 * The dispatches are counted but not run, so a software adapter gives the same figures as a GPU.
 */
export async function onWebGpu() {
  const { encode } = await openPolyaspect("webgpu");
  const item = { text: "La paella estaba deliciosa, pero el camarero fue grosero.", ids: [], sentences: [] };
  let dispatches = 0;
  GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {
    dispatches += 1;
  };
  async function measure() {
    const dispatchesBefore = dispatches;
    const start = performance.now();
    for (let run = 0; run < WEBGPU_RUNS; run++) await encode(item);
    return { dispatches: (dispatches - dispatchesBefore) / WEBGPU_RUNS, host: (performance.now() - start) / WEBGPU_RUNS };
  }
  // The first runs compile shaders, so their result is not used.
  await measure();
  return measure();
}
