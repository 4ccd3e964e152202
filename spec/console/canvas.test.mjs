import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accessibilityFaults, choose, consoleTest, ROOT, shot } from "./support/harness.mjs";

const ORDERS = join(ROOT, "examples/orders/orders.csv");
const EXACT = "99999999999999999999999999.990";

const node = (page, text) => page.getByRole("application").getByRole("button").filter({ hasText: text });
const offer = (page, name) =>
  page.getByRole("region", { name: "Nodes to add" }).getByRole("button", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const box = (page, name) => page.getByRole("textbox", { name, exact: true });
const focusIsOn = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

async function look(page, name) {
  await shot(page, name);
  assert.deepEqual(await accessibilityFaults(page), [], name);
}

async function save(page, version) {
  await button(page, "Save").click();
  await page.getByRole("status").getByText(`Version ${version}`).waitFor();
}

async function buildByMouse(page) {
  await offer(page, "Source").dragTo(page.getByRole("application"));
  await box(page, "Path").click();
  await page.getByRole("option", { name: "orders.csv" }).click();
  await node(page, "400 read").waitFor();
  await offer(page, "Target").click();
  await box(page, "Path").fill("clean.csv");
  await node(page, "400 passed").waitFor();

  await offer(page, "Phone").dragTo(page.locator(".vue-flow__edge"), { force: true });
  await node(page, "Needs: Field").waitFor();
  await box(page, "Field").fill("mobil");
  await node(page, 'no field "mobil"').waitFor();
  await page.getByRole("option", { name: "mobile" }).click();
  await choose(page, "Mask", "middle4");
  await page.getByRole("cell", { name: /was 15915357428 now 159\*{4}7428/ }).waitFor();

  await node(page, "Target").locator(".source").last().dragTo(node(page, "Phone"));
  await page.getByRole("alert").getByText("Rows end at a target").waitFor();
}

async function editByKeyboard(page) {
  const { keyboard } = page;
  await node(page, "Phone").focus();
  await keyboard.press("a");
  await keyboard.type("金额");
  await keyboard.press("Enter");
  await focusIsOn(node(page, "Money"));
  await keyboard.press("Enter");
  await keyboard.type("amount");
  for (let i = 0; i < 3; i++) await keyboard.press("Tab");
  await keyboard.type(EXACT);
  await keyboard.press("Escape");
  await focusIsOn(node(page, "Money"));
  await keyboard.press("Shift+ArrowLeft");
  await keyboard.press("Delete");
  await node(page, "Money").waitFor({ state: "detached" });
  await keyboard.press("Control+z");
  await node(page, /Money.*changed/).waitFor();
}

consoleTest("a job is built, tried, approved and rolled back", async ({ api, open, folder }) => {
  const root = join(folder, "inbox");
  mkdirSync(root);
  copyFileSync(ORDERS, join(root, "orders.csv"));
  await api("POST", "/api/datasources", { name: "inbox", kind: "folder", settings: { root } });
  const stored = async () => (await api("GET", "/api/jobs/1")).document;

  const page = await open("/jobs", { role: "editor" });
  await button(page, "New job").click();
  await box(page, "Name").fill("sales");
  await button(page, "Create").click();
  await page.getByText("This job is empty").waitFor();
  await shot(page, "job-empty");
  await buildByMouse(page);
  await editByKeyboard(page);
  await look(page, "job-design");

  await page.getByRole("link", { name: "Jobs" }).first().click();
  await page.getByRole("dialog", { name: "Leave without saving?" }).getByRole("button", { name: "Cancel" }).click();
  await save(page, 2);
  assert.deepEqual(
    JSON.parse(await stored()).rules.map(({ name }) => name),
    ["money", "phone"],
  );
  assert.ok((await stored()).includes(`:${EXACT}`));
  await button(page, "Publish…").click();
  await button(page, "Publish").click();
  await page.getByText("Published v2").waitFor();

  await api("PUT", "/api/approval-policy", { required: true });
  await api("POST", "/api/jobs/1/versions", {
    base_version: 2,
    document: (await stored()).replace("clean.csv", "theirs.csv"),
  });
  writeFileSync(join(folder, "few.csv"), "mobile,amount\n13800001111,5\n13800002222,500\n");
  await page.getByLabel("Sample file").setInputFiles(join(folder, "few.csv"));
  await node(page, "Money").click();
  await box(page, "Maximum").fill("100");
  await node(page, /Money.*1 rejected/).waitFor();
  await button(page, "Save").click();
  await page.getByRole("dialog").getByText("theirs.csv").first().waitFor();
  await shot(page, "job-conflict");
  await button(page, "Save mine").click();
  await page.getByRole("status").getByText("Version 4").waitFor();

  await button(page, "Publish…").click();
  await page.getByRole("dialog").getByRole("cell", { name: "Rejected above the maximum of 100" }).waitFor();
  await look(page, "job-publish");
  await button(page, "Request approval").click();
  await page.getByText("Awaits approval").waitFor();

  const admin = await open("/approvals/1");
  await admin.getByText("Money: amount › Maximum").waitFor();
  await shot(admin, "approval");
  await button(admin, "Approve and publish").click();
  await admin.getByText("Approved", { exact: true }).waitFor();
  await admin.getByRole("link", { name: "Open the job" }).click();
  await admin.getByRole("link", { name: "Versions" }).click();
  await button(admin, "Roll back").click();
  await admin.getByRole("dialog").getByRole("button", { name: "Roll back" }).click();
  await admin.getByText("Published v5").waitFor();
  await admin.getByRole("cell", { name: "Version 5 Published" }).waitFor();
  await shot(admin, "job-versions");

  await admin.getByRole("link", { name: "Design" }).click();
  await node(admin, "Money").click();
  assert.equal(await box(admin, "Maximum").inputValue(), EXACT);
  await offer(admin, "Lua rule").click();
  await box(admin, "Lua code").fill('if row.amount > 100 then return dj.reject("too dear") end');
  await node(admin, /Lua rule.*1 rejected/).waitFor();
  await admin.keyboard.press("Tab");
  await admin.locator(".cm-focused").waitFor({ state: "detached" });
  await look(admin, "job-lua");
  await save(admin, 6);

  await page.reload();
  await node(page, "Lua rule").press("Delete");
  await page.getByRole("alert").getByText("Only an admin may take out").waitFor();
  assert.equal(await box(page, "Lua code").getAttribute("aria-readonly"), "true");
});
