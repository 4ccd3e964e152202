// The browser tests find a missing message only on the paths that they take. This reads the source.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createI18n } from "vue-i18n";

const SOURCE = "runtime/console/app/src";
// The app makes no request that could get these.
const ONLY_FOR_SCRIPTS = ["bad_json", "bad_request", "method_not_allowed", "not_json", "session_needed", "unhealthy"];

function flatten(messages: object, prefix: string): [string, string][] {
  return Object.entries(messages).flatMap(([key, value]): [string, string][] =>
    typeof value === "string" ? [[`${prefix}.${key}`, value]] : flatten(value, `${prefix}.${key}`),
  );
}

async function messagesIn(language: string): Promise<[string, string][]> {
  const areas = readdirSync(SOURCE).filter((name) => !name.includes("."));
  const loading = areas.map(async (area) => {
    if (!readdirSync(join(SOURCE, area)).includes("en.ts")) return [];
    const file = language === "en" ? await import(`../${area}/en.ts`) : await import(`../${area}/zh.ts`);
    const { errors = {}, ...own } = file.default;
    return [...flatten(own, area), ...flatten(errors, "errors")];
  });
  return (await Promise.all(loading)).flat();
}

function foundIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory()
      ? foundIn(path, pattern)
      : [...readFileSync(path, "utf8").matchAll(pattern)].map((match) => match[1]);
  });
}

const [english, chinese] = await Promise.all([messagesIn("en"), messagesIn("zh")]);
const keys = new Set(english.map(([key]) => key));

test("both languages have the same messages", () => {
  assert.deepEqual(chinese.map(([key]) => key).sort(), english.map(([key]) => key).sort());
});

test("no two areas word one error differently", () => {
  const last = new Map(english);
  assert.deepEqual(
    english.filter(([key, text]) => last.get(key) !== text),
    [],
  );
});

test("every message compiles", () => {
  for (const [key, text] of [...english, ...chinese]) {
    const { t } = createI18n({ legacy: false, locale: "en", messages: { en: { text } } }).global;
    assert.doesNotThrow(() => t("text"), key);
  }
});

test("every key that the source spells out has a message", () => {
  const used = foundIn(SOURCE, /\bt\(\s*["']([\w.]+)["']\s*[,)]/g).filter((key) => key.includes("."));
  assert(used.length > 100);
  assert.deepEqual(
    used.filter((key) => !keys.has(key)),
    [],
  );
});

test("every refusal of the server has a message", () => {
  const codes = new Set(foundIn("lua/djlua/console", /\brefuse\(\s*\d+,\s*"(\w+)"/g));
  assert(codes.has("wrong_login"));
  assert.deepEqual(
    [...codes].filter((code) => !keys.has(`errors.${code}`) && !ONLY_FOR_SCRIPTS.includes(code)),
    [],
  );
});
