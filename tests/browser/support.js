// The browser, the web server and the other helpers that the browser tests share.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname } from "node:path";
import { after, afterEach, before } from "node:test";

import { chromium } from "playwright-core";

/** The folder of the site that is tested. */
export const SITE = process.env.SITE ?? "dist/site";
export const TINY_MODEL = "tests/fixtures/format-1/model.safetensors";
/** The site is served under a sub-path, so that an absolute URL in it would fail. */
const SITE_PATH = "/course/demo/";
const MEDIA_TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Starts headless Chromium with its software adapter for WebGPU. */
function launchBrowser() {
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--enable-unsafe-webgpu"] });
}

/** Returns the path inside the site of the file that a request asks for. */
export function requestedFile(requestUrl) {
  const { pathname } = new URL(requestUrl, "http://127.0.0.1");
  if (!pathname.startsWith(SITE_PATH)) return "absent";
  return pathname.slice(SITE_PATH.length) || "index.html";
}

/**
 * Serves a folder as a plain static host does. A test can add files to `extras`, each as its bytes or as a
 * function that writes the response. `requests` lists the URLs that have been requested.
 */
export async function serve({ root = SITE, headers = {} } = {}) {
  const tiny = await readFile(TINY_MODEL);
  const extras = { "tiny.safetensors": tiny, "cut.safetensors": tiny.subarray(0, 1000) };
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request.url);
    const path = requestedFile(request.url);
    if (typeof extras[path] === "function") return extras[path](response);
    const body = extras[path] ?? (await readFile(`${root}/${path}`).catch(() => null));
    const mediaType = MEDIA_TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "content-type": mediaType, ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function close() {
    server.close();
    server.closeAllConnections();
  }
  return { url: `http://127.0.0.1:${server.address().port}${SITE_PATH}`, extras, requests, close };
}

/** Starts a browser and a server for the tests of one file. An uncaught error in a page fails its test. */
export function setUp(serverOptions) {
  const pageErrors = [];
  let browser;
  const fixture = {
    site: undefined,
    /** Opens a new page. It is closed when the test of `context` ends, if a context is given. */
    async open(context, url, { prepare, ...pageOptions } = {}) {
      const page = await browser.newPage({ serviceWorkers: "block", ...pageOptions });
      page.on("pageerror", (error) => pageErrors.push(error));
      context?.after(async () => {
        // A page may still be loading a file when its test ends, and a route that is handling it would then throw.
        await page.context().unrouteAll({ behavior: "ignoreErrors" });
        await page.close();
      });
      await prepare?.(page.context());
      await page.goto(new URL(url, fixture.site.url).href);
      return page;
    },
  };
  before(async () => {
    browser = await launchBrowser();
    fixture.site = await serve(serverOptions);
  });
  afterEach(() => assert.deepEqual(pageErrors.splice(0), []));
  after(async () => {
    await browser.close();
    fixture.site.close();
  });
  return fixture;
}

/** Makes a folder that is removed when the test of `context` ends. */
export async function temporaryFolder(context) {
  const folder = await mkdtemp(`${tmpdir()}/polyaspect-`);
  context.after(() => rm(folder, { recursive: true }));
  return folder;
}

/** Makes each worker run this script before the code of `worker.js`. */
export function runInWorkers(browserContext, script) {
  return browserContext.route("**/worker.js", async (route) => {
    const original = await route.fetch();
    await route.fulfill({ contentType: "text/javascript", body: script + (await original.text()) });
  });
}

/** Runs the command `polyaspect`, and returns what it prints. */
export function runCommand(...options) {
  return execFileSync(process.env.POLYASPECT, options, { encoding: "utf8", maxBuffer: 1e8 });
}

/** Returns the command's analysis of a text. */
export function commandAnswer(text, ...options) {
  const analysis = JSON.parse(runCommand("analyze", "--text", text, ...options));
  delete analysis.id;
  return analysis;
}

/** Waits until the model has answered the text in the box. */
export async function waitForAnswer(page) {
  await page.locator('#results[data-live="true"], #status .error').first().waitFor({ state: "attached", timeout: 180_000 });
  assert.match(await page.locator("#status").textContent(), /^Running/);
}

/** Returns the page's analysis of the text in the box. */
export async function pageAnswer(page) {
  await waitForAnswer(page);
  return JSON.parse(await page.locator("#json").textContent());
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

/** Presses a button, and returns the bytes of the file that it saves. */
export async function savedFile(page, scope, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(scope, name)]);
  return readFile(await download.path());
}

export function assertWithin(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Asserts that two values are deeply equal, except for the last digits of their numbers. */
export function assertClose(actual, expected) {
  if (typeof expected === "number") {
    assertWithin(actual, expected, 1e-3);
  } else if (expected && typeof expected === "object") {
    assert.deepEqual(Object.keys(actual), Object.keys(expected));
    for (const key of Object.keys(expected)) assertClose(actual[key], expected[key]);
  } else {
    assert.equal(actual, expected);
  }
}
