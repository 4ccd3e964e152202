import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { accessibilityFaults, consoleTest, PASSWORD, PROGRAM, shot } from "./support/harness.mjs";

const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

async function logIn(page, name, password) {
  await page.getByLabel("User name").fill(name);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.keyboard.press("Enter");
}

consoleTest("users, logins, tokens and the end of a session", async ({ api, open, url, env }) => {
  const admin = await open("/users");
  await press(admin, "Add user");
  await admin.getByLabel("User name").fill("王芳");
  await admin.getByRole("dialog").getByText("Editor", { exact: true }).click();
  await admin.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await admin.getByLabel("Type it again").fill(`${PASSWORD}!`);
  assert.equal(
    await admin.getByLabel("Type it again").evaluate((input) => input.validationMessage),
    "The two passwords differ.",
  );
  await admin.getByLabel("Type it again").fill(PASSWORD);
  await shot(admin, "users-add");
  assert.deepEqual(await accessibilityFaults(admin), []);
  await press(admin, "Add");
  await admin.getByRole("row", { name: "王芳 Editor Active Never" }).waitFor();

  // A stranger is sent to log in, and then on to the page that they asked for.
  const page = await open("/audit", { role: null });
  await logIn(page, "王芳", "not the password");
  await page.getByRole("alert").getByText("The name or the password is wrong.").waitFor();
  await logIn(page, "王芳", PASSWORD);
  await page.getByRole("heading", { name: "No access" }).waitFor();
  assert.equal(page.url(), `${url}/audit`);
  assert.equal(await page.getByRole("link", { name: "Users" }).count(), 0);

  await page.getByRole("link", { name: "王芳" }).click();
  await page.getByRole("heading", { name: "Your account" }).waitFor();
  assert.equal(await page.title(), "Your account · djlua");
  assert.equal(await page.evaluate(() => document.activeElement.tagName), "MAIN");

  // The session ends under a filled form, which is sent once she has logged in again.
  await press(page, "New token");
  await page.getByLabel("Name", { exact: true }).fill("nightly");
  await page.context().clearCookies();
  await press(page, "Create");
  await page
    .getByRole("dialog", { name: "Your session has ended" })
    .getByLabel("Password", { exact: true })
    .fill(PASSWORD);
  await shot(page, "expired");
  await page.keyboard.press("Enter");
  const headers = { Authorization: `Bearer ${await page.getByLabel("Token", { exact: true }).inputValue()}` };
  const statusByToken = async () => (await fetch(`${url}/api/tokens`, { headers })).status;
  assert.equal(await statusByToken(), 200);
  assert.equal((await api("GET", "/api/tokens")).total, 1);
  await shot(page, "account-token");

  await press(page, "Revoke");
  await press(page.getByRole("dialog", { name: "Revoke “nightly”?" }), "Revoke");
  await page.getByText("No tokens").waitFor();
  assert.equal(await statusByToken(), 401);

  // The language is remembered, and refusals are in it.
  await press(page, "中文");
  await press(page, "退出登录");
  await page.getByRole("heading", { name: "登录" }).waitFor();
  await press(admin.getByRole("row", { name: "王芳" }), "Disable");
  await press(admin.getByRole("dialog", { name: "Disable 王芳?" }), "Disable");
  await admin.getByRole("row", { name: "王芳 Editor Disabled" }).waitFor();
  await page.getByLabel("用户名").fill("王芳");
  await page.getByLabel("密码", { exact: true }).fill(PASSWORD);
  await press(page, "登录");
  await page.getByRole("alert").getByText("用户名或密码不正确。").waitFor();

  // The command line's link lets her back in, as an admin.
  const { stdout, stderr } = spawnSync(PROGRAM, ["serve", "--recover", "王芳"], { env, encoding: "utf8" });
  await page.goto((stdout + stderr).match(/\/setup#\w+/)[0]);
  await page.getByLabel("用户名").fill("王芳");
  for (const label of ["密码", "再输入一次"])
    await page.getByLabel(label, { exact: true }).fill("另一个足够长的新密码短语");
  await press(page, "设置密码");
  await page.getByRole("link", { name: "王芳 管理员" }).waitFor();

  await admin.getByRole("link", { name: "Audit log" }).click();
  await admin.getByRole("textbox", { name: "Action" }).fill("token");
  await press(admin, "Filter");
  await admin.getByRole("row", { name: "user.create" }).first().waitFor({ state: "detached" });
  await admin.getByRole("row", { name: "token.revoke" }).waitFor();
  assert.deepEqual(await admin.locator("tbody code").allTextContents(), ["token.revoke", "token.create"]);

  await admin.getByRole("link", { name: "API reference" }).click();
  await admin.getByRole("textbox", { name: "Search" }).fill("post /api/tokens");
  await admin.getByText("Makes a token.").click();
  await admin.getByText("Until it expires.").waitFor();
  await shot(admin, "reference-open");
});
