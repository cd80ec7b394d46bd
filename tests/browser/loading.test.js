import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { answer, assertClose, cli, host, launch, TINY_MODEL } from "./support.js";

const REVIEW = "El servicio fue impecable, but the food was cold.";

let browser, site;

before(async () => {
  [browser, site] = await Promise.all([launch(), host()]);
});

after(async () => {
  await browser.close();
  site.close();
});

async function open(url, parameters, prepare = async () => {}) {
  const page = await browser.newPage();
  await prepare(page.context());
  await page.goto(`${url}?${new URLSearchParams({ text: REVIEW, ...parameters })}`);
  return page;
}

test("a tiny model on WebGPU matches the CPU", async () => {
  const answers = {};
  for (const [backend, status] of [["cpu", "Running on the CPU."], ["webgpu", "Running on WebGPU."]]) {
    const page = await open(site.url, { backend, model: "tiny.safetensors" });
    answers[backend] = await answer(page);
    assert.equal(await page.locator("#status").textContent(), status);
    await page.close();
  }
  assert.ok(answers.cpu.terms.length > 0);
  assertClose(answers.webgpu, answers.cpu);
});

/** Runs a script in each worker before its own. */
function inWorkers(context, script) {
  return context.route("**/worker.js", async (route) =>
    route.fulfill({ contentType: "text/javascript", body: script + (await (await route.fetch()).text()) }),
  );
}

test("slow answers bring a real adapter to a trial, and the CPU goes on if it fails", { timeout: 180_000 }, async () => {
  let resolve;
  const tried = new Promise((own) => (resolve = own));
  const page = await open(site.url, { model: "tiny.safetensors" }, async (context) => {
    await inWorkers(
      context,
      `navigator.gpu.requestAdapter = async () => ({ info: { isFallbackAdapter: false } });
      let clock = 0;
      performance.now = () => (clock += 1000);`,
    );
    await context.route("**/webgpu.js", (route) => route.abort().then(resolve));
  });
  assertClose(await answer(page), cli(REVIEW, "--model", TINY_MODEL));
  await tried;
  await page.fill("#review", `${REVIEW}!`);
  assertClose(await answer(page), cli(`${REVIEW}!`, "--model", TINY_MODEL));
  assert.equal(await page.locator("#status").textContent(), "Running on the CPU.");
});

test("a browser without relaxed SIMD gets the plain build, and the command's very numbers", async () => {
  const requested = [];
  const page = await open(site.url, {}, (context) => {
    context.on("request", (request) => requested.push(request.url().split("/").pop()));
    return inWorkers(context, "WebAssembly.validate = () => false;");
  });
  assert.deepEqual(await answer(page), cli(REVIEW));
  assert.deepEqual(requested.filter((name) => name.endsWith(".wasm")).sort(), ["app_bg.wasm", "cpu_plain_bg.wasm"]);
  await page.close();
});

test("a model that cannot be had is reported", async () => {
  const otherOrigin = `${site.url.replace("127.0.0.1", "localhost")}tiny.safetensors`;
  for (const [model, cause] of [["cut.safetensors", /damaged/], ["absent.safetensors", /HTTP 404/], [otherOrigin, /from this site/]]) {
    const page = await open(site.url, { model });
    assert.match(await page.locator("#status .error").textContent(), cause);
  }
});

test("a failed download can be tried again", async () => {
  const page = await open(site.url, { model: "tiny.safetensors" }, (context) =>
    context.route("**/tiny.safetensors", (route) => route.abort(), { times: 1 }),
  );
  await page.getByRole("button", { name: "Try again" }).click();
  assertClose(await answer(page), cli(REVIEW, "--model", TINY_MODEL));
});

test("the demo task serves the page with a chosen model, and nothing else", async (context) => {
  const demo = spawn(process.env.XTASK, ["demo", "--port", "0", "--model", TINY_MODEL], { stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => demo.kill());
  const [url] = await once(createInterface(demo.stdout), "line");
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const page = await open(url, { view: "rats" });
  assertClose(await answer(page), cli(REVIEW, "--model", TINY_MODEL));
  assert.deepEqual(await page.locator("h2 small").allTextContents(), ["RATS"]);
  assert.equal((await fetch(`${url}Cargo.toml`)).status, 404);
});
