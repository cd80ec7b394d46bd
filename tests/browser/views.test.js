import assert from "node:assert/strict";
import { test } from "node:test";

import {
  assertClose,
  assertWithin,
  commandAnswer,
  pageAnswer,
  press,
  runCommand,
  savedFile,
  setUp,
  waitForAnswer,
} from "./support.js";

const REVIEW = "Las croquetas estaban buenísimas 😀, pero el servicio fue muy lento. La terraza es preciosa.";
const fixture = setUp();
let page;

/** Puts the page into the state of a link. The tests share one page, so that the model loads only once. */
async function show(settings) {
  page ??= await fixture.open(null, "", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(`${fixture.site.url}#${new URLSearchParams({ text: "" })}`);
  await page.waitForFunction(() => document.querySelector("#review")?.value === "");
  await page.goto(`${fixture.site.url}#${new URLSearchParams({ text: REVIEW, ...settings })}`);
  await page.waitForFunction(() => document.querySelector("#review").value !== "");
  await waitForAnswer(page);
}

const texts = (selector) => page.locator(selector).allTextContents();
const numbers = async (selector) => (await texts(selector)).map(parseFloat);
const waitForForcedMasks = (scope) => scope.locator('#rats .figure[aria-busy="false"]').waitFor();

test("a typed review gets the command line's answer, no request holds its text, and none leaves the site", async () => {
  await show();
  await page.fill("#review", "");
  await page.locator("#review").pressSequentially(REVIEW);
  const expected = commandAnswer(REVIEW);
  assert.deepEqual(await pageAnswer(page), expected);
  assert.ok(expected.terms.length >= 2);
  assert.deepEqual(await texts("mark .term"), expected.terms.map((term) => term.text));
  const signs = { positive: "+", negative: "−" };
  const shownSigns = (await texts("mark .verdict")).map((text) => text[0]);
  assert.deepEqual(shownSigns, expected.terms.map((term) => signs[term.polarity]));
  assert.equal(await page.locator("#status").textContent(), "Running on the CPU.");
  assert.deepEqual(fixture.site.requests.filter((url) => /croquetas|webgpu|wasm\/lab/.test(url)), []);
  const origins = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => new URL(entry.name).origin));
  assert.deepEqual(new Set(origins), new Set([new URL(fixture.site.url).origin]));
});

test("while a review is typed, the answers come in the order of their texts", async () => {
  // The review is one long sentence, so that an answer takes longer than a keystroke.
  await show({ text: REVIEW.replace(".", ", ").repeat(3).replaceAll(".", " y ") });
  await page.evaluate(() => {
    window.lengths = [];
    const observer = new MutationObserver(() => {
      const analysis = JSON.parse(document.querySelector("#json").textContent);
      window.lengths.push(analysis.text.length);
    });
    observer.observe(document.querySelector("#answer"), { subtree: true, characterData: true, childList: true });
  });
  await page.locator("#review").press("Control+End");
  for (const words of ["el café frío ", "y buen pan ", "y poca luz "]) {
    await page.locator("#review").pressSequentially(words, { delay: 15 });
    await waitForAnswer(page);
  }
  const lengths = await page.evaluate(() => window.lengths);
  assert.deepEqual(lengths, lengths.toSorted((a, b) => a - b));
  assert.equal(lengths.at(-1), (await page.inputValue("#review")).length);
});

test("named aspects and a domain get the command line's answer, and a bad one a message", async () => {
  await show();
  await page.getByLabel("Aspects", { exact: true }).fill("terrace, DRINKS#PRICES,");
  await page.getByLabel("Domain").selectOption("hotels");
  assertClose(await pageAnswer(page), commandAnswer(REVIEW, "--aspect", "terrace", "--aspect", "DRINKS#PRICES", "--domain", "hotels"));
  await page.getByLabel("Domain").selectOption("automatic, for each review");
  assertClose(await pageAnswer(page), commandAnswer(REVIEW, "--aspect", "terrace", "--aspect", "DRINKS#PRICES", "--domain", "each"));
  await page.getByLabel("Aspects", { exact: true }).fill("האוכל");
  assert.match(await page.locator("#status .error").textContent(), /cannot read/);
});

test("each language has an example with a real teacher, and unreadable text is reported", async () => {
  await show();
  const examples = await page.locator(".examples button").all();
  assert.equal(examples.length, 17);
  for (const example of examples) {
    await example.click();
    assert.ok((await pageAnswer(page)).terms.length > 0);
    assert.match((await texts("#distillation .teacher"))[0], /^Teacher, as recorded/, await example.textContent());
  }
  await page.fill("#review", "האוכל טעים");
  await waitForAnswer(page);
  assert.deepEqual(await texts(".unreadable bdi"), ["האוכל טעים"]);
});

test("TAN's view steps through the trace by keyboard, with its roots and its relations", async () => {
  await show({ step: 0 });
  const { words, steps } = commandAnswer(REVIEW, "--trace").sentences[0];
  const wordsIn = (start, end) => words.slice(start, end).map((word) => word.text);
  for (const { action, candidate, probabilities, legal, roots, next_relation } of steps) {
    assert.deepEqual(await texts("#tan .output"), wordsIn(0, candidate.start));
    assert.deepEqual(await texts("#tan .candidate"), wordsIn(candidate.start, candidate.end));
    assert.deepEqual(await texts("#tan .buffer"), wordsIn(candidate.end));
    const shownRoots = await page.locator("#tan .root").evaluateAll((labels) => labels.map((label) => Number(label.dataset.word)));
    assert.deepEqual(shownRoots, roots);
    assert.equal(await page.locator("#tan .arc").count(), candidate.start - roots.length);
    const shown = await numbers("#tan .value");
    for (const [index, [name, probability]] of Object.entries(probabilities).entries()) {
      if (legal.includes(name)) assertWithin(shown[index], 100 * probability, 0.6);
      else assert.ok(isNaN(shown[index]), `${name} is illegal, but it has a probability`);
    }
    const [panel] = await texts("#tan .pinned");
    assert.ok(panel.includes(`Next action: ${action}`), panel);
    if (next_relation) assert.ok(panel.includes(`predicts ${next_relation.group[0]}`), panel);
    await page.locator("#tan .scroller").press("ArrowRight");
  }
  assert.deepEqual(await texts("#tan .output"), wordsIn(0));

  await press(page.locator("#tan"), "Play");
  await page.waitForFunction(() => document.querySelector("#tan input").value === "2");
  await press(page.locator("#tan"), "Pause");
  const paused = await page.locator("#tan input").inputValue();
  await page.waitForTimeout(1200);
  assert.equal(await page.locator("#tan input").inputValue(), paused);
  await page.getByLabel("Actions taken").fill("1");
  assert.deepEqual(await texts("#tan .buffer"), wordsIn(1));
});

test("a learner's actions are compared with the model's, also in configurations that the model never reaches", async () => {
  await show({ text: "La sopa quemaba" });
  const tan = page.locator("#tan");
  await press(tan, "You choose");
  assert.equal(await tan.getByRole("button", { name: "REDUCE" }).getAttribute("aria-disabled"), "true");
  await press(tan, "SHIFT");
  await tan.getByText("You chose SHIFT. The model would choose OUTPUT").waitFor();
  await press(tan, "SHIFT");
  await tan.getByText(/You chose SHIFT.*OUTPUT 0%, SHIFT \d+%/).waitFor();
  for (const action of ["REDUCE", "OUTPUT"]) await press(tan, action);
  await tan.getByText("Your terms: “La sopa”. The model's: “sopa”.").waitFor();
});

test("RATS's view shows each mask, and a forced word changes the polarity of only that mask", async () => {
  await show();
  for (const [index, { words, judgements }] of [...commandAnswer(REVIEW, "--trace").sentences.entries()].reverse()) {
    await page.getByLabel("Sentence to look into").selectOption({ index });
    assert.equal(await page.locator("#rats .mask").count(), judgements.length);
    for (const [mask, { kept }] of judgements.entries()) {
      const shown = await page.locator("#rats .mask").nth(mask).locator(".kept").allTextContents();
      assert.deepEqual(shown, words.filter((_, word) => kept[word]).map((word) => word.text));
    }
  }
  const food = page.getByRole("group", { name: "FOOD#QUALITY" });
  const before = await numbers("#rats .value");
  // The keyboard flips every word of this mask.
  await food.locator(".word").first().focus();
  for (let left = await food.locator(".word").count(); left > 0; left--) {
    await page.keyboard.press("Enter");
    await page.keyboard.press("ArrowRight");
  }
  await waitForForcedMasks(page);
  const hasChanged = (await numbers("#rats .value")).map((value, index) => Math.abs(value - before[index]) > 10);
  // Each mask has three values, and the flipped mask is the third one.
  assert.ok(!hasChanged.slice(0, 6).includes(true));
  assert.ok(hasChanged[6]);
  assert.ok(!hasChanged.slice(9).includes(true));
  await press(page.locator("#rats"), "Undo forced words");
  assert.deepEqual(await numbers("#rats .value"), before);
});

test("a sampled mask's reward is the sum of its terms, and γ weighs its length", async () => {
  await show({ text: "La paella estaba deliciosa, pero el camarero fue grosero." });
  await press(page.locator("#rats"), "Sample masks");
  await page.locator("#rewards tbody").first().waitFor();
  await page.locator("#rats").getByLabel("γ").fill("2");
  for (const row of await page.locator("#rewards tbody").all()) {
    const keptWords = (await row.locator("bdi").textContent()).split(" ");
    const terms = (await row.locator("td").allTextContents()).slice(2);
    const [task, teacher, length, reward] = terms.map(Number);
    assertWithin(task + teacher + length, reward, 0.003);
    // The sentence has 11 words, and γ is 2.
    assertWithin(length, (-2 * keptWords.length) / 11, 0.001);
  }
});

test("temperature softens both sides, and a made-up teacher is never shown as the real one", async () => {
  const text = "La paella estaba deliciosa, pero el camarero fue grosero.";
  await show({ text, temperature: 1 });
  const view = page.locator("#distillation");
  const percentages = (side) => numbers(`#distillation .${side} .value`);
  const coldTeacher = await percentages("teacher");
  const coldStudent = await percentages("student");
  const odds = commandAnswer(text, "--trace").sentences[0].judgements[2].logits.map(Math.exp);
  const oddsSum = odds[0] + odds[1] + odds[2];
  for (const polarity of [0, 1, 2]) assertWithin(coldStudent[polarity], (100 * odds[polarity]) / oddsSum, 0.6);

  await view.getByLabel("Temperature").fill("6");
  const teacher = await percentages("teacher");
  const student = await percentages("student");
  assert.ok(Math.max(...teacher) < Math.max(...coldTeacher));
  assert.ok(Math.max(...student) < Math.max(...coldStudent));
  // The negative gradient is the temperature times the difference between the two probabilities.
  const negativeGradient = await numbers("#distillation .distillation .value");
  for (const polarity of [0, 1, 2]) {
    assertWithin(negativeGradient[polarity], 0.06 * (teacher[polarity] - student[polarity]), 0.07);
  }

  await press(view, "Set a teacher by hand");
  await view.getByLabel("Logit of negative").fill("9");
  assert.match((await texts("#distillation .teacher"))[0], /^Teacher, set by hand(?!.*paella)/);
  assert.ok((await numbers("#distillation .distillation .value"))[1] > 1);
  await page.fill("#review", "La paella estaba fría.");
  await waitForAnswer(page);
  assert.match((await texts("#distillation .teacher"))[0], /^No teacher/);
});

test("a link holds the whole state, with the text in its fragment", async (context) => {
  await show({ sentence: 2, step: 3, forced: "0.0", temperature: 2, teacher: "1,2,3" });
  await waitForForcedMasks(page);
  await page.locator("#rats summary").click();
  await press(page.locator("#rats"), "Copy link");
  await page.getByText("Copied.").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(new URL(link).search, "");
  assert.ok(link.includes("croquetas"));
  const other = await fixture.open(context, link);
  await waitForAnswer(other);
  await waitForForcedMasks(other);
  assert.deepEqual(await other.locator("#results svg").allTextContents(), await texts("#results svg"));
  await page.locator("#rats summary").click();
});

test("a figure is saved as the same SVG that the command writes, and as a PNG", async () => {
  await show({ step: 5 });
  for (const view of ["answer", "tan", "rats", "distillation"]) {
    const section = page.locator(`#${view}`);
    await section.locator("summary").click();
    const svg = await savedFile(page, section, "Save as SVG");
    assert.equal(`${svg}\n`, runCommand("explain", "--text", REVIEW, "--view", view, "--step", "5"));
    const png = await savedFile(page, section, "Save as PNG");
    assert.equal(png.subarray(1, 4).toString(), "PNG");
    const width = png.readUInt32BE(16);
    assert.ok(width > 1500);
    assert.ok(png.length > 10_000);
    await section.locator("summary").click();
  }
});

test("the tour visits each view with an equation, and ends", async () => {
  await show();
  await press(page, "Take the tour");
  const visited = [];
  for (let stop = 1; stop <= 10; stop++) {
    await page.getByText(`${stop} of 10`, { exact: true }).waitFor();
    assert.match((await texts("#tour .equation"))[0], /[=~←]/);
    visited.push(await page.locator(".toured").getAttribute("id"));
    await press(page.locator("#tour"), stop < 10 ? "Next" : "Finish");
  }
  assert.deepEqual([...new Set(visited)], ["answer", "tan", "rats", "distillation", "lab"]);
  assert.equal(await page.locator("#tour, .toured").count(), 0);
});

test("markup in a review or a link stays text, nonsense in a link does no harm, and an empty review is no error", async () => {
  const markup = "<img src=x>";
  const nonsense = { step: -1, sentence: 99, forced: "9.99,x", teacher: "NaN,1,1", temperature: 0, actions: "RRé" };
  await show({ text: `${markup} La <b>sopa</b> estaba fría.`, aspects: markup, label: markup, mode: "choose", ...nonsense });
  for (const summary of await page.locator(".share summary").all()) await summary.click();
  assert.equal(await page.locator("#app img, #app b").count(), 0);
  assert.match((await texts(".marked"))[0], /^</);
  assert.ok((await texts(".snippet")).every((snippet) => snippet.includes("&lt;img src=x&gt;") && !snippet.includes(markup)));
  await page.getByLabel("Aspects", { exact: true }).fill("");
  await page.fill("#review", "");
  assert.deepEqual(await pageAnswer(page), { text: "", domain: null, terms: [], aspects: [] });
  await page.fill("#review", "a ".repeat(2501));
  assert.match(await page.locator("#status .error").textContent(), /5000 characters/);
});
