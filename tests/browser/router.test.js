import assert from "node:assert/strict";
import { test } from "node:test";

import { Router } from "../../web/site/scripts/router.js";

const [SHORT, MEDIUM, LONG] = [40, 600, 5000].map((length) => "x".repeat(length));

/** Makes a router with a simulated clock. The CPU takes 1 ms for each character, and `gpuTime` gives the GPU's time. */
function setUp(gpuTime) {
  const log = { opened: 0, closed: 0 };
  let clock = 0;
  const simulatedBackend = (answer, time) => async (text) => {
    clock += time(text);
    return answer;
  };
  function closeGpu() {
    log.closed += 1;
  }
  async function openGpu() {
    log.opened += 1;
    if (!gpuTime) throw new Error("there is no GPU");
    return { analyze: simulatedBackend("from the GPU", gpuTime), close: closeGpu };
  }
  const cpu = simulatedBackend("from the CPU", (text) => text.length);
  const router = new Router(cpu, openGpu, () => clock);
  async function backends(...texts) {
    const used = [];
    for (const text of texts) {
      const { backend, json } = await router.analyze(text);
      assert.equal(json, backend === "cpu" ? "from the CPU" : "from the GPU");
      used.push(backend);
      await router.trial;
    }
    return used;
  }
  return { backends, log };
}

test("quick answers never open the GPU", async () => {
  const { backends, log } = setUp(() => 1);
  assert.deepEqual(await backends(SHORT, SHORT), ["cpu", "cpu"]);
  assert.equal(log.opened, 0);
});

test("the GPU takes only the sizes on which it won", async () => {
  const { backends, log } = setUp(() => 1000);
  assert.deepEqual(await backends(LONG, LONG, MEDIUM, MEDIUM, SHORT, LONG), ["cpu", "webgpu", "cpu", "cpu", "cpu", "webgpu"]);
  assert.deepEqual(log, { opened: 1, closed: 0 });
});

test("a GPU that wins nothing is closed", async () => {
  const { backends, log } = setUp(() => 9000);
  assert.deepEqual(await backends(LONG, LONG), ["cpu", "cpu"]);
  assert.deepEqual(log, { opened: 1, closed: 1 });
});

test("a missing GPU is asked for once", async () => {
  const { backends, log } = setUp(undefined);
  assert.deepEqual(await backends(LONG, MEDIUM, LONG), ["cpu", "cpu", "cpu"]);
  assert.equal(log.opened, 1);
});

test("the CPU answers the text on which the GPU is lost, and all later ones", async () => {
  let runs = 0;
  const { backends, log } = setUp(() => {
    runs += 1;
    if (runs > 3) throw new Error("the device is lost");
    return 1;
  });
  assert.deepEqual(await backends(LONG, LONG, LONG, LONG), ["cpu", "webgpu", "cpu", "cpu"]);
  assert.deepEqual(log, { opened: 1, closed: 1 });
});
