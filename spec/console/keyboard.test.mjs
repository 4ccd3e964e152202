// An editor who reads Chinese and uses no mouse, with a GBK file and a SQLite table.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { consoleTest, PROGRAM, settled, shot } from "./support/harness.mjs";

const ORDERS = "门店,金额,支付方式\n徐汇店,￥12.5,01\n徐汇店,十二元,01\n徐汇店,3,09\n西湖店,4,01\n徐汇店,5,02\n";
const COPIED = '01\t现金\r\n02\t"花呗\n分期"\r\n';
const MOST_TABS = 120;

async function furnish({ api, folder, env }) {
  writeFileSync(join(folder, "订单.csv"), execFileSync("iconv", ["-f", "utf-8", "-t", "gbk"], { input: ORDERS }));
  writeFileSync(join(folder, "stores.csv"), "门店,城市\n徐汇店,上海\n");
  execFileSync(PROGRAM, ["copy", "stores.csv", "sqlite:shop.db?table=stores"], { cwd: folder, env, stdio: "pipe" });
  await api("POST", "/api/datasources", { name: "inbox", kind: "folder", settings: { root: folder } });
  await api("POST", "/api/datasources", { name: "shop", kind: "sqlite", settings: { file: join(folder, "shop.db") } });
  await api("PUT", "/api/approval-policy", { required: true });
}

function handsOn(page) {
  const { keyboard } = page;
  const node = (text) => page.locator("[data-node]").filter({ hasText: text });
  const control = (role, name) => page.getByRole(role, { name, exact: true }).last();

  async function reach(target, key) {
    const element = await target.elementHandle();
    const isBehind = (the) => document.activeElement.compareDocumentPosition(the) === Node.DOCUMENT_POSITION_PRECEDING;
    key ??= (await element.evaluate(isBehind)) ? "Shift+Tab" : "Tab";
    for (let tabs = 0; !(await element.evaluate((the) => the === document.activeElement)); tabs++) {
      assert(tabs < MOST_TABS, `${key} does not reach ${target}`);
      await keyboard.press(key);
    }
  }
  async function press(name) {
    await reach(control("button", name));
    await keyboard.press("Enter");
  }
  async function type(name, text) {
    await reach(control("textbox", name));
    await keyboard.insertText(text);
  }
  async function pick(name, option) {
    await reach(control("combobox", name));
    await keyboard.type(option);
    await page.locator(".is-hovering").getByText(option).waitFor();
    await keyboard.press("Enter");
  }
  /** The first Esc may only close a list of suggestions. */
  async function add(search, title = search) {
    await reach(page.locator("[data-node][aria-pressed=true]"), "Escape");
    await keyboard.press("a");
    await keyboard.insertText(search);
    await keyboard.press("Enter");
    await node(title).and(page.locator(":focus")).waitFor();
    await keyboard.press("Enter");
  }
  return { node, control, reach, press, type, pick, add };
}

consoleTest("a job is built by keyboard and in Chinese, declined, and withdrawn", async (server) => {
  await furnish(server);
  const page = await server.open("/jobs", { role: "editor", language: "zh" });
  await page.context().grantPermissions(["clipboard-write"]);
  const { node, control, reach, press, type, pick, add } = handsOn(page);

  await press("新建任务");
  await type("名称", "门店");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "ding", selectionStart: 4, selectionEnd: 4 });
  await page.keyboard.press("Escape");
  await page.keyboard.insertText("订单");
  await settled(page);
  await page.keyboard.press("Enter");
  await page.getByText("这个任务还是空的").waitFor();
  await press("来源");
  await node("来源").and(page.locator(":focus")).waitFor();
  await page.keyboard.press("Enter");
  await pick("数据源", "inbox");
  await type("路径", "订单.csv");

  await add("金额");
  await type("字段", "金颔");
  await node("没有字段“金颔”，是不是“金额”？").waitFor();
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("额");

  await add("字典映射");
  await type("字段", "支付方式");
  await node("请填写：映射表或字典").waitFor();
  await page.evaluate((text) => navigator.clipboard.writeText(text), COPIED);
  await press("添加一行");
  await page.keyboard.press("Control+v");

  await add("关联");
  await page.getByText("已跳过 1 个未填完的节点").waitFor();
  await press("添加一行");
  await page.keyboard.insertText("门店");
  await add("来源", "第二来源");
  await pick("数据源", "shop");
  await type("表", "stores");
  await node("匹配 66.67%").waitFor();

  await add("目标");
  await pick("数据源", "shop");
  await type("表", "clean");
  await node("通过 2").waitFor();
  await reach(page.getByRole("radio", { name: /^通过/ }));
  await page.keyboard.press("ArrowRight");
  for (const name of ["不是数字", "字典中没有这个编码", "在第二来源中没有匹配的行"])
    await page.getByRole("cell", { name }).waitFor();
  await shot(page, "keyboard-rejected");

  await press("发布…");
  await page.getByText("基于 5 行样本").waitFor();
  await press("提交审批");
  await control("link", "待审批").waitFor();
  const { rules } = JSON.parse((await server.api("GET", "/api/jobs/1")).document);
  assert.deepEqual(rules[1].map, { "01": "现金", "02": "花呗\n分期" });

  const follow = (name) => control("link", name).press("Enter");
  const push = (name) => control("button", name).press("Enter");
  await server.api("POST", "/api/approvals/1/decline", { reply: "西湖店还没录入" });
  await page.reload();
  await follow("已驳回");
  await page.getByText("西湖店还没录入").waitFor();
  await (
    await server.as("editor")
  )("POST", "/api/jobs/1/publish", { version: 2 });
  await page.goto("/approvals/2");
  await push("撤回");
  await page.getByText("已撤回：editor").waitFor();

  await server.api("POST", "/api/jobs/1/publish", { version: 2 });
  await follow("打开任务");
  await push("立即运行");
  await push("运行");
  await page.getByRole("status").getByText("成功").waitFor();
  await page.goto("/jobs/1/dirty");
  await page.getByRole("button", { name: /字典映射\s*支付方式\s*字典中没有这个编码/ }).waitFor();
  const { items } = await server.api("GET", "/api/dirty?rule=lookup");
  assert.deepEqual(
    items.map(({ reason }) => reason),
    ["not in the dictionary"],
  );
  await push("门店订单 的更多操作");
  await control("menuitem", "导出为 Lua").waitFor();
  assert.equal(await control("menuitem", "归档").count(), 0);
});
