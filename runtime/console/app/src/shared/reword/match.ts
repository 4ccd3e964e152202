// What djlua itself says is English, and is stored so. This words it in Chinese for showing, where a table knows it.
import { MESSAGES } from "./messages";
import { REASONS } from "./reasons";

/** English to Chinese. What stands at a digit, as in {0}, is kept as it is; what stands at a letter is reworded too. */
export type Wordings = Record<string, string>;

export const HOLE = /\{([0-9a-z])\}/;
const LONGEST = 1000;

/** How sentences are joined. Any text may look so, and so these count only if a part is known. */
const JOINTS: Wordings = {
  "{a}; {b}": "{a}；{b}",
  "{0}: {a}": "{0}：{a}",
};

function compile([english, chinese]: [string, string]) {
  const pieces = english.split(HOLE);
  const literals = pieces.filter((_, i) => i % 2 === 0);
  const source = literals.map((literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("(.*?)");
  const holes = pieces.filter((_, i) => i % 2 === 1);
  const pattern = new RegExp(`^${source}$`);
  return { pattern, holes, chinese, wraps: english.startsWith("{a}"), weight: literals.join("").length };
}

type Template = ReturnType<typeof compile>;

// One that wraps another sentence is tried first, and then the one that spells out most.
const templates = Object.entries({ ...REASONS, ...MESSAGES })
  .map(compile)
  .sort((a, b) => Number(b.wraps) - Number(a.wraps) || b.weight - a.weight);
const joints = Object.entries(JOINTS).map(compile);

/** Gives the text itself if no table knows it. */
export function inChinese(whole: string): string {
  const known = new Map<string, string>();

  function apply({ pattern, holes, chinese }: Template, text: string, isJoint: boolean): string | undefined {
    const parts = pattern.exec(text)?.slice(1);
    const worded = parts?.map((part, i) => (/\d/.test(holes[i]) ? part : word(part)));
    if (!parts || !worded || (isJoint && worded.every((part, i) => part === parts[i]))) return undefined;
    return chinese.replace(new RegExp(HOLE, "g"), (_, hole: string) => worded[holes.indexOf(hole)]);
  }

  function word(text: string): string {
    let found = known.get(text);
    for (const template of templates) found ??= apply(template, text, false);
    for (const joint of joints) found ??= apply(joint, text, true);
    known.set(text, found ?? text);
    return found ?? text;
  }

  return whole.length > LONGEST ? whole : whole.split("\n").map(word).join("\n");
}
