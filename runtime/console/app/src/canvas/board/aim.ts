// What a thing that is being dragged would land on.
import { NODE_HEIGHT, NODE_WIDTH } from "../model/arrange";
import { wireId, type Graph, type Node, type Point, type Wire } from "../model/graph";

const REACH = 22;
const STRIDE = 12;

export interface Aim {
  wire?: Wire;
  node?: Node;
}

function distance(path: SVGPathElement, point: Point): number {
  let least = Infinity;
  for (let along = path.getTotalLength(); along >= 0; along -= STRIDE) {
    const { x, y } = path.getPointAtLength(along);
    least = Math.min(least, Math.hypot(x - point.x, y - point.y));
  }
  return least;
}

/** The point is in the graph's own coordinates. A node that is dragged cannot land on itself or its wires. */
export function aimAt(board: HTMLElement, graph: Graph, point: Point, dragged?: string): Aim {
  const holds = ({ at }: Node) =>
    point.x >= at.x && point.x <= at.x + NODE_WIDTH && point.y >= at.y && point.y <= at.y + NODE_HEIGHT;
  const node = graph.nodes.find((other) => other.id !== dragged && holds(other));
  if (node) return { node };
  const others = graph.wires.filter((wire) => wire.from !== dragged && wire.to !== dragged);
  const wires = new Map(
    others.filter((wire) => wire.inlet === "rows" && wire.outlet !== "dirty").map((wire) => [wireId(wire), wire]),
  );
  let nearest: { wire?: Wire; distance: number } = { distance: REACH };
  for (const edge of board.querySelectorAll<SVGGElement>(".vue-flow__edge")) {
    const [wire, path] = [wires.get(edge.dataset.id ?? ""), edge.querySelector("path")];
    const away = wire && path ? distance(path, point) : Infinity;
    if (away < nearest.distance) nearest = { wire, distance: away };
  }
  return { wire: nearest.wire };
}
