// From an empty console to replayed rows, all through its pages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { choose, consoleTest, PASSWORD, PROGRAM, ROOT, shot } from "./support/harness.mjs";

const EXAMPLE = join(ROOT, "examples/orders");
const REFUND =
  "389,ST000003080491,S1386,2024-06-16,2024-06-16 19:39:49,145****9424,-12.50,unknown,SKU0378362,Crème brûlée 2 pack,9,gift wrap\n";

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const follow = (scope, name) => scope.getByRole("link", { name, exact: true }).last().click();
const type = (scope, name, text) => scope.getByRole("textbox", { name, exact: true }).fill(text);
const board = (page) => page.getByRole("application");
const node = (page, text) => board(page).locator("[data-node]").filter({ hasText: text });

async function list(page, name, items) {
  const input = page.getByRole("combobox", { name, exact: true });
  for (const item of items) {
    await input.fill(item);
    await page.getByRole("option", { name: item, exact: true }).filter({ visible: true }).first().click();
  }
  await input.blur();
}

/** What follows the source in examples/orders/job.lua, and how the form of each is filled in. */
const NODES = {
  async "Match a pattern"(page) {
    await type(page, "Field", "order_no");
    await type(page, "Pattern", String.raw`^[A-Z]{2}\d{12}$`);
  },
  async Time(page) {
    await type(page, "Field", "sale_time");
    await type(page, "Time zone", "Asia/Shanghai");
    await type(page, "Format", "yyyy-MM-dd HH:mm:ss");
  },
  async Phone(page) {
    await type(page, "Field", "mobile");
    await page.keyboard.press("Tab");
    await choose(page, "Mask", "middle4");
  },
  async Money(page) {
    await type(page, "Field", "amount");
    await type(page, "Decimal places", "2");
    await type(page, "Minimum", "0");
    await type(page, "Maximum", "99999999");
  },
  Deduplicate: (page) => list(page, "Keys", ["store_code", "order_no", "biz_date"]),
  async Fill(page) {
    await list(page, "Fields", ["channel"]);
    await type(page, "Value", "unknown");
  },
  Target: (page) => type(page, "Path", "clean.csv"),
};

async function makeAdmin(page) {
  await type(page, "User name", "李娜");
  await type(page, "Password", PASSWORD);
  await type(page, "Type it again", PASSWORD);
  await shot(page, "journey-setup");
  await press(page, "Make the admin");
}

async function registerFolder(page, root) {
  await follow(page, "Add a data source");
  await press(page, "New data source");
  const dialog = page.getByRole("dialog");
  await type(dialog, "Name", "shop");
  await type(dialog, "Folder", root);
  await press(dialog, "Test the connection");
  await dialog.getByText("Connected.").waitFor();
  await press(dialog, "Save");
  await dialog.waitFor({ state: "hidden" });
}

async function dragByHand(page, thing, to) {
  await thing.hover();
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 20 });
  await page.mouse.up();
}

async function build(page) {
  await follow(page, "Jobs");
  await press(page, "New job");
  await type(page, "Name", "store_sales");
  await press(page, "Create");
  await page.getByText("This job is empty").waitFor();

  const offer = (name) => page.getByRole("region", { name: "Nodes to add" }).getByRole("button", { name, exact: true });
  const nodes = board(page).locator("[data-node]");
  const handle = (index, side) => nodes.nth(index).locator(`.${side}[data-handleid=rows]`);
  await offer("Source").dragTo(board(page));
  await type(page, "Path", "orders.csv");
  await node(page, "400 read").waitFor();

  const room = await board(page).boundingBox();
  const middle = (third) => (Math.floor(third) + 0.5) / 3;
  const place = (index) => ({ x: room.width * middle(index % 3), y: room.height * middle(index / 3) });
  await dragByHand(page, nodes.first(), { x: room.x + place(0).x, y: room.y + place(0).y });

  for (const [last, [title, fillIn]] of Object.entries(NODES).entries()) {
    await offer(title).dragTo(board(page), { targetPosition: place(last + 1) });
    await nodes
      .nth(last + 1)
      .getByText("Not wired")
      .waitFor();
    await handle(last, "source").dragTo(handle(last + 1, "target"));
    await page.locator(".vue-flow__edge").nth(last).waitFor({ state: "attached" });
    await nodes.nth(last + 1).click();
    await fillIn(page);
  }
}

async function tryIt(page) {
  await node(page, "369 passed").waitFor();
  await page.getByRole("cell", { name: "was 15915357428 now 159****7428" }).waitFor();
  await shot(page, "journey-canvas");
  await page.getByText("Rejected 31").click();
  await page.getByRole("cell", { name: "below the minimum of 0" }).waitFor();
  await shot(page, "journey-rejected");
}

async function publish(page, version, check) {
  await press(page, "Publish…");
  await check(page.getByRole("dialog"));
  await shot(page, `journey-publish-${version}`);
  await press(page, "Publish");
  await page.getByText(`Published v${version}`).waitFor();
}

async function scheduleAndRun(page) {
  const dialog = page.getByRole("dialog");
  await follow(page, "Schedules");
  await press(page, "New schedule");
  // A day that comes once in four years, so that it does not come during the test.
  await choose(dialog, "Repeat", "By a cron expression");
  await type(dialog, "Cron expression", "30 3 29 2 *");
  await press(dialog, "Save");
  await page.getByRole("cell", { name: /-02-29 03:30:00 UTC\+8/ }).waitFor();
  await press(page.getByRole("table"), "Run now");
  await press(dialog, "Run");
  await page.getByRole("status").getByText("Succeeded").waitFor();
}

async function openJob(page, tab) {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Jobs" }).click();
  await page.getByRole("heading", { name: "Jobs", exact: true }).waitFor();
  await follow(page, "store_sales");
  await board(page).waitFor();
  await follow(page, tab);
}

async function readReport(page) {
  await openJob(page, "Report");
  await page.getByText("92.25%").first().waitFor();
  await shot(page, "journey-report");
  await press(page, "money (amount)");
  await page.getByRole("dialog").getByText("below the minimum of 0").first().waitFor();
  await page.keyboard.press("Escape");
}

async function allowRefunds(page) {
  await follow(page, "Design");
  await node(page, "Money").click();
  await type(page, "Minimum", "-100");
  await node(page, "370 passed").waitFor();
  await publish(page, 3, (dialog) => dialog.getByRole("cell", { name: "below the minimum of 0" }).waitFor());
}

async function replay(page) {
  const dialog = page.getByRole("dialog");
  await follow(page, "Dirty rows");
  await page.getByRole("heading", { name: "31 rows" }).waitFor();
  await press(page, "Replay…");
  await shot(page, "journey-replay");
  await press(dialog, "Replay");
  await dialog.getByText("The replay has finished.").waitFor();
  await press(dialog, "Close");
  await page.getByRole("heading", { name: "30 rows" }).waitFor();
}

consoleTest("the orders job is built, tried, scheduled, run, mended and replayed", async (server) => {
  const { open, setupLink, folder, env } = server;
  const shop = join(folder, "shop");
  mkdirSync(shop);
  copyFileSync(join(EXAMPLE, "orders.csv"), join(shop, "orders.csv"));
  const written = () => readFileSync(join(shop, "clean.csv"), "utf8");
  const byScript = execFileSync(PROGRAM, [join(EXAMPLE, "job.lua"), "--from", "shop/orders.csv", "--to", "-"], {
    cwd: folder,
    env: { ...env, DJLUA_HOME: join(folder, "other-home") },
    encoding: "utf8",
    stdio: "pipe",
  });

  const page = await open(setupLink, { role: null });
  await makeAdmin(page);
  await registerFolder(page, shop);
  await build(page);
  await tryIt(page);
  await publish(page, 2, (dialog) => dialog.getByText("On 400 rows").waitFor());
  await scheduleAndRun(page);
  assert.equal(written(), byScript);

  await readReport(page);
  await allowRefunds(page);
  await replay(page);
  assert.equal(written(), byScript + REFUND);
});
