<script setup lang="ts">
import { recordedName } from "@/canvas/words/recorded";
import { api, ok } from "@/shared/api";
import CellText from "@/shared/CellText.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import { reword } from "@/shared/reword";
import TimeText from "@/shared/TimeText.vue";
import { contentOf, faultOf, timeOf, type Row } from "./record";

const props = defineProps<{ row: Row }>();

const LONG = 2000;

const load = useLoad(async () =>
  props.row.is_cut ? ok(api.GET("/api/dirty/rows/{id}", { params: { path: { id: props.row.id } } })) : props.row,
);
</script>

<template>
  <LoadState v-slot="{ data }" :load="load">
    <div class="stack">
      <p class="reason">
        <strong v-if="data.field">{{ data.field }}</strong> {{ reword(data.reason) }}
      </p>
      <p v-if="reword(data.reason) !== data.reason" class="hint" lang="en">{{ data.reason }}</p>
      <dl>
        <dt>{{ t("dirty.facets.rule") }}</dt>
        <dd>{{ recordedName(data.rule) }}</dd>
        <dt>{{ t("dirty.facets.job") }}</dt>
        <dd>{{ data.job }}</dd>
        <template v-if="data.step !== data.job">
          <dt>{{ t("dirty.facets.step") }}</dt>
          <dd>{{ data.step }}</dd>
        </template>
        <dt>{{ t("dirty.facets.run") }}</dt>
        <dd>
          <RouterLink class="mono" :to="`/runs/${encodeURIComponent(data.run)}`">{{ data.run }}</RouterLink>
        </dd>
        <dt>{{ t("dirty.time") }}</dt>
        <dd><TimeText :value="timeOf(data)" /></dd>
        <dt>{{ t("dirty.source") }}</dt>
        <dd>{{ data.source ?? "–" }}</dd>
        <dt>{{ t("dirty.position") }}</dt>
        <dd>{{ data.position ?? "–" }}</dd>
      </dl>
      <h3>{{ t(data.text === undefined ? "dirty.arrived" : data.is_bytes ? "dirty.as_bytes" : "dirty.as_text") }}</h3>
      <pre v-if="data.text !== undefined">{{ contentOf(data) }}</pre>
      <table v-else class="table" :aria-label="t('dirty.arrived')">
        <tbody>
          <tr v-for="(cell, at) in data.cells" :key="at" :class="{ fault: cell.name === faultOf(data) }">
            <th scope="row"><CellText :value="cell.name" /></th>
            <td>
              <span v-if="cell.name === faultOf(data)" class="unseen">{{ t("shared.cell.fault") }}</span>
              <pre v-if="cell.is_nested || (cell.value?.length ?? 0) > LONG">{{ cell.value }}</pre>
              <CellText v-else :value="cell.value" />
            </td>
          </tr>
        </tbody>
      </table>
    </div>
  </LoadState>
</template>

<style scoped>
.reason {
  margin: 0;
  padding: 9px 12px;
  border-radius: var(--radius);
  background: var(--bad-soft);
  overflow-wrap: anywhere;
}
dl {
  display: grid;
  grid-template-columns: max-content 1fr;
  gap: 4px 20px;
  margin: 0;
}
dt {
  color: var(--muted);
}
dd {
  margin: 0;
  overflow-wrap: anywhere;
}
pre,
.table :deep(.cell-text) {
  margin: 0;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.table {
  table-layout: fixed;
}
.table th,
.table td {
  padding: 6px 10px;
  vertical-align: top;
}
.table th {
  width: 32%;
  font-weight: 500;
}
.fault {
  background: var(--bad-soft);
}
</style>
