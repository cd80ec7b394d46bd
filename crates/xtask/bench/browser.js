// Measures one figure in headless Chromium, and prints it.
//
// Usage: node crates/xtask/bench/browser.js URL JOB, where JOB is one of these:
//
//   SIDE encode|analyze WORKLOAD   the seconds for one text, as `time` in in_browser.js measures them
//   dispatches|host                the number that `onWebGpu` in in_browser.js returns under this name
//   memory                         the page's peak memory in MB, on Linux
//   typing                         the longest task of the page's main thread in ms, while a review is typed

import { readFile } from "node:fs/promises";

import { chromium } from "playwright-core";

/** One long sentence with many aspects, so that the views have much to draw. */
const TYPING_START =
  "Las croquetas estaban buenísimas 😀, pero el servicio fue muy lento,  La terraza es preciosa y ".repeat(3);
/** Each phrase is typed at the end of the review in one run. */
const TYPED_PHRASES = ["el café frío ", "y buen pan ", "y poca luz "];

const [url, ...job] = process.argv.slice(2);
const isWebGpu = ["dispatches", "host"].includes(job[0]);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: isWebGpu ? ["--enable-unsafe-webgpu"] : [],
});
const page = await browser.newPage();

function waitForAnswer() {
  return page.locator('#results[data-live="true"]').waitFor({ state: "attached" });
}

/** Returns the peak resident memory of the process that holds the page and its worker, after ten long reviews. */
async function peakMemory() {
  await page.goto(url);
  const response = await fetch(`${url}bench/long.txt`);
  const reviews = (await response.text()).split("\n");
  for (const review of reviews.slice(0, 10)) {
    await page.fill("#review", review);
    await waitForAnswer();
  }
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peaks = [];
  for (const renderer of processInfo.filter(({ type }) => type === "renderer")) {
    const status = await readFile(`/proc/${renderer.id}/status`, "utf8");
    const kibibytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]);
    peaks.push((kibibytes * 1024) / 1e6);
  }
  return Math.max(...peaks);
}

/**
 * Returns the processor time of the main thread's longest task in a Chromium trace, in milliseconds.
 * @param {{tid: number, tdur?: number, args?: {name?: string}}[]} events
 */
function longestTask(events) {
  const mainThreads = events.filter((event) => event.args?.name === "CrRendererMain").map((event) => event.tid);
  let microseconds = 0;
  for (const event of events) {
    if (mainThreads.includes(event.tid)) microseconds = Math.max(microseconds, event.tdur ?? 0);
  }
  if (microseconds === 0) throw new Error("the trace holds no task of the page's main thread");
  return microseconds / 1000;
}

/** Other work on the machine can only make a task slower, so this returns the best of the runs. */
async function longestTaskWhileTyping() {
  await page.goto(`${url}#${new URLSearchParams({ text: TYPING_START })}`);
  await waitForAnswer();
  const review = page.locator("#review");
  await review.press("Control+End");
  const runs = [];
  for (const phrase of TYPED_PHRASES) {
    await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
    await review.pressSequentially(phrase, { delay: 15 });
    await waitForAnswer();
    const trace = await browser.stopTracing();
    runs.push(longestTask(JSON.parse(trace.toString()).traceEvents));
  }
  return Math.min(...runs);
}

async function measure() {
  if (job[0] === "memory") return peakMemory();
  if (job[0] === "typing") return longestTaskWhileTyping();
  // The browser shows the script as a page, and that page can then import it.
  await page.goto(`${url}bench/in_browser.js`);
  if (isWebGpu) {
    const figures = await page.evaluate(async () => (await import(location.href)).onWebGpu());
    return figures[job[0]];
  }
  return page.evaluate(async (job) => (await import(location.href)).time(...job), job);
}

console.log(String(await measure()));
await browser.close();
