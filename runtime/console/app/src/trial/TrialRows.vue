<script setup lang="ts">
import { computed, ref, watch } from "vue";
import type { Trial } from "@/canvas/types";
import CellText from "@/shared/CellText.vue";
import DataGrid from "@/shared/DataGrid.vue";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import DiagnosisText from "./DiagnosisText.vue";
import type { NameOf } from "./TrialResults.vue";

type Row = Trial["rows"][number];
const PAGE = 50;
const SOURCE = "read";

const props = defineProps<{ trial: Trial; fate: Row["fate"]; nameOf: NameOf }>();
const filter = defineModel<string>("filter");
const page = ref(1);

const keyOf = (rule: { path: string | null; name: string }) => rule.path ?? rule.name;
const culpritOf = (row: Row) => (row.rule === SOURCE ? SOURCE : (row.path ?? row.rule));
const culprits = computed(() => {
  const amount = ({ clean: "changed", dirty: "rejected", dropped: "dropped" } as const)[props.fate];
  const rules = props.trial.rules.filter(
    (rule) => rule[amount] > 0 && (props.fate === "clean" ? rule.path !== null : rule.level !== "warn"),
  );
  const unread = props.trial.rows.filter((row) => row.fate === props.fate && row.rule === SOURCE).length;
  return [
    ...(unread > 0
      ? [{ key: SOURCE, label: t("trial.unread"), count: unread, diagnosis: props.trial.read_diagnosis }]
      : []),
    ...rules.map((rule) => ({
      key: keyOf(rule),
      label: props.nameOf(rule.path, rule.name),
      count: rule[amount],
      diagnosis: rule.diagnosis,
    })),
  ];
});
const culprit = computed(() => culprits.value.find(({ key }) => key === filter.value));

const diagnosis = computed(() => {
  const told = culprit.value ?? culprits.value.toSorted((a, b) => b.count - a.count).find((each) => each.diagnosis);
  return told?.diagnosis && `${told.label} — ${reword(told.diagnosis)}`;
});

const rows = computed(() => {
  const key = culprit.value?.key;
  const isIts = (row: Row) =>
    props.fate === "clean" ? row.changes.some((change) => change.path === key) : culpritOf(row) === key;
  return props.trial.rows.filter((row) => row.fate === props.fate && (key === undefined || isIts(row)));
});
watch([() => props.fate, filter], () => (page.value = 1));
watch(rows, () => (page.value = Math.min(page.value, Math.ceil(rows.value.length / PAGE) || 1)));

const fields = computed(() =>
  (props.fate === "clean" ? props.trial.output_fields : props.trial.input_fields).map(({ name }) => name),
);

const inSight = computed(() => {
  const { input_fields, output_fields } = props.trial;
  const origins = output_fields.map(({ from }) => input_fields.findIndex(({ name }) => name === from));
  return rows.value.slice((page.value - 1) * PAGE, page.value * PAGE).map((row) => {
    const { after, before } = row;
    if (!after) return { ...row, cells: before.map((cell) => cell ?? ""), before: undefined, fault: row.field };
    const cells = after.map((cell) => cell ?? "");
    return {
      ...row,
      cells,
      before: origins.map((at, i) => (at < 0 ? cells[i] : (before[at] ?? ""))),
      fault: undefined,
    };
  });
});

const leading = computed(() => [
  { key: "number", label: t("trial.row") },
  ...(props.fate === "clean" ? [] : [{ key: "why", label: t("trial.why") }]),
]);
</script>

<template>
  <Teleport defer to="#trial-tools">
    <el-select
      v-if="culprits.length > 0"
      :model-value="culprit?.key"
      size="small"
      clearable
      class="filter"
      :placeholder="t('trial.filter')"
      :aria-label="t('trial.filter')"
      @update:model-value="filter = $event"
    >
      <el-option v-for="each in culprits" :key="each.key" :value="each.key" :label="each.label">
        {{ each.label }} <small class="muted">{{ formatNumber(each.count) }}</small>
      </el-option>
    </el-select>
    <span class="read muted">{{
      t(trial.is_partial ? "trial.readFirst" : "trial.readAll", { count: formatNumber(trial.read) }, trial.read)
    }}</span>
    <el-pagination
      v-if="rows.length > PAGE"
      v-model:current-page="page"
      size="small"
      layout="prev, slot, next"
      :page-size="PAGE"
      :total="rows.length"
    >
      <span class="page">{{ page }} / {{ Math.ceil(rows.length / PAGE) }}</span>
    </el-pagination>
  </Teleport>
  <div v-if="fate === 'dirty' && diagnosis" class="diagnosis" tabindex="0"><DiagnosisText :text="diagnosis" /></div>
  <p v-if="rows.length === 0" class="none muted">{{ t(`trial.none.${fate}`) }}</p>
  <DataGrid v-else :label="t(`trial.views.${fate}`)" :fields="fields" :rows="inSight" :leading="leading">
    <template #number="{ row }"
      ><span class="muted">{{ row.number }}</span></template
    >
    <template #why="{ row }">
      <div class="why">
        <strong>{{ row.rule === SOURCE ? t("trial.unread") : nameOf(row.path, row.rule) }}</strong>
        <span v-if="row.field !== null && row.unparsed === null && fields.includes(row.field)" class="mono value"
          ><CellText :value="row.cells[fields.indexOf(row.field)]"
        /></span>
        <div v-if="row.reason">{{ reword(row.reason) }}</div>
        <div v-if="row.unparsed !== null" class="mono"><CellText :value="row.unparsed" /></div></div></template
  ></DataGrid>
</template>

<style scoped>
.filter {
  flex: 0 1 190px;
  min-width: 90px;
}
.read {
  flex: 1;
  overflow: hidden;
  font-size: 12px;
  text-align: right;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.page {
  font-size: 12px;
  white-space: nowrap;
}
.none {
  margin: 14px;
}
.diagnosis {
  flex: none;
  max-height: 62px;
  overflow: auto;
  background: var(--busy-soft);
  font-size: 12px;
  white-space: pre-line;
  padding: 4px 14px;
  border-bottom: 1px solid var(--line);
}
.why {
  width: max-content;
  max-width: 400px;
  white-space: normal;
}
.value {
  margin-left: 8px;
}
.why .mono {
  color: var(--bad);
  font-size: 12px;
}
</style>
