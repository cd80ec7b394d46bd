import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { answer, assertClose, cli, host, launch } from "./support.js";

const REVIEW = "Las croquetas estaban buenísimas 😀, pero el servicio fue muy lento. La terraza es preciosa.";

let browser, site, page;
const requested = [];

before(async () => {
  [browser, site] = await Promise.all([launch(), host()]);
  page = await browser.newPage();
  page.context().on("request", (request) => requested.push(request.url()));
  await page.goto(site.url);
  await answer(page);
});

after(async () => {
  await browser.close();
  site.close();
});

const texts = (selector) => page.locator(selector).allTextContents();

async function enter(text) {
  await page.fill("#review", text);
  return answer(page);
}

test("a typed review gets the command line's answer", async () => {
  await page.fill("#review", "");
  await page.locator("#review").pressSequentially(REVIEW);
  const expected = cli(REVIEW);
  assert.deepEqual(await answer(page), expected);
  assert.ok(expected.terms.length >= 2);
  assert.deepEqual(await texts("mark .term"), expected.terms.map((term) => term.text));
  assert.deepEqual((await texts("mark .verdict")).map((text) => text.split(" ")[0]), expected.terms.map((term) => term.polarity));
});

test("a software adapter is passed over, and nothing comes from another origin", async () => {
  assert.equal(await page.locator("#status").textContent(), "Running on the CPU.");
  assert.ok(requested.some((url) => url.endsWith("cpu_bg.wasm")));
  assert.deepEqual(requested.filter((url) => !url.startsWith(site.url) || url.includes("webgpu")), []);
});

test("named aspects get the command line's answer", async () => {
  await page.fill("#aspects", "terrace, DRINKS#PRICES,");
  assertClose(await enter(REVIEW), cli(REVIEW, "--aspect", "terrace", "--aspect", "DRINKS#PRICES"));
  await page.fill("#aspects", "");
});

test("TAN's view steps through the trace's stacks", async () => {
  await enter(REVIEW);
  const { words, steps } = cli(REVIEW, "--trace").sentences[0];
  const part = (start, end) => words.slice(start, end).map((word) => word.text);
  for (const { action, candidate } of steps) {
    assert.deepEqual(await texts("#output-stack .word"), part(0, candidate.start));
    assert.deepEqual(await texts("#candidate-stack .word"), part(candidate.start, candidate.end));
    assert.deepEqual(await texts("#buffer .word"), part(candidate.end));
    assert.deepEqual(await texts("#next-action h3"), [`Next action: ${action}`]);
    await page.getByRole("button", { name: "Step", exact: true }).click();
  }
  assert.deepEqual(await texts("#output-stack .word"), part(0));
});

test("RATS's view shows each aspect's mask, in the chosen sentence", async () => {
  await enter(REVIEW);
  for (const [index, { words, judgements }] of cli(REVIEW, "--trace").sentences.entries()) {
    await page.selectOption("#sentence", { index });
    assert.ok(judgements.length > 0);
    assert.equal(await page.locator(".mask").count(), judgements.length);
    for (const [at, { kept }] of judgements.entries()) {
      const shown = await page.locator(".mask").nth(at).locator(".kept").allTextContents();
      assert.deepEqual(shown, words.filter((_, word) => kept[word]).map((word) => word.text));
    }
  }
});

test("the student runs on the example, and temperature softens both sides", async () => {
  const shares = async (side) => {
    await page.locator(`#${side} .bar`).first().waitFor();
    return (await texts(`#${side} .figure`)).map((text) => parseFloat(text));
  };
  await page.selectOption("#example", { index: 1 });
  const cold = { teacher: await shares("teacher"), student: await shares("student") };
  const aspect = (await texts("#example option"))[1].match(/\S+#\w+/)[0];
  const { probabilities } = cli((await texts("#student p"))[0], "--aspect", aspect).aspects[0];
  Object.values(probabilities).forEach((probability, at) => assert.ok(Math.abs(100 * probability - cold.student[at]) < 0.6));

  await page.fill("#temperature", "6");
  for (const side of ["teacher", "student"]) {
    assert.ok(Math.max(...(await shares(side))) < Math.max(...cold[side]), side);
  }
});

test("markup in a review stays text, and an empty review is no error", async () => {
  await enter("<img src=x> La <b>sopa</b> estaba fría.");
  assert.equal(await page.locator("#app img, #app b").count(), 0);
  assert.match((await texts(".marked"))[0], /^<img src=x>/);
  assert.deepEqual(await enter(""), { text: "", terms: [], aspects: [] });
});
