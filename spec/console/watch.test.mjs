import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { accessibilityFaults, choose, consoleTest, PROGRAM, ROOT, shot } from "./support/harness.mjs";

const FILL = `require "spec.support.history_fill"(os.getenv "DJLUA_HOME" .. "/history.db",
  { runs = 240, days = 40, jobs = { "门店订单", "online_orders", "refunds" } })`;
const ORDERS = [
  "order_no,store,mobile,amount",
  "A1, 上海 ,13812345678,12.5",
  "A2,杭州,138,7",
  "A3,北京,13912345678,<b>oops</b>",
  "A4,<img src=x>,13712345678,3",
];

const file = (path) => ({ datasource: "files", path });
const STEPS = [
  {
    name: "clean",
    from: file("orders.csv"),
    rules: [
      { name: "trim", fields: ["store"] },
      { name: "phone", field: "mobile", mask: "middle4" },
      { name: "money", field: "amount" },
    ],
    to: file("clean.csv"),
  },
  {
    name: "enrich",
    after: "clean",
    from: file("clean.csv"),
    rules: [{ name: "join", with: file("stores.csv"), on: "store", joinType: "left" }],
    checks: [{ name: "not_null", fields: ["region"], level: "warn" }],
    to: file("sales.csv"),
  },
];

consoleTest("a user follows jobs from the overview to runs, the report and lineage", async (server) => {
  const { api, open, folder, env } = server;
  const page = await open("/");
  await page.getByRole("link", { name: "Add a data source" }).waitFor();
  await shot(page, "overview-new");

  writeFileSync(join(folder, "orders.csv"), ORDERS.join("\n"));
  writeFileSync(join(folder, "stores.csv"), "store,region\n上海,华东\n");
  writeFileSync(join(folder, "fill.lua"), FILL);
  execFileSync(PROGRAM, ["exec", join(folder, "fill.lua")], { cwd: ROOT, env });
  await api("POST", "/api/datasources", { name: "files", kind: "folder", settings: { root: folder } });
  const job = await api("POST", "/api/jobs", { name: "sales", document: JSON.stringify({ steps: STEPS }) });
  await api("POST", `/api/jobs/${job.id}/publish`, { version: 1 });
  await api("POST", "/api/schedules", { job: job.id, cron: "0 2 29 2 *", zone: "Asia/Shanghai" });
  const launch = await api("POST", "/api/launches", { job: job.id });

  await page.goto(`/runs/${launch.run}`);
  await page.getByRole("button", { name: "Run again" }).waitFor();
  const ledger = page.getByRole("region", { name: "Summary" }).getByRole("list");
  assert.match(await ledger.innerText(), /Read\s+6\s+\+\s+Added\s+0\s+=\s+Written\s+4\s.*Dirty\s+2\s/s);
  await page.getByRole("table", { name: "Samples" }).getByText("***", { exact: true }).first().waitFor();
  await page.getByRole("table", { name: "Joins" }).getByText("50%").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await shot(page, "run");

  await page.getByRole("link", { name: "Run history" }).last().click();
  await choose(page, "Job", "sales");
  await page.getByRole("cell", { name: "refunds" }).first().waitFor({ state: "detached" });
  await page.getByRole("cell", { name: "admin" }).waitFor();
  assert.match(page.url(), /job=sales/);

  await page.goto(`/jobs/${job.id}/lineage`);
  await page.getByRole("radio", { name: "order_no" }).focus();
  await page.keyboard.press("ArrowDown");
  await page.getByText(/store in .*orders\.csv → trim → Step clean \(writes clean\.csv\) → store$/).waitFor();
  assert.equal(await page.locator(".node.lit").count(), 4);
  assert.deepEqual(await accessibilityFaults(page), []);
  await shot(page, "lineage-fields");

  await page.goto("/lineage");
  await page.getByRole("radiogroup").getByText("clean.csv (files)").click();
  await page.getByText("Written by: sales").waitFor();
  await shot(page, "lineage");

  const viewer = await open("/", { role: "viewer", language: "zh" });
  const surge = viewer
    .getByRole("listitem")
    .filter({ hasText: /规则 时间标准化 \(sale_time\) 拒绝了 [\d,]+ 行/ })
    .first();
  await surge.getByRole("button", { name: "查看原因" }).click();
  await surge.getByRole("table", { name: "样例" }).waitFor();
  assert.deepEqual(await accessibilityFaults(viewer), []);
  await shot(viewer, "overview-zh");

  await viewer.goto("/report?job=sales&days=7");
  await viewer.getByRole("button", { name: "以表格显示" }).last().click();
  await viewer
    .getByRole("table", { name: /每日匹配率/ })
    .getByText("50%")
    .waitFor();
  await choose(viewer, "任务", "门店订单");
  await viewer.getByRole("button", { name: "时间标准化 (sale_time)" }).waitFor();
  assert.deepEqual(await accessibilityFaults(viewer), []);
  await shot(viewer, "report-zh");
  const [saved] = await Promise.all([
    viewer.waitForEvent("download"),
    viewer.getByRole("button", { name: "下载 HTML" }).click(),
  ]);
  assert.match(saved.suggestedFilename(), /\.html$/);
});
