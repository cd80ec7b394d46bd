// Gets a model's bytes from a file, from the cache or from the network.

/**
 * @typedef {{checksum: string, bytes: number}} Version
 *
 * @typedef {object} Download
 * @property {Uint8Array<ArrayBuffer>} bytes
 * @property {boolean} cameFromCache
 * @property {Promise<boolean>} cachingSucceeded is false if the model should be in the cache, but is not.
 * @property {() => Promise<void>} removeFromCache
 */

const CACHE_NAME = "polyaspect-models";
/** A larger model would not fit into the wasm module's memory. */
const MAX_BYTES = 500e6;
/** A download that receives nothing for this long counts as broken off. */
const STALL_MS = 30_000;

/**
 * Frees an array's memory at once. The garbage collector would do it too late to lower the peak.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function free(bytes) {
  bytes.buffer.transfer?.(0);
}

/** @param {number} size */
function checkSize(size) {
  if (size > MAX_BYTES) throw new Error(`the model is larger than the page's limit of ${MAX_BYTES / 1e6} MB`);
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {(received: number) => void} onChunk
 */
async function readAll(stream, onChunk) {
  const reader = stream.getReader();
  const chunks = [];
  let received = 0;
  while (true) {
    const { value: chunk } = await reader.read().catch(() => {
      throw new Error("the download broke off");
    });
    if (!chunk) break;
    received += chunk.length;
    checkSize(received);
    chunks.push(chunk);
    onChunk(received);
  }

  const bytes = new Uint8Array(received);
  let offset = received;
  for (const chunk of chunks.reverse()) {
    offset -= chunk.length;
    bytes.set(chunk, offset);
    free(chunk);
  }
  return bytes;
}

/** Returns `undefined` if the browser forbids a cache. The model is then downloaded on every visit. */
async function openCache() {
  try {
    return await caches.open(CACHE_NAME);
  } catch {
    return undefined;
  }
}

/**
 * Stores a model in place of its older versions, and returns whether that succeeded.
 * @param {Cache} cache
 * @param {string} url
 * @param {Response} response
 */
async function store(cache, url, response) {
  try {
    await cache.delete(url, { ignoreSearch: true });
    await cache.put(url, response);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
function fetchModel(url, signal) {
  return fetch(url, { signal, cache: "no-cache" }).catch(() => {
    throw new Error("the model could not be downloaded");
  });
}

/**
 * Only the built-in model has a version, and only that model is cached. Any other model may change
 * while its URL stays the same.
 * @param {string | Blob} model is a URL or a file.
 * @param {Version | undefined} version
 * @param {(received: number, total: number) => void} onProgress gets a `total` of 0 if the size is not known.
 * @returns {Promise<Download>}
 */
export async function download(model, version, onProgress) {
  if (model instanceof Blob) {
    checkSize(model.size);
    const bytes = new Uint8Array(await model.arrayBuffer());
    return { bytes, cameFromCache: false, cachingSucceeded: Promise.resolve(true), removeFromCache: async () => {} };
  }
  const url = version ? `${model}?version=${version.checksum}` : model;
  const cache = version ? await openCache() : undefined;
  const cached = await cache?.match(url).catch(() => undefined);

  const controller = new AbortController();
  let stallTimer = setTimeout(() => controller.abort(), STALL_MS);
  try {
    const response = cached ?? (await fetchModel(url, controller.signal));
    if (!response.ok) throw new Error(`the model could not be downloaded (HTTP ${response.status})`);
    const total = version?.bytes ?? Number(response.headers.get("content-length"));
    checkSize(total);

    let cachingSucceeded = Promise.resolve(true);
    if (version && !cached) {
      cachingSucceeded = cache ? store(cache, url, response.clone()) : Promise.resolve(false);
    }
    const bytes = await readAll(response.body ?? new Blob().stream(), (received) => {
      clearTimeout(stallTimer);
      stallTimer = setTimeout(() => controller.abort(), STALL_MS);
      onProgress(received, total);
    });
    const removeFromCache = async () => {
      await cachingSucceeded;
      await cache?.delete(url);
    };
    return { bytes, cameFromCache: Boolean(cached), cachingSucceeded, removeFromCache };
  } catch (error) {
    controller.abort();
    await cache?.delete(url).catch(() => {});
    throw error;
  } finally {
    clearTimeout(stallTimer);
  }
}
