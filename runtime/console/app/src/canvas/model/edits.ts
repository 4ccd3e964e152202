// What a person can do to a graph. Each edit gives a new graph, or the reason why not.
import { COLUMN, ROW } from "./arrange";
import { chainAfter, family, findNode, headOf, isRoute, next, previous, routeName, routeOutlet } from "./graph";
import { routesOf, steps, wireFrom, wireInto, wiresAt } from "./graph";
import type { Graph, Node, Outlet, Point, Wire } from "./graph";
import { asObject, withKeyRenamed, withMember, type Json } from "./json";
import { connect, connectAll, disconnect, isRefusal, type Outcome } from "./wiring";

export type NewNode = Omit<Node, "id" | "at">;

const rows = (from: string, to: string, outlet: Outlet = "rows"): Wire => ({ from, outlet, to, inlet: "rows" });

export function unusedId(graph: Graph): string {
  return `n${graph.nodes.reduce((most, node) => Math.max(most, Number(node.id.slice(1))), 0) + 1}`;
}

export function update(graph: Graph, id: string, change: Partial<Node>): Graph {
  return { ...graph, nodes: graph.nodes.map((node) => (node.id === id ? { ...node, ...change } : node)) };
}

export const add = (graph: Graph, node: Node): Graph => ({ ...graph, nodes: [...graph.nodes, node] });

export const place = (graph: Graph, id: string, at: Point): Graph => ({ ...update(graph, id, { at }), isTidy: false });

/** The nodes of a route that is gone stay on the canvas, unwired. */
export function setValue(graph: Graph, id: string, value: Json): Graph {
  const changed = update(graph, id, { value });
  const node = findNode(changed, id);
  const isOrphan = (wire: Wire) =>
    wire.from === id && isRoute(wire.outlet) && !(node && routesOf(node).includes(routeName(wire.outlet)));
  return disconnect(changed, ...changed.wires.filter(isOrphan));
}

export function renameRoute(graph: Graph, id: string, from: string, to: string): Graph {
  let value = asObject(findNode(graph, id)?.value);
  value = withMember(value, "routes", withKeyRenamed(asObject(value.routes), from, to));
  if (value.otherwise === from) value = withMember(value, "otherwise", to);
  const wires = graph.wires.map((wire) =>
    wire.from === id && wire.outlet === routeOutlet(from) ? { ...wire, outlet: routeOutlet(to) } : wire,
  );
  return { ...update(graph, id, { value }), wires };
}

/** Takes a node out of its chain, and closes the gap. */
function lift(graph: Graph, id: string): Graph {
  const [before, after] = [wireInto(graph, id), next(graph, id)];
  const open = disconnect(graph, before, after && wireFrom(graph, id));
  const closed = before && after ? connect(open, rows(before.from, after.id, before.outlet)) : open;
  return isRefusal(closed) ? open : closed;
}

export function remove(graph: Graph, id: string): Graph {
  const lifted = lift(graph, id);
  const rest = disconnect(lifted, ...wiresAt(lifted, id));
  return { ...rest, nodes: rest.nodes.filter((node) => node.id !== id) };
}

/** Puts a node between the two ends of a wire, taking it from wherever it was. */
export function insert(graph: Graph, id: string, wire: Wire): Outcome {
  const node = findNode(graph, id);
  if (!node || wire.from === id || wire.to === id) return "loop";
  if (node.kind === "source") return "source_begins";
  if (wire.outlet === "dirty") return "dirty_only";
  if (wire.inlet !== "rows") return wire.inlet === "with" ? "side_needs_source" : "source_begins";
  if (node.kind === "dirty") return connect(graph, rows(wire.from, id));
  return connectAll(disconnect(lift(graph, id), wire), [rows(wire.from, id, wire.outlet), rows(id, wire.to)]);
}

function shifted(graph: Graph, nodes: Node[], by: Point): Graph {
  const moved = new Set(nodes.map((node) => node.id));
  const shift = (node: Node) => ({ ...node, at: { x: node.at.x + by.x, y: node.at.y + by.y } });
  return { ...graph, nodes: graph.nodes.map((node) => (moved.has(node.id) ? shift(node) : node)) };
}

const below = (graph: Graph): Point => ({ x: 0, y: Math.max(-ROW, ...graph.nodes.map((node) => node.at.y)) + ROW });

function addAfter(graph: Graph, fresh: Omit<Node, "at">, anchor: Node, outlet: Outlet): Outcome {
  const at = { x: anchor.at.x + COLUMN, y: anchor.at.y + (isRoute(outlet) ? ROW : 0) };
  const [wire, follower] = [wireFrom(graph, anchor.id, outlet), next(graph, anchor.id, outlet)];
  if (!wire || !follower) return connect(add(graph, { ...fresh, at }), rows(anchor.id, fresh.id, outlet));
  if (fresh.kind === "target") return "outlet_taken";
  const inTheWay = family(graph, follower).filter((node) => node.at.x > anchor.at.x);
  return insert(add(shifted(graph, inTheWay, { x: COLUMN, y: 0 }), { ...fresh, at }), fresh.id, wire);
}

/** Adds a node after the chosen one or, if it cannot go there, at the nearest place in that chain where it can. */
export function addNear(graph: Graph, fresh: Omit<Node, "at">, chosenId?: string, outlet: Outlet = "rows"): Outcome {
  const chosen = findNode(graph, chosenId);
  const head = chosen ? headOf(graph, chosen.id) : steps(graph).at(-1);
  const unwired = add(graph, { ...fresh, at: below(graph) });
  if (fresh.kind === "source") {
    if (chosen?.takesSide && !wireInto(graph, chosen.id, "with")) {
      const side = add(graph, { ...fresh, at: { x: chosen.at.x, y: chosen.at.y - ROW } });
      return connect(side, { from: fresh.id, outlet: "rows", to: chosen.id, inlet: "with" });
    }
    return head && head.kind !== "source" && head.kind !== "dirty"
      ? connect(unwired, rows(fresh.id, head.id))
      : unwired;
  }
  if (!head) return unwired;
  if (fresh.kind === "dirty") {
    return connect(add(graph, { ...fresh, at: { x: head.at.x, y: head.at.y - ROW } }), rows(head.id, fresh.id));
  }
  if (chosen && outlet !== "rows") return addAfter(graph, fresh, chosen, outlet);
  const nearby = chosen ? [chosen, ...chainAfter(graph, chosen.id), previous(graph, chosen.id) ?? chosen] : [];
  for (const anchor of [...nearby, ...[head, ...chainAfter(graph, head.id)].reverse()]) {
    const outcome = addAfter(graph, fresh, anchor, "rows");
    if (!isRefusal(outcome)) return outcome;
  }
  return fresh.kind === "target" ? "outlet_taken" : unwired;
}

/** Changes places with the rule, or the check, that is before or after it. */
export function move(graph: Graph, id: string, way: "earlier" | "later"): Outcome {
  const node = findNode(graph, id);
  const [first, second] = way === "later" ? [node, next(graph, id)] : [previous(graph, id), node];
  if (!first || !second || next(graph, first.id) !== second) return "cannot_move";
  if (first.kind !== second.kind)
    return first.kind === "rule" && second.kind === "check" ? "rule_after_check" : "cannot_move";
  const other = (end: string) => (end === first.id ? second.id : end === second.id ? first.id : end);
  const wires = graph.wires.map((wire) =>
    wire.inlet === "rows"
      ? { ...wire, from: wire.outlet === "rows" ? other(wire.from) : wire.from, to: other(wire.to) }
      : wire,
  );
  return update(update({ ...graph, wires }, first.id, { at: second.at }), second.id, { at: first.at });
}
