// Keeps the server's validation and trial of the job up with its edits.
import { computed, reactive, ref, watch } from "vue";
import type { Editor } from "@/canvas/editor";
import { isUnfinished } from "@/canvas/findings";
import { remove, update } from "@/canvas/model/edits";
import { findNode, hasSteps, previous, stepNames, stepOf, steps, type Graph } from "@/canvas/model/graph";
import { asObject, print, withMember, type JsonObject } from "@/canvas/model/json";
import { write } from "@/canvas/model/write";
import { datasourceOf, missingFrom } from "@/canvas/resources";
import type { Sample } from "@/canvas/types";
import { api, ok, upload } from "@/shared/api";
import { useLoad } from "@/shared/load";
import { can } from "@/shared/session";
import { useFollowing } from "./following";

/** In place of a sample's id: the first rows of the source, read at each trial. */
export const LIVE = 0;

const textOf = (document: JsonObject) => print(withMember(document, "layout", undefined));

/** So that the rest can be tried while a node is being set up. */
function withoutUnfinished(graph: Graph): Graph {
  const heads = steps(graph);
  return graph.nodes
    .filter((node) => isUnfinished(graph, node))
    .reduce(
      (rest, node) => (heads.includes(node) ? update(rest, node.id, { value: null }) : remove(rest, node.id)),
      graph,
    );
}

export function useBench(job: () => { id: number; params: string[] }, editor: Editor) {
  const { graph, selected } = editor;
  const path = { id: job().id };
  const isScript = computed(() => "script" in graph.value.job);

  const chosenHead = ref<string>();
  watch(selected, (node) => (chosenHead.value = (node && stepOf(graph.value, node.id)?.id) ?? chosenHead.value));
  const head = computed(
    () =>
      steps(graph.value).find((node) => node === findNode(graph.value, chosenHead.value)) ?? steps(graph.value).at(0),
  );
  const scriptStep = ref("");
  const step = computed(() =>
    isScript.value
      ? scriptStep.value || undefined
      : hasSteps(graph.value)
        ? stepNames(graph.value).get(head.value?.id ?? "")
        : undefined,
  );

  const paramNames = computed(() => {
    const written = [...editor.text.value.matchAll(/\$\{([A-Za-z_]\w*)\}/g)].map((match) => match[1]);
    return [
      ...new Set([
        ...Object.keys(asObject(graph.value.job.params)),
        ...written,
        ...(isScript.value ? job().params : []),
      ]),
    ];
  });
  const typedParams = reactive(new Map<string, string>());
  const params = computed(() =>
    Object.fromEntries([...typedParams].filter(([name, value]) => value && paramNames.value.includes(name))),
  );

  const samples = useLoad(async () =>
    can("editor") ? (await ok(api.GET("/api/jobs/{id}/samples", { params: { path } }))).items : [],
  );
  const isFirstStep = computed(() => head.value === steps(graph.value).at(0));
  const ownSamples = computed(() =>
    (samples.data.value ?? []).filter((each) => (each.step === null ? isFirstStep.value : each.step === step.value)),
  );
  const hasSource = computed(
    () => isScript.value || (head.value !== undefined && missingFrom(head.value).length === 0),
  );
  const chosenSamples = reactive(new Map<string | undefined, number>());

  /** Only a folder is read unasked at each edit: a query may be costly. */
  const sample = computed({
    get() {
      const chosen = chosenSamples.get(head.value?.id);
      if (chosen === LIVE ? hasSource.value : ownSamples.value.some((each) => each.id === chosen)) return chosen;
      if (ownSamples.value.length > 0) return Math.max(...ownSamples.value.map((each) => each.id));
      return hasSource.value && datasourceOf(head.value?.value)?.kind === "folder" ? LIVE : undefined;
    },
    set: (id) => chosenSamples.set(head.value?.id, id ?? LIVE),
  });
  const terms = computed(() => ({ params: params.value, sample: sample.value || undefined }));
  /** An upload stands for a source that may not be there yet. Rows read earlier would hide a change of source. */
  const checkedOn = computed(() => {
    const isUpload = ownSamples.value.some((each) => each.id === sample.value && each.origin === "upload");
    return { ...terms.value, sample: isUpload ? sample.value : undefined };
  });
  const areSamplesKnown = computed(() => samples.data.value !== undefined || samples.error.value !== undefined);
  const isReady = computed(
    () => can("editor") && areSamplesKnown.value && (isScript.value || head.value !== undefined),
  );

  const checking = useFollowing(
    () =>
      isReady.value
        ? JSON.stringify([textOf(editor.written.value.document), checkedOn.value, [...editor.written.value.paths]])
        : undefined,
    async () => {
      const written = editor.written.value;
      const body = { document: textOf(written.document), ...checkedOn.value };
      return { written, reply: await ok(api.POST("/api/jobs/{id}/validation", { params: { path }, body })) };
    },
    (answer) => (editor.validation.value = answer),
  );

  // A join tells the fields of its other side only once it has a key, which is too late for choosing one.
  const side = computed(() => selected.value && previous(graph.value, selected.value.id, "with"));
  const sideAlone = computed(() => {
    if (!can("editor") || !side.value || isUnfinished(graph.value, side.value)) return undefined;
    return print(withMember({ from: side.value.value }, "params", graph.value.job.params));
  });
  useFollowing(
    () => sideAlone.value && JSON.stringify([side.value?.id, sideAlone.value, params.value]),
    async () => {
      const [id, body] = [side.value?.id, { document: sideAlone.value, params: params.value }];
      const { nodes } = await ok(api.POST("/api/jobs/{id}/validation", { params: { path }, body }));
      return { id, fields: nodes.find((node) => node.path === "/from")?.fields ?? [] };
    },
    (answer) => (editor.sideFields.value = answer),
  );

  const triable = computed(() => write(withoutUnfinished(graph.value)));
  const trying = useFollowing(
    () =>
      isReady.value && sample.value !== undefined
        ? JSON.stringify([textOf(triable.value.document), step.value, terms.value, [...triable.value.paths]])
        : undefined,
    async () => {
      const [written, tried] = [triable.value, head.value?.id];
      const body = { document: textOf(written.document), step: step.value, ...terms.value, compare: false };
      return { written, head: tried, reply: await ok(api.POST("/api/jobs/{id}/trial", { params: { path }, body })) };
    },
    (answer) => (editor.trial.value = answer),
  );
  watch(trying.error, (error) => (editor.isTrialStale.value = error !== undefined));

  async function adopt(made: Promise<Sample>): Promise<void> {
    const [owner, { id }] = [head.value?.id, await made];
    chosenSamples.set(owner, id);
    await samples.reload();
  }

  return {
    isScript,
    head,
    chosenHead,
    scriptStep,
    step,
    paramNames,
    typedParams,
    terms,
    checkedOn,
    samples,
    ownSamples,
    sample,
    hasSource,
    checking,
    trying,
    /** How many nodes the trial leaves out. */
    skipped: computed(
      () =>
        [...editor.written.value.paths.keys()].filter(
          (id) => !triable.value.paths.has(id) && /^(rule|check)$/.test(findNode(graph.value, id)?.kind ?? ""),
        ).length,
    ),
    uploadSample(file: File) {
      const query = new URLSearchParams({ name: file.name, ...(step.value && { step: step.value }) });
      return adopt(upload<Sample>(`/api/jobs/${path.id}/samples?${query}`, file));
    },
    readSample() {
      const body = { document: textOf(triable.value.document), step: step.value, params: params.value };
      return adopt(ok(api.POST("/api/jobs/{id}/samples/from-source", { params: { path }, body })));
    },
    async deleteSample(id: number) {
      await ok(api.DELETE("/api/jobs/{id}/samples/{sample}", { params: { path: { ...path, sample: id } } }));
      await samples.reload();
    },
  };
}

export type Bench = ReturnType<typeof useBench>;
