#!/usr/bin/env node
// Opens each export of a profile in the program that it is meant for, compares the total that the
// program shows with tickscope's, and saves a picture of each page to look at.
//
//   node tools/check-exports.mjs PATH/TO/tickscope PROFILE FOLDER
//
// The profile must count whole samples. FOLDER holds `npm install speedscope puppeteer-core`, and
// gets the exports and pictures. `go`, `inferno-flamegraph` and `chromium` must be on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

if (process.argv.length !== 5) throw new Error("usage: check-exports.mjs TICKSCOPE PROFILE FOLDER");
const [tickscope, profile, folder] = process.argv.slice(2).map((path) => resolve(path));

/** @type {(program: string, ...args: string[]) => string} */
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 30 });

/** @type {(name: string) => string} */
function exported(name) {
  run(tickscope, "export", profile, "-o", join(folder, name));
  return join(folder, name);
}

/** @type {(consumer: string, text: string, pattern: RegExp) => void} */
function agrees(consumer, text, pattern) {
  assert.equal(Number(pattern.exec(text)?.[1].replaceAll(",", "")), report.samples, consumer);
  console.log(`${consumer}: ${report.samples} samples`);
}

const report = JSON.parse(run(tickscope, "report", "--json", profile));
agrees("go tool pprof", run("go", "tool", "pprof", "-top", "-sample_index=samples", exported("out.pb.gz")), /of (\d+) total/);
agrees("inferno", run("inferno-flamegraph", exported("out.folded")), /<title>all \(([\d,]+) samples/);

const browser = await createRequire(join(folder, "index.js"))("puppeteer-core").launch({
  executablePath: run("sh", "-c", "command -v chromium").trim(),
  // Chromium refuses to run as root with its sandbox. speedscope needs WebGL.
  args: [...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), "--enable-unsafe-swiftshader"],
  defaultViewport: { width: 1200, height: 700 },
  timeout: 120_000,
});

/**
 * Fails if the page throws, opens a dialog, or asks for anything but a local file.
 * @type {(file: string, picture: string, inspect: (page: any) => Promise<void>) => Promise<void>}
 */
async function visit(file, picture, inspect) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (/** @type {Error} */ error) => faults.push(error.message));
  page.on("dialog", (/** @type {any} */ dialog) => faults.push(dialog.message()) && dialog.dismiss());
  await page.setRequestInterception(true);
  page.on("request", (/** @type {any} */ request) =>
    /^(file|data|blob):/.test(request.url()) ? request.continue() : faults.push(request.url()) && request.abort(),
  );
  await page.goto(pathToFileURL(file).href);
  await inspect(page);
  await page.screenshot({ path: join(folder, picture), fullPage: !file.endsWith(".svg") });
  assert.deepEqual(faults, [], file);
  await page.close();
}

try {
  for (const kind of ["svg", "html"]) {
    await visit(exported(`out.${kind}`), `${kind}.png`, async (page) => {
      const titles = await page.$$eval("#frames title", (/** @type {Element[]} */ all) => all.map((t) => t.textContent));
      agrees(`${kind} in Chromium`, titles.join("\n"), /^all \(([\d,]+) samples/m);
      assert.equal(await page.$("parsererror, img, iframe, a, #frames script"), null, "a name became markup");
      await page.$eval("#frames rect", (/** @type {Element} */ frame) => frame.dispatchEvent(new MouseEvent("click", { bubbles: true })));
      assert.equal(await page.$("#unzoom.hide"), null, "a click did not zoom");
      await page.evaluate("unzoom()");
    });
  }
  for (const name of ["out.speedscope.json", "out.cpuprofile"]) {
    const speedscope = join(folder, "node_modules/speedscope/dist/release/index.html");
    await visit(speedscope, `${name}.png`, async (page) => {
      await (await page.waitForSelector("input[type=file]")).uploadFile(exported(name));
      await page.waitForFunction(() => document.body.innerText.includes("Sandwich"));
      await page.keyboard.press("3");
      await page.waitForFunction(() => document.querySelectorAll("tr").length > 2);
      const hottest = await page.$$eval("tr", (/** @type {HTMLElement[]} */ rows) => rows[1].innerText);
      console.log(`${name} in speedscope: total, self and name of the hottest: ${hottest.replace(/\s+/g, " ")}`);
    });
  }
  const [{ name, self, total }] = report.functions;
  console.log(`tickscope's hottest: ${total} ${self} ${name}`);
} finally {
  await browser.close();
}
