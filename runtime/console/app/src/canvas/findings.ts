// What the server said of the job, node by node. Each answer is kept with the document that it was for, whose paths
// lead to nodes; so it stays with the right ones while the job is edited further.
import { computed, ref, shallowRef, type Ref } from "vue";
import { formatNumber, formatPercent } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import { joinFigures } from "@/trial/joins";
import { chainAfter, findNode, headOf, isSide, previous, type Graph, type Node } from "./model/graph";
import { asObject, asText } from "./model/json";
import { nodeAt, type Written } from "./model/write";
import { missingFrom } from "./resources";
import type { Field, Trial, Validation } from "./types";
import * as words from "./words";

export interface Answer<Reply> {
  written: Written;
  reply: Reply;
}

export interface Note {
  level: "error" | "warning" | "note";
  text: string;
  /** For the face of a node. */
  brief?: string;
}

export interface Count {
  text: string;
  tone?: "good" | "bad" | "changed";
}

const lacksSide = (graph: Graph, node: Node) =>
  node.kind === "rule" && node.takesSide && !previous(graph, node.id, "with");

export function isUnfinished(graph: Graph, node: Node): boolean {
  const side = previous(graph, node.id, "with");
  return missingFrom(node).length > 0 || lacksSide(graph, node) || (side !== undefined && isUnfinished(graph, side));
}

export const problemText = ({ code, message }: { code: string; message: string }): string =>
  code === "no_source" || code === "no_target" ? t(`canvas.notes.${code}`) : reword(message);

const count = (name: string, amount: number, tone?: Count["tone"]): Count => ({
  text: t(`canvas.counts.${name}`, { count: formatNumber(amount) }),
  tone,
});

export function useFindings(graph: Readonly<Ref<Graph>>, written: Readonly<Ref<Written>>) {
  const validation = shallowRef<Answer<Validation>>();
  /** With the source of the step that was tried. */
  const trial = shallowRef<Answer<Trial> & { head?: string }>();

  /** Of one second source, by its node. */
  const sideFields = shallowRef<{ id?: string; fields: Field[] }>();
  /** The job has since become one that cannot be tried. */
  const isTrialStale = ref(false);

  const problems = computed(() => {
    const answer = validation.value;
    if (!answer) return [];
    return answer.reply.problems.map(({ level, code, message, path }) => ({
      level,
      text: problemText({ code, message }),
      node: nodeAt(answer.written, path),
    }));
  });

  function notesOn(node: Node): Note[] {
    if (!written.value.paths.has(node.id))
      return [{ level: "warning", brief: t("canvas.notes.looseBrief"), text: t("canvas.notes.loose") }];
    if (lacksSide(graph.value, node))
      return [{ level: "warning", brief: t("canvas.notes.sideBrief"), text: t("canvas.notes.side") }];
    const missing = missingFrom(node).map((keys) => keys.map((key) => words.label(node, key)).join(t("canvas.or")));
    if (missing.length > 0)
      return [{ level: "warning", text: t("canvas.notes.needs", { what: missing.join(t("canvas.comma")) }) }];
    // A message starts with the name of its rule, which the node already shows.
    const starts = [": ", "："].map((colon) => asText(asObject(node.value).name) + colon);
    const withoutOwn = (text: string) => text.slice(starts.find((start) => text.startsWith(start))?.length);
    return problems.value
      .filter((problem) => problem.node === node.id)
      .map(({ level, text }) => ({ level, text: withoutOwn(text) }));
  }

  function described(id: string) {
    const path = validation.value?.written.paths.get(id);
    return validation.value?.reply.nodes.find((node) => node.path === path);
  }

  /** A node that the server has not seen yet borrows from the one after it, or before it. */
  function fieldsAt(id: string): Field[] {
    const head = headOf(graph.value, id);
    const nearby = [findNode(graph.value, id), ...chainAfter(graph.value, id), previous(graph.value, id), head];
    return nearby.map((node) => node && described(node.id)?.fields).find((fields) => fields?.length) ?? [];
  }

  function otherFieldsAt(id: string): Field[] {
    const isOfItsSide = sideFields.value?.id === previous(graph.value, id, "with")?.id;
    return described(id)?.other_fields ?? (isOfItsSide ? sideFields.value?.fields : undefined) ?? [];
  }

  function countsOf(id: string): Count[] {
    if (!trial.value || isTrialStale.value) return [];
    const { reply, head } = trial.value;
    const path = trial.value.written.paths.get(id);
    const node = findNode(graph.value, id);
    if (!node || path === undefined || headOf(graph.value, id)?.id !== head) return [];
    if (node.kind === "source") return isSide(graph.value, id) ? [] : [count("read", reply.read)];
    if (node.kind === "dirty") return [count("rejected", reply.dirty, reply.dirty > 0 ? "bad" : undefined)];
    if (node.kind === "target") {
      // A trial counts the rows of all a step's targets together.
      const targets = graph.value.nodes.filter(
        (each) => each.kind === "target" && headOf(graph.value, each.id)?.id === head,
      );
      return targets.length === 1 ? [count("passed", reply.written, "good")] : [];
    }
    const check = reply.checks.find((each) => each.path === path);
    if (check)
      return [
        {
          text: t(`trial.checks.${check.status}`),
          tone: check.status === "passed" ? "good" : check.status === "skipped" ? undefined : "bad",
        },
      ];
    const rule = reply.rules.find((each) => each.path === path);
    if (!rule) return [];
    const join = reply.joins.find((each) => each.path === path);
    const counts = [
      join !== undefined && { text: t("canvas.counts.matched", { share: formatPercent(joinFigures(join).rate) }) },
      rule.rejected > 0 && count(rule.level === "warn" ? "warned" : "rejected", rule.rejected, "bad"),
      rule.dropped > 0 && count("dropped", rule.dropped),
      rule.changed > 0 && count("changed", rule.changed, "changed"),
    ].filter((each) => each !== false);
    return counts.length > 0 ? counts : [{ text: t("canvas.counts.untouched"), tone: "good" }];
  }

  return { validation, trial, sideFields, isTrialStale, problems, notesOn, fieldsAt, otherFieldsAt, countsOf };
}
