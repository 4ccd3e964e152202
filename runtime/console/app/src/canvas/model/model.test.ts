import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { arrange, NODE_HEIGHT, NODE_WIDTH } from "./arrange";
import { addNear, insert, move, place, remove, renameRoute, setValue, unusedId } from "./edits";
import { inReadingOrder, KINDS, looseNodes, routeOutlet, routesOf } from "./graph";
import type { Graph, Inlet, Kind, Node, Outlet, TraitsOf } from "./graph";
import { begin, record, redo, undo } from "./history";
import { areEqual, asObject, parse, print, withMember, type Json, type JsonObject } from "./json";
import { read } from "./read";
import { connect, disconnect, isRefusal, type Outcome } from "./wiring";
import { nodeAt, write } from "./write";

const traitsOf: TraitsOf = (_, value) => ({
  takesSide: asObject(value).name === "join",
  branches: asObject(value).name === "route",
});
const json = (value: unknown) => asObject(parse(JSON.stringify(value)));
const graphOf = (document: unknown) => read(json(document), traitsOf);
const plain = (graph: Graph): unknown => JSON.parse(print(withMember(write(graph).document, "layout", undefined)));
const at = (graph: Graph, path: string) => nodeAt(write(graph), path) ?? assert.fail(`nothing at ${path}`);
const wire = (from: string, to: string, inlet: Inlet = "rows", outlet: Outlet = "rows") => ({
  from,
  outlet,
  to,
  inlet,
});

function done(outcome: Outcome): Graph {
  if (isRefusal(outcome)) assert.fail(`refused: ${outcome}`);
  return outcome;
}

function fresh(graph: Graph, kind: Kind, given: unknown): Omit<Node, "at"> {
  const value = parse(JSON.stringify(given));
  return { id: unusedId(graph), kind, value, ...traitsOf(kind, value) };
}

function withLoose(graph: Graph, kind: Kind, value: unknown): [Graph, string] {
  const node = { ...fresh(graph, kind, value), at: { x: 0, y: 900 } };
  return [{ ...graph, nodes: [...graph.nodes, node] }, node.id];
}

const [TRIM, MONEY, UNIQUE] = [{ name: "trim" }, { name: "money" }, { name: "unique" }];
const JOB = { from: "a.csv", rules: [TRIM, MONEY], checks: [UNIQUE], to: "b.csv" };

describe("exact JSON", () => {
  it("keeps every digit, and text that looks like a number or a key", () => {
    const text = String.raw`{"max": 99999999999999999999999999999999999.990, "e": -1E+2, "s": "12", "q": "\":1", "__proto__": [0.10]}`;
    assert.equal(print(parse(text)), text);
  });

  it("refuses what is not JSON", () => {
    for (const text of ["{", "007", "[1.]", "{a: 1}", ""]) assert.throws(() => parse(text), SyntaxError);
  });

  it("tells 1.0 from 1, and a number from its text", () => {
    assert.ok(!areEqual(parse("1.0"), parse("1")) && !areEqual(parse("1"), "1"));
    assert.ok(areEqual(parse('{"a": 1, "b": [2]}'), parse('{"b": [2], "a": 1}')));
  });
});

describe("a graph", () => {
  it("keeps what it does not understand", () => {
    const documents = [
      {},
      { rules: [TRIM] },
      { from: "a", rules: "trim", later: { x: [] } },
      { from: "a", rules: [null, 3, { name: "route", routes: { a: 1 } }], checks: [] },
      {
        steps: [
          { name: "a", after: ["nobody", "a"] },
          { name: "b", after: "a" },
        ],
        from: "stray",
      },
      { steps: [1] },
    ];
    for (const document of documents) assert.deepEqual(plain(graphOf(document)), document);
  });

  it("finds the node that a problem points into", () => {
    const route = { name: "route", routes: { "a/b": { rules: [TRIM] } } };
    const graph = graphOf({ steps: [{ name: "s", from: "a", rules: [route] }] });
    const valueAt = (path: string) => graph.nodes.find((node) => node.id === at(graph, path))?.value;
    assert.deepEqual(valueAt("/steps/0/rules/0/routes/a~1b/rules/0/fields"), TRIM);
    assert.equal(valueAt("/steps/0/retries"), "a");
    assert.equal(nodeAt(write(graph), "/params"), undefined);
  });

  it("refuses each illegal wire with its reason", () => {
    const base = graphOf({ ...JOB, rules: [TRIM, { name: "route", routes: { r: {} } }, { name: "join" }] });
    const [one, rule] = withLoose(base, "rule", MONEY);
    const [two, check] = withLoose(one, "check", UNIQUE);
    const [graph, dirty] = withLoose(two, "dirty", "d.csv");
    const [source, trim, join] = [at(graph, "/from"), at(graph, "/rules/0"), at(graph, "/rules/2")];
    assert.equal(connect(graph, wire(at(graph, "/to"), rule)), "ends_here");
    assert.equal(connect(graph, wire(check, rule)), "rule_after_check");
    assert.equal(connect(graph, wire(at(graph, "/rules/1"), check, "rows", "route:r")), "check_in_route");
    assert.equal(connect(graph, wire(trim, rule)), "outlet_taken");
    assert.equal(connect(graph, wire(rule, trim)), "inlet_taken");
    assert.equal(connect(graph, wire(join, trim)), "loop");
    assert.equal(connect(graph, wire(trim, source)), "loop");
    assert.equal(connect(graph, wire(rule, join, "with")), "side_needs_source");
    assert.equal(connect(graph, wire(source, join, "with")), "side_is_busy");
    assert.equal(connect(graph, wire(source, rule, "rows", "dirty")), "dirty_only");
    assert.equal(connect(graph, wire(rule, dirty)), "needs_source");
  });

  it("adds each kind where it may go", () => {
    let graph = graphOf({});
    const parts: [Kind, unknown][] = [
      ["source", "a.csv"],
      ["target", "b.csv"],
      ["rule", TRIM],
      ["check", UNIQUE],
      ["rule", MONEY],
      ["dirty", "d"],
    ];
    for (const [kind, value] of parts) graph = done(addNear(graph, fresh(graph, kind, value), graph.nodes.at(-1)?.id));
    assert.deepEqual(plain(graph), { ...JOB, dirty: "d" });
    assert.equal(addNear(graph, fresh(graph, "target", "c.csv")), "outlet_taken");
  });

  it("moves, inserts and removes, and closes the gap", () => {
    const graph = graphOf(JOB);
    const [trim, money] = [at(graph, "/rules/0"), at(graph, "/rules/1")];
    assert.deepEqual(plain(done(move(graph, trim, "later"))), { ...JOB, rules: [MONEY, TRIM] });
    assert.equal(move(graph, money, "later"), "rule_after_check");
    assert.equal(move(graph, trim, "earlier"), "cannot_move");
    assert.deepEqual(plain(done(insert(graph, money, wire(at(graph, "/from"), trim)))), {
      ...JOB,
      rules: [MONEY, TRIM],
    });
    assert.equal(insert(graph, trim, wire(at(graph, "/checks/0"), at(graph, "/to"))), "rule_after_check");
    assert.deepEqual(plain(remove(graph, trim)), { ...JOB, rules: [MONEY] });
  });

  it("becomes steps with a second chain, and one again without it", () => {
    const [loose, source] = withLoose(graphOf({ ...JOB, max_dirty: "5%" }), "source", "b.csv");
    const graph = done(connect(loose, wire(at(loose, "/to"), source, "after")));
    const steps = [
      { name: "step_1", ...JOB },
      { name: "step_2", after: ["step_1"], from: "b.csv" },
    ];
    assert.deepEqual(plain(graph), { max_dirty: "5%", steps });
    assert.equal(connect(graph, wire(source, at(graph, "/steps/0/from"), "after")), "loop");
    assert.deepEqual(plain(remove(graph, source)), { ...JOB, max_dirty: "5%" });
  });

  it("keeps a route's chain when it is renamed, and unwired when it is removed", () => {
    const graph = graphOf({ from: "a", rules: [{ name: "route", otherwise: "x", routes: { x: { rules: [TRIM] } } }] });
    const route = at(graph, "/rules/0");
    const renamed = { name: "route", otherwise: "y", routes: { y: { rules: [TRIM] } } };
    assert.deepEqual(plain(renameRoute(graph, route, "x", "y")), { from: "a", rules: [renamed] });
    const reopened = read(write(setValue(graph, route, json({ name: "route", routes: {} }))).document, traitsOf);
    assert.deepEqual(
      looseNodes(reopened).map((node) => node.value),
      [TRIM],
    );
  });
});

describe("history", () => {
  it("undoes a run of typing at once, and forgets the future on a new edit", () => {
    const typed = record(record(record(begin(""), "a", "name"), "ab", "name"), "ab!", "other");
    assert.equal(undo(undo(typed)).present, "");
    assert.equal(redo(undo(undo(typed))).present, "ab");
    assert.equal(redo(record(undo(typed), "x", "name")).present, "x");
    assert.equal(undo(record(undo(typed), "x", "name")).present, "ab");
  });
});

describe("at random", () => {
  function dice(seed: number) {
    const below = (count: number) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count);
    const pick = <Item>(items: readonly Item[]) => items[below(items.length)] as Item;
    const some = <Item>(most: number, make: (i: number) => Item) =>
      Array.from({ length: below(most + 1) }, (_, i) => make(i));
    const maybe = (key: string, make: () => Json): JsonObject => (below(3) > 0 ? { [key]: make() } : {});
    const number = () => parse(`${below(1e9) + 1}${below(1e9)}${below(1e9)}.${below(99)}0`);
    const endpoint = () => pick<Json>(["a.csv", { datasource: "订单", batch: number() }]);
    const rules = (depth: number): Json[] => some(4, () => rule(depth));
    const route = (depth: number) => ({
      ...maybe("rules", () => rules(depth + 1)),
      ...maybe("to", endpoint),
      values: [number()],
    });
    const rule = (depth: number): Json => {
      const name = pick(depth < 2 ? ["money", "trim", "join", "route"] : ["money"]);
      if (name === "route") return { name, routes: Object.fromEntries(some(3, (i) => [`r/~${i}`, route(depth)])) };
      return { name, max: number(), unknown: { a: [null] }, ...maybe("with", endpoint) };
    };
    const work = () => ({
      from: endpoint(),
      ...maybe("rules", () => rules(0)),
      ...maybe("checks", () => some(2, () => ({ name: "sum", equals: number() }))),
      ...maybe("to", endpoint),
      ...maybe("dirty", endpoint),
      ...maybe("later", number),
    });
    const step = (i: number) => ({ name: `s${i}`, ...work(), ...maybe("after", () => some(i, (j) => `s${j}`)) });
    return {
      below,
      pick,
      rule,
      document: (): JsonObject => (below(2) ? work() : { steps: some(4, step), atomic: true }),
    };
  }

  it("gives back any document as it was, and lays it out with no node on another", () => {
    for (let seed = 1; seed <= 150; seed++) {
      const document = dice(seed * 7919).document();
      const graph = read(parse(print(document)) as JsonObject, traitsOf);
      assert.ok(areEqual(write(graph).document, document), `seed ${seed}`);
      for (const a of graph.nodes) {
        const covers = (b: Node) => Math.abs(a.at.x - b.at.x) < NODE_WIDTH && Math.abs(a.at.y - b.at.y) < NODE_HEIGHT;
        assert.equal(graph.nodes.filter(covers).length, 1, `seed ${seed}`);
      }
    }
  });

  it("loses no node and no place through any edits, a save and a load", () => {
    for (let seed = 1; seed <= 60; seed++) {
      const { below, pick, rule, document } = dice(seed * 104729);
      let graph = read(document(), traitsOf);
      for (let turn = 0; turn < 30; turn++) {
        const kind = pick(KINDS);
        const value = kind === "rule" ? rule(2) : kind === "check" ? UNIQUE : "x.csv";
        const adding = () => addNear(graph, { id: unusedId(graph), kind, value }, pick(graph.nodes)?.id);
        const [a, b] = [pick(graph.nodes), pick(graph.nodes)];
        const edits = () => [
          adding,
          () =>
            connect(graph, wire(a.id, b.id, pick(["rows", "with"]), pick(["rows", ...routesOf(a).map(routeOutlet)]))),
          () => disconnect(graph, pick(graph.wires)),
          () => insert(graph, a.id, pick(graph.wires)),
          () => move(graph, a.id, pick(["earlier", "later"])),
          () => remove(graph, a.id),
          () => place(graph, a.id, { x: below(999), y: below(999) }),
        ];
        const outcome = graph.wires.length > 0 ? pick(edits())() : adding();
        if (!isRefusal(outcome)) graph = outcome.isTidy ? arrange(outcome) : outcome;
        const saved = write(graph).document;
        const loaded = read(parse(print(saved)) as JsonObject, traitsOf);
        const outline = (of: Graph) => inReadingOrder(of).map((node) => [node.kind, node.at]);
        assert.equal(outline(graph).length, graph.nodes.length, `seed ${seed}, turn ${turn}`);
        assert.deepEqual(outline(loaded), outline(graph), `seed ${seed}, turn ${turn}`);
        assert.ok(areEqual(write(loaded).document, saved), `seed ${seed}, turn ${turn}`);
      }
    }
  });
});

describe("the tidy layout", () => {
  it("wraps a chain that has routes, and the routes too", () => {
    const trims = Array(7).fill({ name: "trim" });
    const routes = { sale: { rules: trims, to: "a.csv" }, refund: { rules: trims } };
    const rules = [...trims, { name: "route", field: "kind", routes }, ...trims];
    const places = arrange(graphOf({ from: "in.csv", rules, to: "b.csv" })).nodes.map((node) => node.at);
    assert.equal(places.length, 32);
    assert.ok(Math.max(...places.map(({ x }) => x)) < 4 * NODE_WIDTH);
    for (const [i, a] of places.entries())
      for (const b of places.slice(i + 1))
        assert.ok(Math.abs(a.x - b.x) >= NODE_WIDTH || Math.abs(a.y - b.y) >= NODE_HEIGHT);
  });
});
