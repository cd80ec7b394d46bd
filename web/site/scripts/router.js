// The back end `auto`. The CPU answers from the start. When it is slow on a question, the GPU gets a trial
// on the same question. If the GPU is faster, it answers all later questions of about that size.

/**
 * @typedef {(question: string) => Promise<string>} Analyze
 * @typedef {{analyze: Analyze, close: () => void}} Gpu
 * @typedef {{backend: "cpu" | "webgpu", json: string}} Answer
 */

/** An answer that comes sooner than this feels instant, so it is no reason to load the GPU's code. */
const INSTANT_MS = 100;

export class Router {
  /** @type {Promise<Gpu> | undefined} */
  #gpu;
  #hasGpuFailed = false;
  /** Says for each size class that has had a trial whether the GPU won. @type {Map<number, boolean>} */
  #gpuWon = new Map();
  /** The trial in progress. The GPU answers no question during it. @type {Promise<void> | undefined} */
  trial;

  /**
   * @param {Analyze} cpu
   * @param {() => Promise<Gpu>} openGpu fails if there is no GPU.
   * @param {() => number} now returns the time in milliseconds.
   */
  constructor(cpu, openGpu, now = () => performance.now()) {
    this.cpu = cpu;
    this.openGpu = openGpu;
    this.now = now;
  }

  /**
   * @param {string} question
   * @returns {Promise<Answer>}
   */
  async analyze(question) {
    const sizeClass = Math.floor(Math.log2(question.length));
    if (this.#gpu && this.#gpuWon.get(sizeClass) && !this.trial) {
      try {
        const gpu = await this.#gpu;
        return { backend: "webgpu", json: await gpu.analyze(question) };
      } catch {
        this.#giveUpOnGpu();
      }
    }
    const start = this.now();
    const json = await this.cpu(question);
    const cpuTime = this.now() - start;
    const deservesTrial = cpuTime > INSTANT_MS && !this.#hasGpuFailed && !this.#gpuWon.has(sizeClass);
    if (deservesTrial && !this.trial) this.trial = this.#runTrial(question, sizeClass, cpuTime);
    return { backend: "cpu", json };
  }

  /**
   * @param {string} question
   * @param {number} sizeClass
   * @param {number} cpuTime
   */
  async #runTrial(question, sizeClass, cpuTime) {
    try {
      const gpuTime = await this.#timeGpu(question);
      this.#gpuWon.set(sizeClass, gpuTime < cpuTime);
      const hasWonAnyTrial = [...this.#gpuWon.values()].includes(true);
      if (!hasWonAnyTrial) this.#closeGpu();
    } catch {
      this.#giveUpOnGpu();
    }
    this.trial = undefined;
  }

  /** @param {string} question */
  async #timeGpu(question) {
    this.#gpu ??= this.openGpu();
    const gpu = await this.#gpu;
    // The first run compiles shaders, so only the second one is timed.
    await gpu.analyze(question);
    const start = this.now();
    await gpu.analyze(question);
    return this.now() - start;
  }

  #closeGpu() {
    this.#gpu?.then((gpu) => gpu.close(), () => {});
    this.#gpu = undefined;
  }

  #giveUpOnGpu() {
    this.#hasGpuFailed = true;
    this.#closeGpu();
  }
}
