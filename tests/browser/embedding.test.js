import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";

import { assertClose, commandAnswer, serve, setUp, SITE, temporaryFolder, TINY_MODEL, waitForAnswer } from "./support.js";

const TEXT = "We love the pink pony and atmosphere.";
const HOSTILE_STYLE = "<style>* { color: red !important; font-size: 40px; letter-spacing: 9px } button, svg { display: none !important }</style>";
// GitHub Pages sends this header too.
const fixture = setUp({ headers: { "access-control-allow-origin": "*" } });

/** Opens a page with this HTML, on a different origin from the demo's. */
async function openCoursePage(context, html) {
  const other = await serve({ root: "absent" });
  context.after(other.close);
  other.extras["index.html"] = `<!doctype html><meta charset="utf-8">${html}`;
  return fixture.open(context, other.url);
}

test("embeds from another origin share one worker and one download, and no style leaks in or out", async (context) => {
  fixture.site.requests.length = 0;
  const page = await openCoursePage(
    context,
    `${HOSTILE_STYLE}<p class="note row" id="ours">A course</p><script type="module" src="${fixture.site.url}polyaspect.js"></script>
    <polyaspect-demo view="tan" text="${TEXT}"></polyaspect-demo><polyaspect-demo view="rats" hide="text,controls,share"></polyaspect-demo>`,
  );
  const tan = page.locator("polyaspect-demo").nth(0);
  const rats = page.locator("polyaspect-demo").nth(1);
  await Promise.all([tan, rats].map(waitForAnswer));
  const analysis = await page.evaluate(
    async ({ script, text }) => (await import(script)).analyze(text, { aspects: ["pony"], trace: true }),
    { script: `${fixture.site.url}polyaspect.js`, text: TEXT },
  );
  assertClose(analysis, commandAnswer(TEXT, "--aspect", "pony", "--trace"));
  assert.equal(page.workers().length, 1);
  assert.equal(fixture.site.requests.filter((url) => url.includes("model.safetensors")).length, 1);

  assert.deepEqual(await page.locator("h2 small").allTextContents(), ["TAN", "RATS"]);
  const visibleControls = (embed) => embed.locator("button:visible, textarea:visible").count();
  assert.ok((await visibleControls(tan)) > 0);
  assert.equal(await visibleControls(rats), 0);
  const style = (locator) =>
    locator.evaluate((element) => {
      const { color, fontSize, letterSpacing, display } = getComputedStyle(element);
      return [color, fontSize, letterSpacing, display];
    });
  assert.deepEqual(await style(tan.locator("#results")), ["rgb(31, 35, 40)", "16px", "normal", "block"]);
  assert.deepEqual(await style(page.locator("#ours")), ["rgb(255, 0, 0)", "40px", "9px", "block"]);

  await tan.evaluate((embed) => {
    embed.setAttribute("text", "Good soup");
    document.body.append(embed);
  });
  await page.locator("polyaspect-demo[view=tan] .word", { hasText: "soup" }).waitFor();
  assert.equal(page.url().includes("#"), false);
});

test("a copied snippet shows the same view, as an element and as an iframe", async (context) => {
  const page = await fixture.open(context, `?model=tiny.safetensors#${new URLSearchParams({ text: `"${TEXT}"`, step: 2 })}`);
  await waitForAnswer(page);
  await page.locator("#tan summary").click();
  await page.locator("#tan").getByLabel("the controls").check();
  const snippet = await page.locator("#tan .snippet").textContent();
  const frame = await page.locator("#tan .frame").textContent();
  const words = await page.locator("#tan .output").allTextContents();
  const lesson = await openCoursePage(context, snippet + frame);
  for (const embed of [lesson.locator("polyaspect-demo"), lesson.frameLocator("iframe")]) {
    await waitForAnswer(embed);
    assert.deepEqual(await embed.locator("#tan .output").allTextContents(), words);
    assert.equal(await embed.locator("#tan button:visible, #rats").count(), 0);
  }
});

test("the manual's snippets work in a slide that is hidden at first, and in a notebook's sandbox", async (context) => {
  const manual = (await readFile("docs/embedding.md", "utf8")).replaceAll("https://example.org/polyaspect/", fixture.site.url);
  const firstCodeBlock = (heading) => manual.split(`## ${heading}`)[1].match(/```\w*\n(?:%%html\n)?([^`]*)```/)[1];
  const slide = firstCodeBlock("Slides");
  const escapedCell = firstCodeBlock("Notebooks").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const sandboxed = `<iframe id="cell" sandbox="allow-scripts allow-same-origin" width="700" srcdoc="${escapedCell}"></iframe>`;
  const page = await openCoursePage(context, `<div hidden style="width: 500px">${slide}</div>${sandboxed}`);
  await waitForAnswer(page.locator("polyaspect-demo"));
  await page.evaluate(() => document.querySelector("div").removeAttribute("hidden"));
  await page.waitForFunction(() => {
    const figure = document.querySelector("polyaspect-demo").shadowRoot.querySelector("svg");
    return Math.abs(figure.clientWidth - 470) < 10;
  });
  const notebook = page.frameLocator("#cell").frameLocator("iframe");
  await waitForAnswer(notebook);
  assert.ok((await notebook.locator("#tan .word").count()) > 3);
});

test("the package holds the site with its types, and its lesson runs", async (context) => {
  const folder = await temporaryFolder(context);
  await cp("package.json", `${folder}/source/package.json`);
  await cp(SITE, `${folder}/source/dist/site`, { recursive: true });
  const packOptions = ["pack", "--ignore-scripts", "--silent", "--pack-destination", folder];
  const archive = execFileSync("npm", packOptions, { cwd: `${folder}/source`, encoding: "utf8" }).trim();
  const installed = `${folder}/node_modules/polyaspect`;
  await mkdir(installed, { recursive: true });
  execFileSync("tar", ["-xf", `${folder}/${archive}`, "-C", installed, "--strip-components=1"]);
  // A real answer of the command must match the declared types.
  const traced = JSON.stringify(commandAnswer(TEXT, "--trace", "--aspect", "pony"));
  const program = [
    'import { analyze, type Analysis } from "polyaspect";',
    `const both: Analysis[] = [${traced}, await analyze("")];`,
    "// @ts-expect-error",
    "analyze(both);",
  ];
  await writeFile(`${folder}/use.mts`, program.join("\n"));
  execFileSync(`${process.cwd()}/node_modules/.bin/tsc`, ["--noEmit", "--strict", "--module", "nodenext", "use.mts"], { cwd: folder, stdio: "inherit" });

  const site = await serve({ root: `${installed}/dist/site` });
  context.after(site.close);
  const page = await fixture.open(context, `${site.url}lesson.html`);
  await page.getByText("Step 0").waitFor({ timeout: 120_000 });
  for (const view of ["tan", "rats", "distillation", "lab"]) await page.locator(`#${view} svg`).waitFor();
  const tiny = await page.evaluate(async (text) => (await import("./polyaspect.js")).analyze(text, { model: "tiny.safetensors" }), TEXT);
  assertClose(tiny, commandAnswer(TEXT, "--model", TINY_MODEL));
});
