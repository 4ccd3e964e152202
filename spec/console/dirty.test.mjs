import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { accessibilityFaults, choose, consoleTest, shot } from "./support/harness.mjs";

const HEADER = "order_no,customer,mobile,product,amount,sale_time\n";
const PEOPLE = ["张伟", "李娜", "王芳", "<b>Ann</b>"];

function orders(day, count) {
  const lines = Array.from({ length: count }, (_, at) => {
    const mobile = at % 7 === 3 ? "1381234" : `138${String(10000000 + at * 7919)}`;
    const amount = at % 9 === 4 ? "十二元" : at % 2 ? "12.50" : `${600 + at}.00`;
    return `XF${day.replaceAll("-", "")}${1000 + at},${PEOPLE[at % 4]},${mobile},无糖乌龙茶 500ml,${amount},${day} 10:41:07\n`;
  });
  lines.splice(2, 0, "XF0000,赵强,13900001111\n");
  return Buffer.concat([
    Buffer.from(HEADER),
    Buffer.from("XF0001,\xd5\xc5,1,2,3,4\n", "latin1"),
    Buffer.from(lines.join("")),
  ]);
}

const document = (max) =>
  JSON.stringify({
    from: { datasource: "shop", path: "orders_${bizDate}.csv", encoding: "utf-8" },
    to: { datasource: "shop", path: "clean_${bizDate}.csv" },
    max_dirty: "100%",
    rules: [
      { name: "phone", field: "mobile" },
      { name: "money", field: "amount", max },
    ],
  });

consoleTest("dirty rows are filtered, shown, downloaded and replayed", async ({ api, open, folder }) => {
  const root = `${folder}/shop`;
  mkdirSync(root);
  await api("POST", "/api/datasources", { name: "shop", kind: "folder", settings: { root } });
  const job = await api("POST", "/api/jobs", { name: "门店订单", document: document(500) });
  await api("POST", `/api/jobs/${job.id}/publish`, { version: 1 });
  for (const bizDate of ["2024-06-14", "2024-06-14", "2024-06-15"]) {
    writeFileSync(`${root}/orders_${bizDate}.csv`, orders(bizDate, 40));
    const { id } = await api("POST", "/api/launches", { job: job.id, params: { bizDate } });
    while (!(await api("GET", `/api/launches/${id}`)).ended_at) await pause(50);
  }
  await api("POST", `/api/jobs/${job.id}/versions`, { base_version: 1, document: document(5000) });
  await api("POST", `/api/jobs/${job.id}/publish`, { version: 2 });

  const page = await open("/dirty");
  const total = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
  await total("78 rows");
  await shot(page, "dirty");
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("Page 2").waitFor();

  await choose(page, "Rule", /^phone/);
  await total("18 rows");
  await page.getByLabel("Text in the row").fill("ann");
  await total("6 rows");
  await page
    .getByRole("button", { name: /not a mobile/ })
    .first()
    .press("Enter");
  const drawer = page.getByRole("dialog", { name: "Dirty row" });
  await drawer.getByText("<b>Ann</b>").waitFor();
  await shot(page, "dirty-detail");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Download" }).click();
  const saving = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "CSV" }).click();
  assert.equal(readFileSync(await (await saving).path(), "utf8").match(/<b>Ann<\/b>/g).length, 6);

  const viewer = await open(`/jobs/${job.id}/dirty`, { role: "viewer", language: "zh" });
  await viewer.getByRole("cell", { name: "无糖乌龙茶 500ml" }).first().waitFor();
  assert.doesNotMatch(await viewer.locator("main").innerText(), /张伟|Ann|1381234|重放…/);
  await shot(viewer, "dirty-tab-viewer-zh");

  await page.goto(`/jobs/${job.id}/dirty`);
  await page.getByRole("button", { name: "Replay…" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("A later run has replaced what this one wrote.").waitFor();
  await shot(page, "dirty-preview");
  assert.deepEqual(await accessibilityFaults(page), []);
  await dialog.getByRole("button", { name: "Replay", exact: true }).click();
  await dialog.getByText("The replay has finished.").waitFor();
  await shot(page, "dirty-replayed");
  await dialog.getByRole("button", { name: "Close", exact: true }).click();
  await total("48 rows");
  assert.match(readFileSync(`${root}/clean_2024-06-14.csv`, "utf8"), /XF202406141000,.*600\.00/);
});
