// From a graph to its job's document.
import { chainAfter, hasSteps, looseNodes, next, previous, routeOutlet, stepNames, steps } from "./graph";
import type { Graph, Node, Point } from "./graph";
import { asList, asObject, Exact, isObject, pointer, withMember, type Json, type JsonObject } from "./json";

const LAYOUT_VERSION = 1;

export interface Written {
  document: JsonObject;
  /** By the id of each node that is in a step: a JSON pointer to it. */
  paths: Map<string, string>;
}

const stored = (at: Point): Json => [Exact.of(Math.round(at.x)), Exact.of(Math.round(at.y))];

class Writer {
  readonly paths = new Map<string, string>();

  constructor(private readonly graph: Graph) {}

  private endpoint(object: JsonObject, key: string, node: Node | undefined, base: string): JsonObject {
    if (node) this.paths.set(node.id, pointer(base, key));
    return node && node.value !== null ? withMember(object, key, node.value) : object;
  }

  private item(node: Node, path: string): Json {
    this.paths.set(node.id, path);
    if (!isObject(node.value)) return node.value;
    const value = this.endpoint(node.value, "with", previous(this.graph, node.id, "with"), path);
    if (!node.branches || !isObject(value.routes)) return value;
    const routes = Object.entries(value.routes).map(([name, rest]): [string, Json] => {
      const chain = chainAfter(this.graph, node.id, routeOutlet(name));
      return [name, chain.length > 0 ? this.chain(asObject(rest), chain, pointer(`${path}/routes`, name)) : rest];
    });
    return withMember(value, "routes", Object.fromEntries(routes));
  }

  private list(object: JsonObject, key: string, nodes: Node[], base: string): JsonObject {
    const items = nodes.map((node, i) => this.item(node, pointer(pointer(base, key), i)));
    return items.length > 0 ? withMember(object, key, items) : object;
  }

  private chain(rest: JsonObject, chain: Node[], base: string): JsonObject {
    const of = (kind: Node["kind"]) => chain.filter((node) => node.kind === kind);
    const object = this.list(this.list(rest, "rules", of("rule"), base), "checks", of("check"), base);
    return this.endpoint(object, "to", of("target")[0], base);
  }

  work(rest: JsonObject, source: Node, base: string): JsonObject {
    const object = this.chain(this.endpoint(rest, "from", source, base), chainAfter(this.graph, source.id), base);
    return this.endpoint(object, "dirty", next(this.graph, source.id, "dirty"), base);
  }

  steps(): Json[] {
    const names = stepNames(this.graph);
    return steps(this.graph).map((head, i) => {
      const own = head.step ?? {};
      let rest = own.name === undefined ? { name: names.get(head.id) ?? "", ...own } : own;
      const wires = this.graph.wires.filter((wire) => wire.to === head.id && wire.inlet === "after");
      const after = [...wires.map((wire) => names.get(wire.from) ?? ""), ...asList(own.after)];
      const isOne = own.after === null && after.length <= 1;
      if (wires.length > 0 || isOne) rest = withMember(rest, "after", isOne ? after[0] : after);
      return this.work(rest, head, pointer("/steps", i));
    });
  }

  layout(): JsonObject | undefined {
    const { graph } = this;
    const loose = looseNodes(graph);
    const index = new Map(loose.map((node, i) => [node.id, Exact.of(i)]));
    const positions = graph.nodes.flatMap((node): [string, Json][] => {
      const path = this.paths.get(node.id);
      return path === undefined ? [] : [[path, stored(node.at)]];
    });
    const nodes = loose.map(({ kind, value, at }) => ({ kind, value, ...(graph.isTidy ? {} : { at: stored(at) }) }));
    const wires = graph.wires.flatMap((wire) => {
      const [from, to] = [index.get(wire.from), index.get(wire.to)];
      return from && to ? [{ ...wire, from, to }] : [];
    });
    let layout = withMember(asObject(graph.job.layout), "version", undefined);
    layout = withMember(layout, "positions", graph.isTidy ? undefined : Object.fromEntries(positions));
    layout = withMember(layout, "loose", loose.length > 0 ? { nodes, wires } : undefined);
    return Object.keys(layout).length > 0 ? { version: Exact.of(LAYOUT_VERSION), ...layout } : undefined;
  }
}

const withoutEmptyLists = (object: JsonObject, keys: string[]): JsonObject =>
  keys.reduce((rest, key) => (asList(rest[key]).length > 0 ? rest : withMember(rest, key, undefined)), object);

export function write(graph: Graph): Written {
  const writer = new Writer(graph);
  const [only] = steps(graph);
  let document = withoutEmptyLists(graph.job, hasSteps(graph) ? ["rules", "checks"] : only ? ["steps"] : []);
  if (hasSteps(graph)) document = withMember(document, "steps", writer.steps());
  else if (only) document = writer.work(document, only, "");
  return { document: withMember(document, "layout", writer.layout()), paths: writer.paths };
}

/** The node that a pointer names, or points into. That of a whole step gives its source. */
export function nodeAt(written: Written, path: string): string | undefined {
  const entries = [...written.paths];
  const holders = entries.filter(([, own]) => path === own || path.startsWith(`${own}/`));
  const innermost = holders.sort((a, b) => b[1].length - a[1].length)[0];
  const step = /^\/steps\/\d+/.exec(path)?.[0];
  return (innermost ?? entries.find(([, own]) => step && own.startsWith(`${step}/`)))?.[0];
}
