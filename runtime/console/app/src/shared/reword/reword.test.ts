// The tables quote djlua's English. These hold them to what it says today.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOLE, inChinese } from "./match";
import { MESSAGES } from "./messages";
import { REASONS } from "./reasons";

const WORDINGS = Object.entries({ ...REASONS, ...MESSAGES });
// Pieces that no one literal of the source spells.
const PUT_TOGETHER = [
  "fields, not",
  "more than the maximum of",
  "min cannot be",
  "max cannot be",
  "must be a number, not",
  "cannot open: No such file or directory",
  "cannot open: Permission denied",
  "must have at least",
  "must have at most",
  "and come from",
  "would accept them",
];

function sourcesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "app" ? [] : sourcesIn(path);
    return /\.(lua|c|h)$/.test(path) ? [readFileSync(path, "utf8")] : [];
  });
}

test("the reason of every rejected example of a builtin rule is worded", () => {
  const program = process.env.DJLUA_PROGRAM ?? "build/djlua";
  const reasons = execFileSync(program, ["exec", "spec/support/example_reasons.lua"], { encoding: "utf8" })
    .trim()
    .split("\n");
  assert(reasons.length > 30);
  assert.deepEqual(
    reasons.filter((reason) => inChinese(reason) === reason),
    [],
  );
});

test("the source still has the words of every wording", () => {
  const source = ["lua", "rules", "runtime", "stdlib"]
    .flatMap(sourcesIn)
    .join("\n")
    .replace(/"\s+"/g, "")
    .replaceAll('\\"', '"');
  const isGone = (piece: string) => !PUT_TOGETHER.includes(piece) && !source.includes(piece);
  const pieces = WORDINGS.flatMap(([english]) => english.split(HOLE).map((piece) => piece.replace(/^\W+|\W+$/g, "")));
  assert.deepEqual(pieces.filter(isGone), []);
});

test("a wording has only the holes of its English", () => {
  const holesOf = (text: string) => text.split(HOLE).filter((_, i) => i % 2 === 1);
  const strays = WORDINGS.filter(([en, zh]) => holesOf(zh).some((hole) => !holesOf(en).includes(hole)));
  assert.deepEqual(strays, []);
});

test("values are kept, sentences within sentences are worded, and what is unknown stays", () => {
  const cases = {
    "below the minimum of 0.010": "低于最小值 0.010",
    "not one of missing, $&, {0}": "不是允许的值（missing, $&, {0}）",
    'money: no field "金颔" in a.csv (did you mean "金额"?)': "money：没有字段“金颔”，是不是“金额”？",
    "its time: no such date; raw is base64": "其中的时间有误：日期不存在；原始内容以 base64 保存",
    "about 75% look like `9.9`; `min = -5` would accept them, but reject or change rows that pass now":
      "约 75% 形如 `9.9`；设置 `min = -5` 可让它们通过，但会拒绝或改变目前通过的行",
    "too dear: ask 李娜; twice": "too dear: ask 李娜; twice",
    constructor: "constructor",
    [": ; ".repeat(200)]: ": ; ".repeat(200),
  };
  for (const [english, chinese] of Object.entries(cases)) assert.equal(inChinese(english), chinese);
});
