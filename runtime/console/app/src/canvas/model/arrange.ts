// The tidy layout. A chain reads like text, left to right and in lines. Second sources and the dirty target sit above
// the node that they belong to, routes below their rule, and each step below the last.
import { chainAfter, looseHeads, next, previous, routeOutlet, routesOf, steps } from "./graph";
import type { Graph, Node, Point } from "./graph";

export const NODE_WIDTH = 168;
export const NODE_HEIGHT = 72;
export const ROUTE_HEIGHT = 22;
export const COLUMN = 204;
export const ROW = 112;
const LINE_LENGTH = 4;
const SHORTEST_LINE = 2;
const STEP_GAP = 32;

export function arrange(graph: Graph): Graph {
  const places = new Map<string, Point>();
  const above = (node: Node) => previous(graph, node.id, "with") ?? next(graph, node.id, "dirty");

  /** Gives the y at which there is room again. */
  function placeLine(line: Node[], left: number, top: number): number {
    const y = line.some(above) ? top + ROW : top;
    line.forEach((node, i) => {
      places.set(node.id, { x: left + i * COLUMN, y });
      const upper = above(node);
      if (upper) places.set(upper.id, { x: left + i * COLUMN, y: top });
    });
    let bottom = y + ROW + ROUTE_HEIGHT * Math.max(...line.map((node) => routesOf(node).length));
    // From the right, so that no wire to a route crosses the routes of a later rule.
    for (const [i, node] of [...line.entries()].reverse()) {
      for (const name of routesOf(node)) {
        bottom = placeChain(chainAfter(graph, node.id, routeOutlet(name)), left + (i + 1) * COLUMN + STEP_GAP, bottom);
      }
    }
    return bottom;
  }

  function placeChain(chain: Node[], left: number, top: number): number {
    const length = Math.max(SHORTEST_LINE, LINE_LENGTH - Math.floor(left / COLUMN));
    const lines: Node[][] = [];
    for (const node of chain) {
      // Routes need room on the right of their rule.
      const room = node.branches ? Math.max(1, length - SHORTEST_LINE) : length;
      const last = lines.at(-1);
      if (last && last.length < room) last.push(node);
      else lines.push([node]);
    }
    return lines.reduce((y, line) => placeLine(line, left, y), top);
  }

  let top = 0;
  for (const head of [...steps(graph), ...looseHeads(graph)]) {
    top = placeChain([head, ...chainAfter(graph, head.id)], 0, top) + STEP_GAP;
  }
  return {
    ...graph,
    isTidy: true,
    nodes: graph.nodes.map((node) => ({ ...node, at: places.get(node.id) ?? node.at })),
  };
}
