import assert from "node:assert/strict";
import { consoleTest, PASSWORD, shot } from "./support/harness.mjs";

consoleTest("a stranger is sent to log in, and then on to the page they asked for", async ({ as, open }) => {
  await as("editor");
  const page = await open("/nowhere?x=1", { role: null });
  await page.getByLabel("User name").fill("editor");
  await page.getByLabel("Password").fill(PASSWORD);
  await shot(page, "login");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Page not found" }).waitFor();
  await shot(page, "missing");
  assert.match(page.url(), /\/nowhere\?x=1$/);
});
