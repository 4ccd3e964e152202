import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { accessibilityFaults, choose, consoleTest, PROGRAM, shot } from "./support/harness.mjs";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const box = (scope, name) => scope.getByRole("textbox", { name, exact: true });

async function look(page, name) {
  await shot(page, name);
  assert.deepEqual(await accessibilityFaults(page), []);
}

async function defineDataSources(page, api, folder) {
  const dialog = page.getByRole("dialog");
  await button(page, "New data source").click();
  await box(dialog, "Name").fill("inbox");
  await box(dialog, "Description").fill("门店每天上传的订单");
  await box(dialog, "Folder").fill(join(folder, "inbox"));
  await button(dialog, "Test the connection").click();
  await dialog.getByText("is not there").waitFor();
  mkdirSync(join(folder, "inbox"));
  await button(dialog, "Test the connection").click();
  await dialog.getByText("Connected.").waitFor();
  await button(dialog, "Save").click();
  await dialog.waitFor({ state: "hidden" });

  await button(page, "New data source").click();
  await box(dialog, "Name").fill("shop");
  await choose(dialog, "Kind", "MySQL");
  const typed = { Host: "127.0.0.1", Database: "shop", User: "etl", Password: "hunter2" };
  for (const [label, text] of Object.entries(typed)) await box(dialog, label).fill(text);
  await dialog.getByText("Editors may write SQL").click();
  await look(page, "datasource-new");
  await button(dialog, "Save").click();

  await button(page, "Edit shop").click();
  assert.equal(await box(dialog, "Password").getAttribute("placeholder"), "Stored. Leave empty to keep it");
  await box(dialog, "Host").fill("localhost");
  await dialog.getByPlaceholder("The connection changed: enter it again").waitFor();
  await box(dialog, "Host").fill("127.0.0.1");
  await box(dialog, "Database").fill("orders");
  await button(dialog, "Save").click();
  await page.getByText("127.0.0.1/orders").waitFor();
  assert.deepEqual((await api("GET", "/api/datasources/shop")).secrets, ["password"]);
}

async function keepDictionary(page, api) {
  const dialog = page.getByRole("dialog");
  await button(page, "New dictionary").click();
  await box(dialog, "Name").fill("支付方式");
  await button(dialog, "Create").click();
  await box(page, "New code").fill("007");
  await box(page, "Its value").fill("<b>现金</b>");
  await page.keyboard.press("Enter");
  await page.getByRole("cell", { name: "<b>现金</b>" }).waitFor();

  await button(page, "Import a file").click();
  const buffer = Buffer.from("编码,名称,备注\n01,微信支付,\n02,支付宝 ,\n03,银联,刷卡\n");
  await dialog.getByLabel("File", { exact: true }).setInputFiles({ name: "pay.csv", mimeType: "text/csv", buffer });
  await button(dialog, "Import").click();
  await dialog.getByText("more than two columns").waitFor();
  await look(page, "dictionary-import");
  await button(dialog, "Import").click();

  const entries = "/api/dictionaries/支付方式/entries";
  await button(page, "Edit 03").click();
  await api("PATCH", entries, { changes: [{ code: "03", was: "银联", value: "云闪付" }] });
  await box(page, "Value of 03").fill("银行卡");
  await page.keyboard.press("Enter");
  await page.getByText("It is now “云闪付”").waitFor();
  await look(page, "dictionary");
  await page.keyboard.press("Enter");
  await page.getByRole("cell", { name: "银行卡", exact: true }).waitFor();
  assert.deepEqual((await api("GET", `${entries}?search=03`)).items, [{ code: "03", value: "银行卡" }]);
}

async function addChannel(page) {
  const received = [];
  const hook = createServer((request, response) => response.end(String(received.push(request.url))));
  await new Promise((resolve) => hook.listen(0, "127.0.0.1", resolve).unref());
  const dialog = page.getByRole("dialog");
  await button(page, "New channel").click();
  await box(dialog, "Name").fill("on-call");
  await choose(dialog, "Type", "Webhook");
  await box(dialog, "Webhook URL").fill(`http://127.0.0.1:${hook.address().port}/hook`);
  await dialog.getByText("Default for all jobs").click();
  await button(dialog, "Send a test").click();
  await dialog.getByText("The test was sent.").waitFor();
  await shot(page, "channel-new");
  await button(dialog, "Save").click();
  await page.getByText("All jobs").waitFor();
  hook.close();
  assert.deepEqual(received, ["/hook"]);
}

async function installPack(page, folder, env) {
  for (const action of ["new", "build"]) execFileSync(PROGRAM, ["pack", action, "acme"], { cwd: folder, env });
  await button(page, "Install a pack").click();
  await page.getByLabel("Rock", { exact: true }).setInputFiles(join(folder, "djlua-rules-acme-0.1.0-1.all.rock"));
  await shot(page, "pack-install");
  await button(page, "Test and install").click();
  await page.getByText("store_code", { exact: true }).click();
  await page.getByRole("heading", { name: "Examples" }).waitFor();
  await look(page, "packs");
}

consoleTest("an admin keeps data sources, dictionaries, channels and packs", async ({ api, open, folder, env }) => {
  const page = await open("/datasources");
  const go = (name) => page.getByRole("link", { name, exact: true }).first().click();
  await defineDataSources(page, api, folder);
  await shot(page, "datasources");
  await go("Dictionaries");
  await keepDictionary(page, api);
  await go("Alert channels");
  await addChannel(page);
  await go("Rule packs");
  await installPack(page, folder, env);

  const viewed = await open("/datasources", { role: "viewer", language: "zh" });
  await viewed.getByText("门店每天上传的订单").waitFor();
  assert.equal(await viewed.getByRole("main").getByRole("button").count(), 0);
  assert.equal(await viewed.getByText("127.0.0.1").count(), 0);
  await shot(viewed, "datasources-viewer-zh");
});
