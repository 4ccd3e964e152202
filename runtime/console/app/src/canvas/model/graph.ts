// A job as nodes and wires. A graph is never changed: each edit makes another, which is what lets it be undone.
//
// A step is a source and the chain that its rows go down. What belongs to a whole step hangs on its source: the
// step's own keys, the wire to its dirty target, and the wires to the steps that come after it.
import { asObject, type Json, type JsonObject } from "./json";

export const KINDS = ["source", "rule", "check", "target", "dirty"] as const;
export type Kind = (typeof KINDS)[number];

export interface Point {
  x: number;
  y: number;
}

export interface Traits {
  /** Its `with` is a second source, which is a node of its own. */
  takesSide?: boolean;
  /** Its `routes` are chains of nodes. */
  branches?: boolean;
}
export type TraitsOf = (kind: Kind, value: Json) => Traits;

export interface Node extends Traits {
  id: string;
  kind: Kind;
  /** The endpoint, transform or check as the document has it, less what other nodes hold. */
  value: Json;
  at: Point;
  /** Of a source whose step is written in `steps`: that object, less what nodes hold. */
  step?: JsonObject;
}

export type Outlet = "rows" | "dirty" | "done" | `route:${string}`;
export type Inlet = "rows" | "with" | "after";

export interface Wire {
  from: string;
  outlet: Outlet;
  to: string;
  inlet: Inlet;
}

export interface Graph {
  /** The document, less what nodes hold. */
  job: JsonObject;
  nodes: readonly Node[];
  wires: readonly Wire[];
  /** Nobody has moved a node, so each edit lays them all out again. */
  isTidy: boolean;
}

export const wireId = (wire: Wire): string => JSON.stringify([wire.from, wire.outlet, wire.to, wire.inlet]);
export const routeOutlet = (name: string): Outlet => `route:${name}`;
export const isRoute = (outlet: Outlet): boolean => outlet.startsWith("route:");
export const routeName = (outlet: Outlet): string => outlet.slice("route:".length);

export const findNode = (graph: Graph, id: string | undefined): Node | undefined =>
  graph.nodes.find((node) => node.id === id);

export const wireFrom = (graph: Graph, id: string, outlet: Outlet = "rows"): Wire | undefined =>
  graph.wires.find((wire) => wire.from === id && wire.outlet === outlet);

export const wireInto = (graph: Graph, id: string, inlet: Inlet = "rows"): Wire | undefined =>
  graph.wires.find((wire) => wire.to === id && wire.inlet === inlet);

export const wiresAt = (graph: Graph, id: string): Wire[] =>
  graph.wires.filter((wire) => wire.from === id || wire.to === id);

export const next = (graph: Graph, id: string, outlet: Outlet = "rows"): Node | undefined => {
  const wire = wireFrom(graph, id, outlet);
  return wire?.inlet === "rows" ? findNode(graph, wire.to) : undefined;
};

export const previous = (graph: Graph, id: string, inlet: Inlet = "rows"): Node | undefined =>
  findNode(graph, wireInto(graph, id, inlet)?.from);

export const routesOf = (node: Node): string[] =>
  node.branches ? Object.keys(asObject(asObject(node.value).routes)) : [];

export const isSide = (graph: Graph, id: string): boolean => wireFrom(graph, id)?.inlet === "with";

/** The nodes that follow an outlet, in order. */
export function chainAfter(graph: Graph, id: string, outlet: Outlet = "rows"): Node[] {
  const chain = [];
  for (let node = next(graph, id, outlet); node; node = next(graph, node.id)) chain.push(node);
  return chain;
}

/** The wires by which rows reach a node, nearest first. */
export function wiresBehind(graph: Graph, id: string): Wire[] {
  const wires = [];
  for (let wire = wireInto(graph, id); wire; wire = wireInto(graph, wire.from)) wires.push(wire);
  return wires;
}

/** A node and all that hangs on it, in the order in which a person would read them. */
export function family(graph: Graph, node: Node): Node[] {
  const members: Node[] = [];
  for (const link of [node, ...chainAfter(graph, node.id)]) {
    const side = previous(graph, link.id, "with");
    members.push(link, ...(side ? [side] : []));
    for (const name of routesOf(link)) {
      const first = next(graph, link.id, routeOutlet(name));
      if (first) members.push(...family(graph, first));
    }
  }
  const dirty = next(graph, node.id, "dirty");
  return dirty ? [...members, dirty] : members;
}

/** The sources that begin steps. One that is wired to nothing begins a step only if no other does. */
export function steps(graph: Graph): Node[] {
  const sources = graph.nodes.filter((node) => node.kind === "source" && !isSide(graph, node.id));
  const begun = sources.filter((node) => node.step || wiresAt(graph, node.id).length > 0);
  return begun.length > 0 ? begun : sources.slice(0, 1);
}

/** The first node of the chain that a node is in or feeds. */
export function headOf(graph: Graph, id: string): Node | undefined {
  const fed = isSide(graph, id) ? (wireFrom(graph, id)?.to ?? id) : id;
  return findNode(graph, wiresBehind(graph, fed).at(-1)?.from ?? fed);
}

export function stepOf(graph: Graph, id: string): Node | undefined {
  const head = headOf(graph, id);
  return head && steps(graph).includes(head) ? head : undefined;
}

/** The nodes that are in no step, and so do not run. */
export function looseNodes(graph: Graph): Node[] {
  const wired = new Set(steps(graph).flatMap((head) => family(graph, head)));
  return graph.nodes.filter((node) => !wired.has(node));
}

export const looseHeads = (graph: Graph): Node[] => looseNodes(graph).filter((node) => headOf(graph, node.id) === node);

export const inReadingOrder = (graph: Graph): Node[] =>
  [...steps(graph), ...looseHeads(graph)].flatMap((head) => family(graph, head));

/** By the id of its source. A step that nobody has named is numbered. */
export function stepNames(graph: Graph): Map<string, string> {
  const heads = steps(graph);
  const taken = new Set(heads.map((head) => head.step?.name));
  let number = 0;
  const unused = (): string => (taken.has(`step_${++number}`) ? unused() : `step_${number}`);
  return new Map(heads.map((head) => [head.id, typeof head.step?.name === "string" ? head.step.name : unused()]));
}

export const hasSteps = (graph: Graph): boolean => steps(graph).some((head, i) => i > 0 || head.step);
