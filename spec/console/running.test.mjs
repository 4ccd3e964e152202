import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accessibilityFaults, choose, consoleTest, shot } from "./support/harness.mjs";

// It waits at its rows for as long as the file `hold` is there.
const DAILY = `local dj = require "djlua"
return dj.job { name = "any", from = "orders_\${bizDate}.csv", to = "clean.csv", rule_timeout = 600, rules = {
  require("djlua.rules.core").money("amount"),
  dj.rule("hold", function()
    while require("djlua.c").file_stamp "hold" ~= 0 do require("djlua.c").children_wait(nil, 0, 10) end
  end) } }`;

consoleTest("a job is scheduled, backfilled, run, cancelled and streamed", async ({ api, open, folder }) => {
  async function publish(name, tree) {
    const { id } = await api("POST", "/api/jobs", { name, document: JSON.stringify(tree) });
    await api("POST", `/api/jobs/${id}/publish`, { version: 1 });
  }
  const rows = "id,city,amount\n1,上海,12.5\n2,杭州,abc\n3,北京,7\n";
  mkdirSync(join(folder, "in"));
  for (const file of ["orders_2024-05-01.csv", "orders_2024-05-02.csv", "in/a.csv"])
    writeFileSync(join(folder, file), rows);
  await publish("orders", { script: DAILY });
  await publish("门店日志", { from: "in/?watch=100ms&settle=0", to: "sqlite:logs.db?table=logs" });

  const page = await open("/schedules");
  const dialog = page.getByRole("dialog");
  const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
  async function look(name) {
    await shot(page, name);
    assert.deepEqual(await accessibilityFaults(page), []);
  }

  await press("New schedule");
  await choose(dialog, "Job", "orders");
  await dialog.getByLabel("Time of day").fill("03:30");
  await dialog.getByText("Every day at 03:30").waitFor();
  await look("schedule-editor");
  await choose(dialog, "Repeat", "By a cron expression");
  assert.equal(await dialog.getByLabel("Cron expression").inputValue(), "30 3 * * *");
  await dialog.getByLabel("Cron expression").fill("30 25 * * *");
  await dialog.getByText('"25" is no hour').waitFor();
  await dialog.getByLabel("Cron expression").fill("30 3 * * mon-sat");
  await press("Save", dialog);
  await page.getByRole("cell", { name: "Mon–Sat at 03:30" }).waitFor();

  await press("Backfill");
  await dialog.getByLabel("First business date").fill("2024-05-01");
  await dialog.getByLabel("Last business date").fill("2024-05-06");
  await dialog.getByText("5 runs will be queued").waitFor();
  await look("backfill-dialog");
  await press("Start the backfill");
  await page.getByText("An earlier date of the backfill did not succeed.").first().waitFor();
  await page.getByText("2 of 5 done").waitFor();
  await shot(page, "backfill");

  writeFileSync(join(folder, "hold"), "");
  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("button", { name: "Pause" }).waitFor();
  await shot(page, "schedules");
  await press("Run now");
  await dialog.getByLabel("bizDate").fill("2024-05-01");
  await shot(page, "run-now");
  await press("Run", dialog);
  await page.getByText("Rows a second").waitFor();
  await page.getByRole("link", { name: "See the results" }).waitFor();
  await look("launch-running");
  await press("Cancel run");
  await press("Cancel run", dialog);
  await page.getByRole("log").getByText("interrupted by SIGINT").waitFor();
  rmSync(join(folder, "hold"));
  await press("Run again");
  await press("Run again", dialog);
  await page.getByRole("status").getByText("Succeeded").waitFor();
  await shot(page, "launch-ended");

  await page.getByRole("link", { name: "Streams" }).click();
  await press("Start a stream");
  await choose(dialog, "Job", "门店日志");
  await press("Start", dialog);
  await page.getByRole("cell", { name: "3", exact: true }).first().waitFor();
  await shot(page, "streams");

  const watcher = await open("/activity", { role: "viewer", language: "zh" });
  await watcher.getByText("admin 启动的流任务").waitFor();
  await shot(watcher, "activity-zh");
  assert.equal(await watcher.getByRole("button", { name: /立即运行|重新运行|停止/ }).count(), 0);

  await press("Stop");
  await press("Stop", dialog);
  await page.getByRole("cell", { name: "Stopped" }).waitFor();
});
