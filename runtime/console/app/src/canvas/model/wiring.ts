// Which wires may be made. Every edit that makes one goes through `connect`, so a graph can always be written.
import { chainAfter, findNode, headOf, isRoute, isSide, routeName, routesOf } from "./graph";
import { wireFrom, wireId, wireInto, wiresAt, wiresBehind, type Graph, type Node, type Wire } from "./graph";

/** Why an edit is refused. Each is a key of the messages. */
export type Refusal =
  | "loop"
  | "exists"
  | "ends_here"
  | "outlet_taken"
  | "inlet_taken"
  | "rule_after_check"
  | "check_in_route"
  | "dirty_only"
  | "dirty_taken"
  | "needs_source"
  | "side_needs_source"
  | "side_is_busy"
  | "no_such_port"
  | "source_begins"
  | "cannot_move"
  | "admin_only";

export type Outcome = Graph | Refusal;

export const isRefusal = (outcome: unknown): outcome is Refusal => typeof outcome === "string";

function comesBefore(graph: Graph, first: string, last: string, seen = new Set<string>()): boolean {
  if (first === last) return true;
  if (seen.has(first)) return false;
  seen.add(first);
  const later = graph.wires.filter((wire) => wire.from === first && wire.inlet === "after");
  return later.some((wire) => comesBefore(graph, wire.to, last, seen));
}

function stepWire(graph: Graph, from: Node, to: Node): Wire | Refusal {
  const head = headOf(graph, from.id);
  if (isSide(graph, to.id)) return "side_is_busy";
  if (head?.kind !== "source") return "needs_source";
  const wire: Wire = { from: head.id, outlet: "done", to: to.id, inlet: "after" };
  if (graph.wires.some((other) => wireId(other) === wireId(wire))) return "exists";
  return comesBefore(graph, to.id, head.id) ? "loop" : wire;
}

function dirtyWire(graph: Graph, from: Node, to: Node): Wire | Refusal {
  const head = headOf(graph, from.id);
  if (head?.kind !== "source") return "needs_source";
  if (wireFrom(graph, head.id, "dirty")) return "dirty_taken";
  return wireInto(graph, to.id) ? "inlet_taken" : { from: head.id, outlet: "dirty", to: to.id, inlet: "rows" };
}

function sideWire(graph: Graph, from: Node, to: Node): Wire | Refusal {
  if (!to.takesSide) return "no_such_port";
  if (from.kind !== "source") return "side_needs_source";
  if (wiresAt(graph, from.id).length > 0) return "side_is_busy";
  return wireInto(graph, to.id, "with") ? "inlet_taken" : { from: from.id, outlet: "rows", to: to.id, inlet: "with" };
}

function rowWire(graph: Graph, from: Node, to: Node, { outlet }: Wire): Wire | Refusal {
  const behind = wiresBehind(graph, from.id);
  const isInRoute = isRoute(outlet) || behind.some((wire) => isRoute(wire.outlet));
  if (outlet !== "rows" && !(isRoute(outlet) && routesOf(from).includes(routeName(outlet)))) return "no_such_port";
  if (from.kind === "target" || from.kind === "dirty") return "ends_here";
  if (behind.some((wire) => wire.from === to.id)) return "loop";
  if (from.kind === "check" && to.kind === "rule") return "rule_after_check";
  if (isInRoute && [to, ...chainAfter(graph, to.id)].some((node) => node.kind === "check")) return "check_in_route";
  if (isSide(graph, from.id)) return "side_is_busy";
  if (wireFrom(graph, from.id, outlet)) return "outlet_taken";
  return wireInto(graph, to.id) ? "inlet_taken" : { from: from.id, outlet, to: to.id, inlet: "rows" };
}

/** The wire that is meant. One to a source or to a dirty target may be drawn from any node of a step. */
export function judge(graph: Graph, wanted: Wire): Wire | Refusal {
  const [from, to] = [findNode(graph, wanted.from), findNode(graph, wanted.to)];
  if (!from || !to) return "no_such_port";
  if (from === to) return "loop";
  if (to.kind === "dirty") return dirtyWire(graph, from, to);
  if (wanted.outlet === "dirty") return "dirty_only";
  if (to.kind === "source") return stepWire(graph, from, to);
  return wanted.inlet === "with" ? sideWire(graph, from, to) : rowWire(graph, from, to, wanted);
}

export function connect(graph: Graph, wanted: Wire): Outcome {
  const wire = judge(graph, wanted);
  return isRefusal(wire) ? wire : { ...graph, wires: [...graph.wires, wire] };
}

export const connectAll = (graph: Graph, wires: Wire[]): Outcome =>
  wires.reduce<Outcome>((wired, wire) => (isRefusal(wired) ? wired : connect(wired, wire)), graph);

export function disconnect(graph: Graph, ...gone: (Wire | undefined)[]): Graph {
  const ids = new Set(gone.map((wire) => wire && wireId(wire)));
  return { ...graph, wires: graph.wires.filter((wire) => !ids.has(wireId(wire))) };
}
