// The wasm builds of the model, of which a worker loads one.

/**
 * @typedef {object} Analyzer
 * @property {() => string} about
 * @property {(text: string, aspects: string[]) => Promise<string>} analyze
 * @property {(text: string) => void} encode
 */

/** A module with one function, which uses one instruction of relaxed SIMD. */
const RELAXED_SIMD = Uint8Array.from([
  [0, 97, 115, 109, 1, 0, 0, 0], // the header
  [1, 6, 1, 96, 1, 123, 1, 123], // a type: v128 to v128
  [3, 2, 1, 0], // a function of that type
  [10, 11, 1, 9, 0, 32, 0, 32, 0, 253, 128, 2, 11], // its body: i8x16.relaxed_swizzle
].flat());

/**
 * @param {"cpu" | "webgpu"} backend
 * @returns {Promise<{open: (bytes: Uint8Array) => Promise<Analyzer>}>}
 */
export async function loadBuild(backend) {
  const name = backend === "cpu" && !WebAssembly.validate(RELAXED_SIMD) ? "cpu_plain" : backend;
  const build = await import(`./wasm/${name}.js`);
  await build.default({ module_or_path: new URL(`./wasm/${name}_bg.wasm`, import.meta.url) });
  return build.Analyzer;
}
