import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium, shot, watchForFaults } from "./browser.mjs";
import { clientOf, PASSWORD, startServer } from "./server.mjs";

export { accessibilityFaults, choose, settled, shot } from "./browser.mjs";
export { PASSWORD, PROGRAM, ROOT } from "./server.mjs";

const PATIENCE_MS = 30000;

/**
 * A test with a console and a browser of its own. It fails if a page logs an error. `body` gets the server's
 * `url`, `setupLink`, `folder`, `home` and `env`, and:
 *   api(method, path, body)                calls the API as the admin
 *   as(role)                               gives such a function for the user who is named after that role
 *   open(path, { role, language, theme })  gives a page, by default the admin's; role null is a stranger's
 */
export function consoleTest(name, body) {
  test(name, async (context) => {
    const launching = launchChromium();
    context.after(async () => (await launching).close());
    const server = await startServer();
    context.after(server.stop);

    const clients = {};
    const faults = [];
    const pages = [];

    async function enrol(role) {
      const credentials = { name: role, password: PASSWORD };
      if (role === "admin")
        return clientOf(server.url, "/api/setup", { ...credentials, token: server.setupLink.split("#")[1] });
      await api("POST", "/api/users", { ...credentials, role });
      return clientOf(server.url, "/api/session", credentials);
    }
    const as = (role) => (clients[role] ??= enrol(role));
    const api = async (...call) => (await as("admin"))(...call);

    async function open(path, { role = "admin", language = "en", theme = "light" } = {}) {
      const page = await (
        await launching
      ).newPage({
        baseURL: server.url,
        viewport: { width: 1280, height: 800 },
        locale: language === "zh" ? "zh-CN" : "en-GB",
        timezoneId: "Asia/Shanghai",
        colorScheme: theme,
        reducedMotion: "reduce",
      });
      pages.push(page);
      page.setDefaultTimeout(PATIENCE_MS);
      watchForFaults(page, faults);
      if (role) {
        const [cookie, value] = (await as(role)).cookie.split("=");
        await page.context().addCookies([{ name: cookie, value, url: server.url }]);
      }
      await page.goto(path);
      return page;
    }

    try {
      await body({ ...server, api, as, open });
    } catch (error) {
      for (const [index, page] of pages.entries()) await shot(page, `failed-${index}`).catch(() => {});
      console.error([...faults, server.log()].join("\n"));
      throw error;
    }
    assert.deepEqual(faults, []);
  });
}
