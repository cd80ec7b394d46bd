import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { answer, assertClose, cli, live, press, run, saved, setUp, TINY_MODEL } from "./support.js";

const TABLE = "id;Review;city\n1;La sopa estaba fría.;Vigo\n2;La sopa estaba deliciosa.;=Lugo\n3;<b>El camarero</b> fue muy amable.;Vigo\n";
const own = setUp();

async function scratch(context) {
  const folder = await mkdtemp(`${tmpdir()}/polyaspect-`);
  context.after(() => rm(folder, { recursive: true }));
  return folder;
}

const choose = (page, name, contents) => page.setInputFiles("#reviews-file", { name, mimeType: "text/plain", buffer: Buffer.from(contents) });

test("a file of reviews gets a summary to sort, the command's results to download, and a cancel", async (context) => {
  const [page, path] = [await own.open(context, ""), `${await scratch(context)}/a.csv`];
  const [files, rows] = [page.locator("#files"), () => page.locator("#files tbody th").allTextContents()];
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
  assert.equal(String(await saved(page, files, "Download CSV")), `\ufeff${run("analyze", path, "--format", "csv")}`);
  assert.equal(String(await saved(page, files, "Download JSON Lines")), run("analyze", path));
  assert.equal(String(await saved(page, files, "Download report")), run("report", path));

  await page.setInputFiles("#reviews-file", "tests/fixtures/reviews.xlsx");
  await files.getByText("reviews.xlsx: 3 of 3 reviews").waitFor();
  await files.getByText('Read as: sheet "May", header on row 3, text in column 2 ("Review")').waitFor();

  await choose(page, "b.csv", Buffer.from("id,bien,mal\n1,La sopa estaba rica.,El café estaba frío.\n", "latin1"));
  for (const [cause, field, value] of [[/line 2: .*“Encoding”/, "Encoding", "latin1"], [/“Column” bien or “Column” mal/, "Column", "bien + 3"]]) {
    await files.getByText(cause).waitFor();
    await files.getByLabel(field).fill(value);
    await press(files, "Try again");
  }
  await files.getByText("b.csv: 1 of 1 reviews").waitFor();
  await files.getByText('text in column 2 ("bien") and column 3 ("mal")').click();
  await files.getByLabel("Column").fill("mal");
  await press(files, "Read again");
  await files.getByText('text in column 3 ("mal")').waitFor();

  await choose(page, "c.json.gz", gzipSync('[{"review": "Muy bien."}, {"review": "Muy mal."}]'));
  await files.getByText("c.json.gz: 2 of 2 reviews").waitFor();

  await choose(page, "d.txt.gz", gzipSync("\n".repeat(5_000_000)));
  await files.getByText("more than the page's limit of 500 MB").waitFor();

  await choose(page, "many.txt", "La sopa estaba fría.\n".repeat(50_000));
  await files.getByText(/many.txt: [1-9]\d* of 50000/).waitFor();
  await page.fill("#review", "Qué buen vino.");
  assert.deepEqual(await answer(page), cli("Qué buen vino."));
  await press(files, "Cancel");
  await files.getByText("of 50000 reviews, cancelled").waitFor();
  assert.deepEqual(own.site.requests.filter((url) => /\.csv|\.txt|sopa/.test(url)), []);
});

test("a model that a user trained opens, with markup in its labels as text, and a damaged one is refused", async (context) => {
  const [folder, markup, text] = [await scratch(context), "<img src=x>", "The food was delicious and the staff was rude."];
  const labels = await readFile("recipes/quick/en.xml", "utf8");
  await writeFile(`${folder}/en.xml`, labels.replace(/category="(\w+)/g, 'category="&lt;img src=x>$1'));
  const recipe = (await readFile("tests/fixtures/tiny.toml", "utf8")).replace("../../recipes/quick/en.xml", `${folder}/en.xml`).replace("restaurants", markup).replace("For tests.", markup);
  await writeFile(`${folder}/recipe.toml`, recipe.replaceAll('"../../', '"').replaceAll('"./', '"tests/fixtures/'));
  const model = run("train", `${folder}/recipe.toml`, "--data-dir", ".", "--out", `${folder}/run`).trim();

  const page = await own.open(context, `?model=tiny.safetensors#${new URLSearchParams({ text })}`);
  assertClose(await answer(page), cli(text, "--model", TINY_MODEL));
  await page.setInputFiles("#model-file", model);
  await page.getByText("Running model.safetensors").waitFor();
  assertClose(await answer(page), cli(text, "--model", model));
  await choose(page, "a.txt", text);
  await page.getByText(`1 about ${markup}`).waitFor();
  assert.equal(await page.locator("footer").textContent(), markup);
  assert.equal(await page.locator("img").count(), 0);

  await page.setInputFiles("#model-file", "README.md");
  assert.match(await page.locator("#status .error").textContent(), /damaged/);
  await press(page, "Use the built-in model");
  await page.getByText("Running on the CPU").waitFor({ timeout: 120_000 });
  await live(page);
});
