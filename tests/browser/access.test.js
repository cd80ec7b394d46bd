import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { setUp, waitForAnswer } from "./support.js";

const fixture = setUp();

test("with every view open, axe finds nothing serious and nothing overflows, at both widths and in both schemes", async (context) => {
  const page = await fixture.open(context, "#lab=open&draw=1&forced=0.0&teacher=1,0,0&tour=5", { reducedMotion: "reduce" });
  await waitForAnswer(page);
  await page.setInputFiles("#reviews-file", "recipes/tutorial/reviews-es.txt");
  await page.getByText("12 of 12 reviews").waitFor();
  await page.locator("#lab svg").waitFor();
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  await page.evaluate(axe.source);
  for (const [width, colorScheme] of [[360, "light"], [360, "dark"], [1100, "light"], [1100, "dark"]]) {
    await Promise.all([page.setViewportSize({ width, height: 800 }), page.emulateMedia({ colorScheme })]);
    await page.waitForFunction((width) => {
      const fits = document.documentElement.scrollWidth <= width;
      const fillsWidth = document.querySelector("#rats svg").clientWidth > Math.min(width, 860) - 50;
      return fits && fillsWidth;
    }, width);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(serious.map(({ id, nodes }) => [id, nodes[0].html]), [], `${width} ${colorScheme}`);
  }

  const transitionDuration = async () => {
    await page.getByRole("button", { name: "Step", exact: true }).first().press("Enter");
    return page.evaluate(() => getComputedStyle(document.querySelector("#tan .word")).transitionDuration);
  };
  assert.equal(await transitionDuration(), "0s");
  await page.emulateMedia({ reducedMotion: "no-preference" });
  assert.notEqual(await transitionDuration(), "0s");
});

test("the Tab key reaches every control", async (context) => {
  const page = await fixture.open(context, "?model=tiny.safetensors#text=The+staff+was+rude.&aspects=staff");
  await waitForAnswer(page);
  const count = await page.evaluate(() => {
    const controls = document.querySelectorAll('button, input, select, textarea, summary, .scroller, .mask [data-act$=".0"]');
    window.unreached = new Set([...controls].filter((control) => control.checkVisibility()));
    addEventListener("focusin", (event) => window.unreached.delete(event.target));
    return window.unreached.size;
  });
  for (let presses = 0; presses < count + 3; presses++) await page.keyboard.press("Tab");
  assert.ok(count > 25);
  assert.deepEqual(await page.evaluate(() => [...window.unreached].map((control) => control.outerHTML)), []);
});
