import type { Schema } from "@/shared/api";
import { columnsOf, neighbours, reach, type Graph, type GraphEdge, type GraphNode } from "./graph";

type Words = Pick<GraphNode, "label" | "detail">;

/** Of a path, a URL or a table. */
export const lastPart = (place: string) => place.replace(/^.*[/=](?=.)/, "");

export const fieldId = (index: number) => `field ${index}`;
export const jobId = (index: number) => `job ${index}`;
export const dataSetId = (index: number) => `data ${index}`;

/** A lane for each place that a field comes from. A rule is drawn once for each field, so that paths never mingle. */
export function fieldGraph(output: Schema<"LineageOutput">, word: (passage: Schema<"LineagePassage">) => Words): Graph {
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  let row = 0;

  function place(id: string, kind: GraphNode["kind"], words: Words): string {
    if (!nodes.has(id)) nodes.set(id, { id, kind, ...words, row, column: 0 });
    return id;
  }

  output.fields.forEach(({ name, type, threads }, index) => {
    const end = place(fieldId(index), "data", { label: name, detail: type });
    for (const { source, field, through } of threads) {
      const start = source
        ? [place(JSON.stringify([source, field]), "data", { label: field ?? "", detail: lastPart(source) })]
        : [];
      const path = [...start, ...through.map((each) => place(`${end} ${each.order}`, "work", word(each))), end];
      path.slice(1).forEach((to, at) => edges.set(`${path[at]}>${to}`, { from: path[at], to }));
      row += 1;
    }
    if (threads.length === 0) row += 1;
  });

  // Rules that no source leads to still stand between the two sides.
  const rules = [...nodes.values()].filter((node) => node.kind === "work");
  const anchors = rules.map(({ id }) => ({ from: "", to: id }));
  const columns = columnsOf([...nodes.keys()], [...edges.values(), ...anchors]);
  const last = Math.max(0, ...rules.map(({ id }) => columns.get(id) ?? 0)) + 1;
  for (const node of nodes.values()) node.column = node.kind === "work" ? (columns.get(node.id) ?? 0) : 0;
  output.fields.forEach((_, index) => Object.assign(nodes.get(fieldId(index)) ?? {}, { column: last }));
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}

/** Jobs that share no data are drawn one below another. What a job both writes and reads is drawn as written. */
export function dataGraph(map: Schema<"DataMap">, word: (set: Schema<"DataMap">["data_sets"][number]) => Words): Graph {
  const edges = map.jobs.flatMap(({ reads, writes }, index) => [
    ...reads.filter((set) => !writes.includes(set)).map((set) => ({ from: dataSetId(set), to: jobId(index) })),
    ...writes.map((set) => ({ from: jobId(index), to: dataSetId(set) })),
  ]);
  const nodes = [
    ...map.data_sets.map((set, index) => ({ id: dataSetId(index), kind: "data" as const, ...word(set) })),
    ...map.jobs.map(({ name }, index) => ({ id: jobId(index), kind: "work" as const, label: name })),
  ];
  const ids = nodes.map(({ id }) => id);
  const columns = columnsOf(ids, edges);
  const after = neighbours(edges, "from", "to");
  for (const id of ids.filter((each) => !edges.some(({ to }) => to === each))) {
    const readers = (after.get(id) ?? []).map((reader) => columns.get(reader) ?? 1);
    if (readers.length > 0) columns.set(id, Math.min(...readers) - 1);
  }

  const either = neighbours([...edges, ...edges.map(({ from, to }) => ({ from: to, to: from }))], "from", "to");
  const rows = new Map<string, number>();
  let top = 0;
  for (const id of ids) {
    if (rows.has(id)) continue;
    const group = reach(id, either);
    const heights: number[] = [];
    for (const member of ids.filter((each) => group.has(each))) {
      const column = columns.get(member) ?? 0;
      heights[column] = (heights[column] ?? 0) + 1;
      rows.set(member, top + heights[column] - 1);
    }
    top += Math.max(...Object.values(heights));
  }
  return {
    nodes: nodes.map((node) => ({ ...node, column: columns.get(node.id) ?? 0, row: rows.get(node.id) ?? 0 })),
    edges,
  };
}
