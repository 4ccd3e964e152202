import assert from "node:assert/strict";
import { test } from "node:test";
import { pathThrough, type Graph } from "./graph";
import { dataGraph, fieldGraph, fieldId, jobId } from "./layouts";

const places = ({ nodes }: Graph) => nodes.map(({ label, column, row }) => `${label} ${column},${row}`).sort();
const lit = ({ nodes, edges }: Graph, id: string) =>
  nodes.filter((node) => pathThrough(id, edges).has(node.id)).map((node) => node.label);

test("a field's path has its own sources and rules, and no other's", () => {
  const [trim, total] = ["trim", "total"].map((name, order) => ({ order, name, action: "rule" as const }));
  const from = (field: string, ...through: (typeof trim)[]) => ({ source: "in.csv", field, through });
  const fields = [
    { name: "QTY", type: "text", threads: [from("qty", trim)] },
    { name: "SUM", type: "text", threads: [from("qty", trim, total), from("price", total)] },
    { name: "MADE", type: "text", threads: [{ through: [total] }] },
  ];
  const graph = fieldGraph({ has_extras: false, fields }, ({ name }) => ({ label: name }));
  assert.deepEqual(lit(graph, fieldId(0)).sort(), ["QTY", "qty", "trim"]);
  assert.deepEqual(lit(graph, fieldId(1)).sort(), ["SUM", "price", "qty", "total", "trim"]);
  assert.equal(
    places(graph).join("; "),
    "MADE 3,3; QTY 3,0; SUM 3,1; price 0,2; qty 0,0; total 1,3; total 2,1; trim 1,0; trim 1,1",
  );
});

test("jobs follow what they read, and a loop ends", () => {
  const data_sets = ["raw", "clean", "stores", "x", "y"].map((name) => ({ name }));
  const jobs = [
    { name: "A", reads: [0], writes: [1] },
    { name: "B", reads: [1, 2], writes: [] },
    { name: "C", reads: [3], writes: [4] },
    { name: "D", reads: [4, 3], writes: [3] },
  ];
  const graph = dataGraph({ data_sets, jobs }, ({ name }) => ({ label: name }));
  assert.equal(places(graph).join("; "), "A 1,0; B 3,0; C 0,2; D 2,2; clean 2,0; raw 0,0; stores 2,1; x 3,2; y 1,2");
  assert.deepEqual(lit(graph, jobId(0)), ["raw", "clean", "A", "B"]);
});
