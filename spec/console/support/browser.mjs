// Chromium, and what every page is held to.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { ROOT } from "./server.mjs";

const require = createRequire(join(ROOT, "runtime/console/app/package.json"));

export function launchChromium() {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find((place) => existsSync(place));
  assert(executablePath, "chromium is not on PATH, and CHROMIUM names no other");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return require("playwright-core").chromium.launch({ executablePath, args });
}

/** Adds to `faults` whatever the page logs as an error, which covers the content policy and missing translations. */
export function watchForFaults(page, faults) {
  page.on("pageerror", (error) => faults.push(error.stack || error.message));
  page.on("console", (message) => {
    const isRefusal = /status of 4\d\d/.test(message.text()) && message.location().url.includes("/api/");
    if (message.type() === "error" && !isRefusal) faults.push(`${message.text()} (${message.location().url})`);
  });
}

/** Waits until nothing on the page is loading or moving. */
export async function settled(page) {
  await page.locator("main").waitFor();
  await page.evaluate(async () => {
    const isMoving = (animation) =>
      animation.playState === "running" && animation.effect.getTiming().iterations < Infinity;
    const isBusy = () =>
      document.querySelector("[aria-busy=true], .el-skeleton") || document.getAnimations().some(isMoving);
    const deadline = Date.now() + 30000;
    for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1) {
      if (Date.now() > deadline) throw new Error("The page is still loading");
      await new Promise(requestAnimationFrame);
    }
  });
}

/** Saves NAME.png in the folder that SCREENSHOTS names, if it does. */
export async function shot(page, name) {
  if (!process.env.SCREENSHOTS) return;
  await settled(page);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

/** What axe finds against WCAG 2.1 AA, a line for each element. */
export async function accessibilityFaults(page) {
  await settled(page);
  if (await page.evaluate(() => !window.axe)) await page.evaluate(require("axe-core").source);
  return page.evaluate(async () => {
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
    const { violations } = await window.axe.run({
      runOnly,
      resultTypes: ["violations"],
      selectors: false,
      preload: false,
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.any[0]?.message ?? ""}`),
    );
  });
}

/** Picks an option of the <el-select> that has this label. */
export async function choose(scope, label, option) {
  const input = scope.getByRole("combobox", { name: label, exact: true });
  await input.locator("xpath=ancestor::*[contains(@class, 'el-select__wrapper')]").click();
  const list = input.page().locator(`[id="${await input.getAttribute("aria-controls")}"]`);
  await list.getByRole("option", { name: option }).first().click();
}
