// A console of the test's own, and its API.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PASSWORD = "correct horse battery";
export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PROGRAM = process.env.DJLUA_PROGRAM ?? join(ROOT, "build/djlua");

/** Starts `djlua serve` in an empty `folder`, with its home beside that. */
export async function startServer() {
  const top = mkdtempSync(join(tmpdir(), "djlua-console-"));
  const [folder, home] = [join(top, "files"), join(top, "home")];
  mkdirSync(folder);
  const env = { ...process.env, DJLUA_HOME: home };
  const child = spawn(PROGRAM, ["serve", "--listen", "127.0.0.1:0"], {
    cwd: folder,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(child, "exit");
  const kill = () => child.kill();
  process.once("exit", kill);

  let log = "";
  const setupLink = await new Promise((resolve, reject) => {
    child.stderr.setEncoding("utf8").on("data", (text) => {
      log += text;
      const link = log.match(/(http:\S+\/setup#\S+)\s/);
      if (link) resolve(link[1]);
    });
    ended.then(() => reject(new Error(`The console did not start:\n${log}`)), reject);
  });

  async function stop() {
    process.off("exit", kill);
    kill();
    await ended;
    rmSync(top, { recursive: true, force: true });
  }
  return { url: new URL(setupLink).origin, setupLink, folder, home, env, log: () => log, stop };
}

/** Logs in by `path`, and gives `api(method, path, body)`, which gives the JSON reply or throws. A Buffer is uploaded. */
export async function clientOf(url, path, credentials) {
  const headers = { Origin: url };

  async function api(method, address, body) {
    const isJson = body !== undefined && !Buffer.isBuffer(body);
    const response = await fetch(url + address, {
      method,
      headers: {
        ...headers,
        ...(body && { "Content-Type": isJson ? "application/json" : "application/octet-stream" }),
      },
      body: isJson ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${address}: ${response.status} ${text}`);
    headers.Cookie ??= response.headers.get("Set-Cookie").split(";")[0];
    return response.headers.get("Content-Type")?.startsWith("application/json") ? JSON.parse(text) : text;
  }

  headers["X-CSRF-Token"] = (await api("POST", path, credentials)).csrf_token;
  return Object.assign(api, { cookie: headers.Cookie });
}
