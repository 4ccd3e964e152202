export interface GraphNode {
  id: string;
  kind: "data" | "work";
  label: string;
  detail?: string;
  column: number;
  row: number;
}

export interface GraphEdge {
  from: string;
  to: string;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

/** Each node's column: one past the furthest that leads to it. An edge that would close a loop is not followed. */
export function columnsOf(ids: string[], edges: GraphEdge[]): Map<string, number> {
  const before = neighbours(edges, "to", "from");
  const columns = new Map<string, number>();
  const open = new Set<string>();

  function columnOf(id: string): number {
    if (open.has(id)) return -1;
    if (!columns.has(id)) {
      open.add(id);
      columns.set(id, Math.max(-1, ...(before.get(id) ?? []).map(columnOf)) + 1);
      open.delete(id);
    }
    return columns.get(id) ?? 0;
  }
  ids.forEach(columnOf);
  return columns;
}

export function neighbours(edges: GraphEdge[], here: keyof GraphEdge, there: keyof GraphEdge): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const edge of edges) found.set(edge[here], [...(found.get(edge[here]) ?? []), edge[there]]);
  return found;
}

/** A node, and all that can be reached from it. */
export function reach(id: string, next: Map<string, string[]>): Set<string> {
  const found = new Set([id]);
  for (const each of found) next.get(each)?.forEach((other) => found.add(other));
  return found;
}

/** A node, all that it comes from and all that it leads to. */
export function pathThrough(id: string, edges: GraphEdge[]): Set<string> {
  return new Set([...reach(id, neighbours(edges, "to", "from")), ...reach(id, neighbours(edges, "from", "to"))]);
}
