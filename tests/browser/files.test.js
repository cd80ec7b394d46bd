import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import {
  assertClose,
  commandAnswer,
  pageAnswer,
  press,
  runCommand,
  savedFile,
  setUp,
  temporaryFolder,
  TINY_MODEL,
  waitForAnswer,
} from "./support.js";

const TABLE = "id;Review;city\n1;La sopa estaba fría.;Vigo\n2;La sopa estaba deliciosa.;=Lugo\n3;<b>El camarero</b> fue muy amable.;Vigo\n";
const fixture = setUp();

function chooseReviews(page, name, contents) {
  return page.setInputFiles("#reviews-file", { name, mimeType: "text/plain", buffer: Buffer.from(contents) });
}

test("a file of reviews gets a sortable summary and the command's results, and its analysis can be cancelled", async (context) => {
  const page = await fixture.open(context, "");
  const path = `${await temporaryFolder(context)}/a.csv`;
  const files = page.locator("#files");
  const rows = () => page.locator("#files tbody th").allTextContents();
  await writeFile(path, TABLE);
  await page.locator(".drop").waitFor();
  const dataTransfer = await page.evaluateHandle((table) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([table], "a.csv"));
    return transfer;
  }, TABLE);
  await page.dispatchEvent(".drop", "drop", { dataTransfer });
  await files.getByText("a.csv: 3 of 3 reviews").waitFor({ timeout: 120_000 });
  assert.deepEqual(await rows(), ["FOOD#QUALITY", "SERVICE#GENERAL"]);
  await press(files, "Reviews ↓");
  assert.deepEqual(await rows(), ["SERVICE#GENERAL", "FOOD#QUALITY"]);
  assert.match(await files.locator("blockquote").first().textContent(), /^El camarero<\/b>.*positive, review 3/);
  assert.equal(String(await savedFile(page, files, "Download CSV")), `\ufeff${runCommand("analyze", path, "--format", "csv")}`);
  assert.equal(String(await savedFile(page, files, "Download JSON Lines")), runCommand("analyze", path));
  assert.equal(String(await savedFile(page, files, "Download report")), runCommand("report", path));

  await page.setInputFiles("#reviews-file", "tests/fixtures/reviews.xlsx");
  await files.getByText("reviews.xlsx: 3 of 3 reviews").waitFor();
  await files.getByText('Read as: sheet "May", header on row 3, text in column 2 ("Review")').waitFor();

  await chooseReviews(page, "b.csv", Buffer.from("id,bien,mal\n1,La sopa estaba rica.,El café estaba frío.\n", "latin1"));
  for (const [cause, field, value] of [
    [/line 2: .*“Encoding”/, "Encoding", "latin1"],
    [/“Column” bien or “Column” mal/, "Column", "bien + 3"],
  ]) {
    await files.getByText(cause).waitFor();
    await files.getByLabel(field).fill(value);
    await press(files, "Try again");
  }
  await files.getByText("b.csv: 1 of 1 reviews").waitFor();
  await files.getByText('text in column 2 ("bien") and column 3 ("mal")').click();
  await files.getByLabel("Column").fill("mal");
  await press(files, "Read again");
  await files.getByText('text in column 3 ("mal")').waitFor();

  await chooseReviews(page, "c.json.gz", gzipSync('[{"review": "Muy bien."}, {"review": "Muy mal."}]'));
  await files.getByText("c.json.gz: 2 of 2 reviews").waitFor();

  await chooseReviews(page, "d.txt.gz", gzipSync("\n".repeat(5_000_000)));
  await files.getByText("more than the page's limit of 500 MB").waitFor();

  await chooseReviews(page, "many.txt", "La sopa estaba fría.\n".repeat(50_000));
  await files.getByText(/many.txt: [1-9]\d* of 50000/).waitFor();
  await page.fill("#review", "Qué buen vino.");
  assert.deepEqual(await pageAnswer(page), commandAnswer("Qué buen vino."));
  await press(files, "Cancel");
  await files.getByText("of 50000 reviews, cancelled").waitFor();
  assert.deepEqual(fixture.site.requests.filter((url) => /\.csv|\.txt|sopa/.test(url)), []);
});

test("a model that a user trained opens, with markup in its labels as text, and a damaged one is refused", async (context) => {
  const folder = await temporaryFolder(context);
  const markup = "<img src=x>";
  const text = "The food was delicious and the staff was rude.";
  const labels = await readFile("recipes/quick/en.xml", "utf8");
  await writeFile(`${folder}/en.xml`, labels.replace(/category="(\w+)/g, 'category="&lt;img src=x>$1'));
  const recipe = (await readFile("tests/fixtures/tiny.toml", "utf8"))
    .replace("../../recipes/quick/en.xml", `${folder}/en.xml`)
    .replace("restaurants", markup)
    .replace("For tests.", markup)
    .replaceAll('"../../', '"')
    .replaceAll('"./', '"tests/fixtures/');
  await writeFile(`${folder}/recipe.toml`, recipe);
  const model = runCommand("train", `${folder}/recipe.toml`, "--data-dir", ".", "--out", `${folder}/run`).trim();

  const page = await fixture.open(context, `?model=tiny.safetensors#${new URLSearchParams({ text })}`);
  assertClose(await pageAnswer(page), commandAnswer(text, "--model", TINY_MODEL));
  await page.setInputFiles("#model-file", model);
  await page.getByText("Running model.safetensors").waitFor();
  assertClose(await pageAnswer(page), commandAnswer(text, "--model", model));
  await chooseReviews(page, "a.txt", text);
  await page.getByText(`1 about ${markup}`).waitFor();
  assert.equal(await page.locator("footer").textContent(), markup);
  assert.equal(await page.locator("img").count(), 0);

  await page.setInputFiles("#model-file", "README.md");
  assert.match(await page.locator("#status .error").textContent(), /damaged/);
  await press(page, "Use the built-in model");
  await page.getByText("Running on the CPU").waitFor({ timeout: 120_000 });
  await waitForAnswer(page);
});
