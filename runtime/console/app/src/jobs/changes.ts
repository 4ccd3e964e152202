// The differences between two versions, in words.
import { graphOf } from "@/canvas/editor";
import {
  family,
  findNode,
  isRoute,
  isSide,
  routeName,
  wiresBehind,
  inReadingOrder,
  previous,
  stepNames,
  stepOf,
  type Graph,
  type Node,
} from "@/canvas/model/graph";
import { asObject, parse, shown, type Json } from "@/canvas/model/json";
import { nodeAt, write, type Written } from "@/canvas/model/write";
import * as words from "@/canvas/words";
import type { Schema } from "@/shared/api";
import { hasMessage, t } from "@/shared/i18n";

type Change = Schema<"DocumentChange">;

export interface Told {
  kind: Change["kind"];
  subject: string;
  before?: string;
  after?: string;
  details: string[];
}

interface Version {
  graph: Graph;
  written: Written;
}

export function versionOf(document: string): Version {
  const graph = graphOf(document);
  return { graph, written: write(graph) };
}

const keysOf = (path: string) =>
  path
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
const settingLabel = (key: string) => (hasMessage(`canvas.slots.${key}.label`) ? t(`canvas.slots.${key}.label`) : key);
const pair = (label: string, value: Json) => t("canvas.titled", { title: label, gist: shown(value) });

function optionsOf(node: Node): string {
  if (typeof node.value === "string") return node.value;
  const options = Object.entries(asObject(node.value)).filter(([key]) => key !== "name");
  return options.map(([key, value]) => pair(words.label(node, key), value)).join(t("canvas.semicolon"));
}

/** Its kind, after the routes that it is in. */
function roleOf(graph: Graph, node: Node): string {
  const outlets = wiresBehind(graph, node.id)
    .map((wire) => wire.outlet)
    .reverse();
  const title = isSide(graph, node.id) ? t("canvas.kinds.side") : words.kindTitle(node);
  return [...outlets.filter(isRoute).map(routeName), title].join(" › ");
}

const inFull = (graph: Graph, node: Node) => [roleOf(graph, node), optionsOf(node)].filter(Boolean).join(" — ");

/** Of text with many lines, only those that differ. */
function trimmed(before: string | undefined, after: string | undefined): { before?: string; after?: string } {
  if (before === undefined || after === undefined) return { before, after };
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  for (const end of [0, -1]) {
    while (old.length > 1 && fresh.length > 1 && old.at(end) === fresh.at(end))
      [old, fresh].forEach((lines) => lines.splice(end, 1));
  }
  return { before: old.join("\n"), after: fresh.join("\n") };
}

function wholeNode(change: Change, { graph, written }: Version, node: Node, prefix: string): Told {
  const { kind, path } = change;
  if (kind === "moved") {
    const before = previous(graph, node.id);
    const place = before ? [t("jobs.changes.nowAfter", { node: words.inOneLine(before) })] : [];
    return { kind, subject: prefix + words.inOneLine(node), details: place };
  }
  const parts = graph.nodes.filter((other) => written.paths.get(other.id)?.startsWith(`${path}/`));
  return {
    kind,
    subject: prefix + roleOf(graph, node),
    details: [optionsOf(node), ...parts.map((part) => inFull(graph, part))].filter(Boolean),
  };
}

function tell(change: Change, old: Version, fresh: Version): Told {
  const { kind, path } = change;
  const version = kind === "removed" ? old : fresh;
  const { graph, written } = version;
  const node = findNode(graph, nodeAt(written, path));
  const own = node && written.paths.get(node.id);
  const head = node && path.startsWith("/steps/") ? stepOf(graph, node.id) : undefined;
  const step = head ? t("jobs.changes.step", { name: stepNames(graph).get(head.id) }) : "";
  const prefix = step && `${step} › `;

  if (node && path === own && kind !== "changed") return wholeNode(change, version, node, prefix);
  if (head && keysOf(path).length === 2) {
    const settings = Object.entries(asObject(parse(change.after ?? change.before ?? "{}"))).filter(
      ([key]) => key !== "name" && hasMessage(`canvas.slots.${key}.label`) && key !== "from",
    );
    const details = [
      ...settings.map(([key, value]) => pair(settingLabel(key), value)),
      ...family(graph, head).map((part) => inFull(graph, part)),
    ];
    return { kind, subject: step, details: kind === "moved" ? [] : details };
  }

  const isWithin = node && own && `${path}/`.startsWith(`${own}/`);
  const [key, ...deeper] = isWithin ? keysOf(path.slice(own.length)) : keysOf(path).slice(head ? 2 : 0);
  const names = isWithin ? [words.inOneLine(node), key && words.label(node, key)] : [settingLabel(key ?? "")];
  const [before, after] = [change.before, change.after].map((json) => (json === null ? undefined : shown(parse(json))));
  return {
    kind,
    subject: prefix + [...names, ...deeper].filter(Boolean).join(" › "),
    ...trimmed(before, after),
    details: [],
  };
}

/** In the order of the canvas, and then the settings. */
export function tellAll({ changes, old, fresh }: { changes: Change[]; old: Version; fresh: Version }): Told[] {
  const placeOf = ({ kind, path }: Change) => {
    const { graph, written } = kind === "removed" ? old : fresh;
    const id = nodeAt(written, path);
    return id === undefined ? Number.MAX_SAFE_INTEGER : inReadingOrder(graph).findIndex((node) => node.id === id);
  };
  const placed = changes.map((change) => ({ change, place: placeOf(change) }));
  return placed.sort((a, b) => a.place - b.place).map(({ change }) => tell(change, old, fresh));
}
