import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import {
  assertClose,
  commandAnswer,
  pageAnswer,
  press,
  requestedFile,
  runInWorkers,
  serve,
  setUp,
  SITE,
  TINY_MODEL,
  waitForAnswer,
} from "./support.js";

const REVIEW = "El servicio fue impecable, but the food was cold.";
const MODEL = "static/model.safetensors";
const fixture = setUp();

function open(context, settings, prepare) {
  return fixture.open(context, `?${new URLSearchParams({ text: REVIEW, ...settings })}`, { prepare });
}

const status = (page) => page.locator("#status").textContent();

test("recorded traces fill every view within 400 KB, labelled as recorded, while the model downloads", async (context) => {
  const site = await serve();
  const model = await readFile(`${SITE}/${MODEL}`);
  context.after(site.close);
  // The worker's script is held back, so the requests so far are those that the recorded views need.
  const gate = new EventEmitter();
  const released = once(gate, "release");
  site.extras["scripts/worker.js"] = (response) => released.then(() => response.writeHead(503).end());
  const page = await fixture.open(context, site.url);
  await page.locator("#distillation svg").waitFor();
  await press(page, "中文");
  await press(page.locator("#tan"), "Step");
  assert.ok((await page.locator("#tan .output, #rats .kept, mark").count()) > 5);
  assert.match(await status(page), /^RecordedLoading the model/);
  const paths = site.requests.map(requestedFile);
  const sizes = await Promise.all(paths.map(async (path) => gzipSync(await readFile(`${SITE}/${path}`)).length));
  assert.ok(sizes.reduce((sum, size) => sum + size) <= 400_000, `${sizes}`);
  const recorded = await page.locator("#results svg").allTextContents();

  delete site.extras["scripts/worker.js"];
  let finishDownload;
  site.extras[MODEL] = (response) => {
    response.writeHead(200).write(model.subarray(0, 5e6));
    finishDownload = () => response.end(model.subarray(5e6));
  };
  gate.emit("release");
  await press(page, "Try again");
  await page.getByText(/: 5 MB of \d+/).waitFor();
  finishDownload();
  await waitForAnswer(page);
  assert.deepEqual(await page.locator("#results svg").allTextContents(), recorded);
});

test("after one visit the page works offline, and a damaged model in the cache is downloaded again", async (context) => {
  const site = await serve();
  context.after(site.close);
  const page = await fixture.open(context, site.url, { serviceWorkers: "allow" });
  await page.locator('#app[data-offline="ready"]').waitFor({ timeout: 120_000 });
  await page.evaluate(async () => {
    const cache = await caches.open("polyaspect-models");
    await cache.put((await cache.keys())[0], new Response("damaged"));
  });
  await page.reload();
  await page.locator('#app[data-offline="ready"]').waitFor({ timeout: 120_000 });
  assert.equal(site.requests.filter((url) => url.includes(MODEL)).length, 2);

  site.close();
  await page.goto(`${site.url}?${new URLSearchParams({ text: REVIEW })}`);
  assert.deepEqual(await pageAnswer(page), commandAnswer(REVIEW));
});

test("only the module that has a plain twin needs relaxed SIMD", async () => {
  const needing = [];
  for (const name of ["app", "cpu", "cpu_plain", "files", "lab", "webgpu"]) {
    const module = await WebAssembly.compile(await readFile(`${SITE}/static/wasm/${name}_bg.wasm`));
    const [features] = WebAssembly.Module.customSections(module, "target_features");
    if (Buffer.from(features).includes("relaxed-simd")) needing.push(name);
  }
  assert.deepEqual(needing, ["cpu"]);
});

test("a full cache costs only a note, and a browser without relaxed SIMD gets exactly the command's numbers", async (context) => {
  fixture.site.requests.length = 0;
  const script = `
    WebAssembly.validate = () => false;
    Cache.prototype.put = async () => { throw new DOMException("full", "QuotaExceededError"); };`;
  const page = await open(context, {}, (browserContext) => runInWorkers(browserContext, script));
  assert.deepEqual(await pageAnswer(page), commandAnswer(REVIEW));
  await page.getByText("could not keep the model").waitFor();
  assert.deepEqual(new Set(fixture.site.requests.join().match(/(cpu|webgpu)\w*\.wasm/g)), new Set(["cpu_plain_bg.wasm"]));
});

test("a tiny model on WebGPU matches the CPU, which takes over if the GPU is lost", async (context) => {
  const keepDevice = `{
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      self.device = await requestDevice.call(this, descriptor);
      return self.device;
    };
  }`;
  const page = await open(context, { backend: "webgpu", model: "tiny.safetensors" }, (browserContext) => runInWorkers(browserContext, keepDevice));
  const expected = commandAnswer(REVIEW, "--model", TINY_MODEL);
  assert.ok(expected.terms.length > 0);
  assertClose(await pageAnswer(page), expected);
  assert.match(await status(page), /on WebGPU\.$/);
  await page.workers()[0].evaluate(() => self.device.destroy());
  await page.getByText("on the CPU. WebGPU failed: the GPU was lost.").waitFor();
  assertClose(await pageAnswer(page), expected);
});

test("without a GPU, a page that asks for one runs on the CPU and says so", async (context) => {
  const removeGpu = (browserContext) => runInWorkers(browserContext, "navigator.gpu.requestAdapter = async () => null;");
  const page = await open(context, { backend: "webgpu", model: "tiny.safetensors" }, removeGpu);
  await waitForAnswer(page);
  assert.match(await status(page), /on the CPU\. WebGPU failed: this browser has no WebGPU adapter/);
});

test("slow answers start a trial of the GPU, and the CPU goes on answering if the trial fails", { timeout: 180_000 }, async (context) => {
  const events = new EventEmitter();
  const trialFailed = once(events, "gpu build refused");
  const page = await open(context, { model: "tiny.safetensors" }, async (browserContext) => {
    await runInWorkers(
      browserContext,
      `navigator.gpu.requestAdapter = async () => ({ info: { isFallbackAdapter: false } });
      let clock = 0;
      performance.now = () => {
        clock += 1000;
        return clock;
      };`,
    );
    await browserContext.route("**/webgpu.js", (route) => route.abort().then(() => events.emit("gpu build refused")));
  });
  assertClose(await pageAnswer(page), commandAnswer(REVIEW, "--model", TINY_MODEL));
  await trialFailed;
  await page.fill("#review", `${REVIEW}!`);
  assertClose(await pageAnswer(page), commandAnswer(`${REVIEW}!`, "--model", TINY_MODEL));
  assert.match(await status(page), /on the CPU\.$/);
});

test("a model that is missing, damaged, too large, too new or from another site is reported", async (context) => {
  const tiny = await readFile(TINY_MODEL);
  const edited = (original, replacement) => Buffer.from(tiny.toString("latin1").replace(original, replacement), "latin1");
  Object.assign(fixture.site.extras, {
    "altered.safetensors": edited("FOOD#QUALITY", "FOOD#QUALITZ"),
    "newer.safetensors": edited('"format_version":"1"', '"format_version":"9"'),
    "huge.safetensors": (response) => response.writeHead(200, { "content-length": 4e9 }).write("x"),
  });
  for (const [model, cause] of [
    ["cut.safetensors", /damaged/],
    ["altered.safetensors", /checksum/],
    ["newer.safetensors", /format version 9, newer/],
    ["huge.safetensors", /limit of 500 MB/],
    ["absent.safetensors", /HTTP 404/],
    [`${fixture.site.url.replace("127.0.0.1", "localhost")}tiny.safetensors`, /from this site/],
  ]) {
    const page = await open(context, { model });
    assert.match(await page.locator("#status .error").textContent(), cause);
  }
});

test("a download that fails or breaks off, of the model or of the page, can be tried again", async (context) => {
  const tiny = await readFile(TINY_MODEL);
  const fail = (response) => response.writeHead(500).end();
  const breakOff = (response) => {
    response.writeHead(200, { "content-length": tiny.length });
    response.write(tiny.subarray(0, 9000), () => response.socket.end());
  };
  const succeed = (response) => response.end(tiny);
  const failures = [fail, breakOff];
  fixture.site.extras["flaky.safetensors"] = (response) => {
    const reply = failures.shift() ?? succeed;
    reply(response);
  };
  const refuseAppOnce = (browserContext) => browserContext.route("**/app_bg.wasm", (route) => route.abort(), { times: 1 });
  const page = await open(context, { model: "flaky.safetensors" }, refuseAppOnce);
  for (const cause of ["The demo could not be loaded", "HTTP 500", "the download broke off"]) {
    await page.getByText(cause).waitFor();
    await press(page, "Try again");
  }
  await page.getByText("Running").waitFor();
  assertClose(await pageAnswer(page), commandAnswer(REVIEW, "--model", TINY_MODEL));
});

test("the demo task serves the page with a chosen model, and nothing else", async (context) => {
  const demo = spawn(process.env.XTASK, ["demo", "--port", "0", "--model", TINY_MODEL], { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => demo.kill());
  const [url] = await once(createInterface(demo.stdout), "line");
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const page = await fixture.open(context, `${url}?${new URLSearchParams({ text: REVIEW })}`);
  assertClose(await pageAnswer(page), commandAnswer(REVIEW, "--model", TINY_MODEL));
  assert.equal((await fetch(`${url}static/wasm/lab_bg.wasm`)).status, 200);
  assert.equal((await fetch(`${url}Cargo.toml`)).status, 404);
});
