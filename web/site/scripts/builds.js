// Loads the wasm modules. The model has three builds, and a worker loads the one that suits its browser.

/**
 * @typedef {object} Analyzer
 * @property {() => string} about
 * @property {(question: string) => Promise<string>} answer
 * @property {(text: string) => void} encode
 */

/** A tiny module with one instruction of relaxed SIMD. It is valid only in a browser that has that feature. */
const RELAXED_SIMD_PROBE = Uint8Array.from([
  [0, 97, 115, 109, 1, 0, 0, 0], // the header
  [1, 6, 1, 96, 1, 123, 1, 123], // a type: v128 to v128
  [3, 2, 1, 0], // a function of that type
  [10, 11, 1, 9, 0, 32, 0, 32, 0, 253, 128, 2, 11], // its body: i8x16.relaxed_swizzle
].flat());

/** @param {string} name */
export async function loadModule(name) {
  try {
    const module = await import(`../static/wasm/${name}.js`);
    await module.default({ module_or_path: new URL(`../static/wasm/${name}_bg.wasm`, import.meta.url) });
    return module;
  } catch (cause) {
    throw new Error("a part of the page could not be loaded", { cause });
  }
}

/** @param {"cpu" | "webgpu"} backend */
export function buildName(backend) {
  if (backend === "webgpu") return "webgpu";
  return WebAssembly.validate(RELAXED_SIMD_PROBE) ? "cpu" : "cpu_plain";
}

/**
 * @param {"cpu" | "webgpu"} backend
 * @returns {Promise<{open: (bytes: Uint8Array) => Promise<Analyzer>}>}
 */
export async function loadBuild(backend) {
  const module = await loadModule(buildName(backend));
  return module.Analyzer;
}
