import assert from "node:assert/strict";
import { test } from "node:test";

import { press, savedFile, setUp, waitForAnswer } from "./support.js";

const fixture = setUp();

test("the lab loads when it is opened, repeats a seed, sharpens its masks and merges the languages", { timeout: 300_000 }, async (context) => {
  const page = await fixture.open(context, "#lab-lambda=0");
  const lab = page.locator("#lab");
  const isLoaded = () => fixture.site.requests.some((url) => url.includes("wasm/lab"));
  function reachStep(step) {
    const hasReached = (step) => parseInt(document.querySelector("#lab-step")?.textContent.slice("Step ".length)) >= step;
    return page.waitForFunction(hasReached, step, { timeout: 120_000 });
  }
  async function percentages() {
    const description = await lab.locator("svg").getAttribute("aria-label");
    return description.match(/\d+(?=%)/g).map(Number);
  }
  await waitForAnswer(page);
  assert.ok(!isLoaded());
  await press(lab, "Open the lab");

  async function figureAfterOneStep() {
    await lab.getByText("Step 0").waitFor();
    await press(lab, "Step");
    await reachStep(1);
    return lab.locator("svg").innerHTML();
  }
  const first = await figureAfterOneStep();
  assert.ok(isLoaded());
  await press(lab, "Reset");
  assert.equal(await figureAfterOneStep(), first);
  await lab.getByLabel("Seed").fill("2");
  assert.notEqual(await figureAfterOneStep(), first);

  const [keptAtFirst] = await percentages();
  await press(lab, "Train");
  await reachStep(300);
  const [kept, accuracy, discriminatorAccuracy] = await percentages();
  assert.ok(kept < keptAtFirst - 20, `the masks kept ${keptAtFirst}% of the words at first, and keep ${kept}% now`);
  assert.ok(accuracy > 80, `the accuracy is ${accuracy}%`);
  assert.ok(discriminatorAccuracy > 80, `the discriminator's accuracy is ${discriminatorAccuracy}%`);
  await lab.getByLabel("λ").fill("1");
  await page.waitForFunction(() => parseInt(document.querySelector("#lab svg").ariaLabel.match(/language of (\d+)/)[1]) < 70);
  await lab.locator("summary").click();
  assert.match(String(await savedFile(page, lab, "Save as SVG")), /^<svg.*language told apart/);
});
