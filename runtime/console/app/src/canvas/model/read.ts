// From a job's document to its graph. What is not understood, or is wrong, stays as it is for the server to judge.
import { arrange } from "./arrange";
import { KINDS, routeOutlet } from "./graph";
import type { Graph, Inlet, Kind, Node, Outlet, Point, TraitsOf, Wire } from "./graph";
import { asList, asObject, asText, Exact, isObject, member, pointer, withMember } from "./json";
import type { Json, JsonObject } from "./json";
import { connect } from "./wiring";

type Part = "rules" | "checks" | "to" | "dirty";

interface End {
  id: string;
  outlet: Outlet;
}

function pointOf(value: Json | undefined): Point | undefined {
  const [x, y] = asList(value);
  return x instanceof Exact && y instanceof Exact ? { x: Number(x.digits), y: Number(y.digits) } : undefined;
}

class Reader {
  readonly nodes: Node[] = [];
  readonly wires: Wire[] = [];
  lacksPositions = false;

  constructor(
    private readonly traitsOf: TraitsOf,
    private readonly positions: JsonObject,
  ) {}

  add(kind: Kind, value: Json, position: Json | undefined): Node {
    const at = pointOf(position);
    const node = { id: `n${this.nodes.length + 1}`, kind, value, at: at ?? { x: 0, y: 0 } };
    this.lacksPositions ||= !at;
    this.nodes.push(Object.assign(node, this.traitsOf(kind, value)));
    return node;
  }

  private append(end: End, kind: Kind, value: Json, path: string): void {
    const node = this.add(kind, value, member(this.positions, path));
    this.wires.push({ from: end.id, outlet: end.outlet, to: node.id, inlet: "rows" });
    Object.assign(end, { id: node.id, outlet: "rows" });
    if (node.takesSide) this.side(node, path);
    if (node.branches) this.routes(node, path);
  }

  private side(node: Node, path: string): void {
    const value = asObject(node.value);
    if (!value.with) return;
    const side = this.add("source", value.with, member(this.positions, pointer(path, "with")));
    this.wires.push({ from: side.id, outlet: "rows", to: node.id, inlet: "with" });
    node.value = withMember(value, "with", undefined);
  }

  private routes(node: Node, path: string): void {
    const value = asObject(node.value);
    if (!isObject(value.routes)) return;
    const rests = Object.entries(value.routes).map(([name, route]): [string, Json] => {
      const end = { id: node.id, outlet: routeOutlet(name) };
      return [name, isObject(route) ? this.chain(end, route, pointer(`${path}/routes`, name), ["rules", "to"]) : route];
    });
    node.value = withMember(value, "routes", Object.fromEntries(rests));
  }

  /** Gives what is left of the object. */
  private chain(end: End, object: JsonObject, base: string, parts: Part[]): JsonObject {
    return parts.reduce((rest, part) => {
      const [value, path] = [rest[part] ?? null, pointer(base, part)];
      if (part === "to" || part === "dirty") {
        if (value === null) return rest;
        this.append(end, part === "to" ? "target" : "dirty", value, path);
      } else {
        if (!Array.isArray(value) || value.length === 0) return rest;
        value.forEach((item, i) => this.append(end, part === "rules" ? "rule" : "check", item, pointer(path, i)));
      }
      return withMember(rest, part, undefined);
    }, object);
  }

  work(object: JsonObject, base: string): { source: Node; rest: JsonObject } {
    const source = this.add("source", object.from ?? null, member(this.positions, pointer(base, "from")));
    const own = withMember(object, "from", undefined);
    const rest = this.chain({ id: source.id, outlet: "rows" }, own, base, ["rules", "checks", "to"]);
    return { source, rest: this.chain({ id: source.id, outlet: "dirty" }, rest, base, ["dirty"]) };
  }

  steps(list: JsonObject[]): void {
    const heads = list.map((object, i) => {
      const { source, rest } = this.work(object, pointer("/steps", i));
      return Object.assign(source, { step: rest });
    });
    for (const head of heads) {
      const { after } = head.step;
      const unknown = asList(after).filter((name, i, names) => {
        const earlier = heads.find((other) => other !== head && other.step.name === name);
        if (!earlier || names.indexOf(name) < i) return true;
        this.wires.push({ from: earlier.id, outlet: "done", to: head.id, inlet: "after" });
        return false;
      });
      if (unknown.length === asList(after).length) continue;
      // Null stands for one name that was not in a list.
      const left = unknown.length > 0 ? unknown : undefined;
      head.step = withMember(head.step, "after", Array.isArray(after) ? left : null);
    }
  }
}

/** A stored wire goes through the same checks as a new one, since anything can write a layout. */
function withLooseWires(graph: Graph, nodes: Node[], wires: Json[]): Graph {
  return wires.map(asObject).reduce((wired, wire) => {
    const [from, to] = [wire.from, wire.to].map((index) => nodes[Number(index)]?.id);
    if (!from || !to) return wired;
    const result = connect(wired, { from, to, outlet: asText(wire.outlet) as Outlet, inlet: wire.inlet as Inlet });
    return typeof result === "string" ? wired : result;
  }, graph);
}

export function read(document: JsonObject, traitsOf: TraitsOf): Graph {
  const layout = asObject(document.layout);
  const reader = new Reader(traitsOf, asObject(layout.positions));
  let job = document;
  if (Array.isArray(job.steps) && job.steps.length > 0 && job.steps.every(isObject)) {
    reader.steps(job.steps);
    job = withMember(job, "steps", undefined);
  } else if (["from", "rules", "checks", "to", "dirty"].some((key) => asList(job[key]).length > 0)) {
    job = reader.work(job, "").rest;
  }
  const loose = asObject(layout.loose);
  const looseNodes = asList(loose.nodes).map((stored) => {
    const { kind, value, at } = asObject(stored);
    return reader.add(KINDS.find((known) => known === kind) ?? "rule", value ?? null, at);
  });
  const isTidy = reader.lacksPositions || reader.nodes.length === 0;
  const graph = withLooseWires(
    { job, nodes: reader.nodes, wires: reader.wires, isTidy },
    looseNodes,
    asList(loose.wires),
  );
  return isTidy ? arrange(graph) : graph;
}
