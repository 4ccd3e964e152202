<script setup lang="ts">
import { computed } from "vue";
import { recordedName } from "@/canvas/words/recorded";
import CellText from "@/shared/CellText.vue";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import TimeText from "@/shared/TimeText.vue";
import { contentOf, faultOf, timeOf, type Row } from "./record";

const props = defineProps<{ rows: Row[] }>();
defineEmits<{ open: [row: Row] }>();

/** Rows of one job and step that follow each other share their columns. */
const groups = computed(() => {
  const found: { title: string; fields: Set<string>; rows: Row[] }[] = [];
  for (const row of props.rows) {
    const title = row.step === row.job ? row.job : `${row.job} · ${row.step}`;
    if (found.at(-1)?.title !== title) found.push({ title, fields: new Set(), rows: [] });
    const group = found[found.length - 1];
    group.rows.push(row);
    for (const cell of row.cells) group.fields.add(cell.name);
  }
  return found;
});

const valueOf = (row: Row, field: string) => row.cells.find((cell) => cell.name === field)?.value;
</script>

<template>
  <div v-for="group in groups" :key="group.rows[0].id" class="scroll group" role="group" :aria-label="group.title">
    <table class="table" :aria-label="group.title">
      <thead>
        <tr>
          <th scope="col" class="why">{{ t("dirty.why", { job: group.title }) }}</th>
          <th scope="col" class="numeric">{{ t("dirty.position") }}</th>
          <th v-for="field in group.fields" :key="field" scope="col"><CellText :value="field" /></th>
          <th v-if="!group.fields.size" scope="col">{{ t("dirty.content") }}</th>
        </tr>
      </thead>
      <tbody>
        <template v-for="(row, at) in group.rows" :key="row.id">
          <tr v-if="row.run !== group.rows[at - 1]?.run" class="run">
            <td :colspan="2 + Math.max(group.fields.size, 1)">
              <RouterLink class="mono" :to="`/runs/${encodeURIComponent(row.run)}`">{{ row.run }}</RouterLink>
              <TimeText :value="timeOf(row)" />
            </td>
          </tr>
          <tr class="record" @click="$emit('open', row)">
            <td class="why">
              <button type="button" :title="reword(row.reason)">
                <span class="rule">{{ recordedName(row.rule) }}</span>
                <strong v-if="row.field">{{ row.field }}</strong>
                {{ reword(row.reason) }}
              </button>
            </td>
            <td class="numeric muted">{{ row.position }}</td>
            <td v-if="row.text !== undefined" class="datum fault mono" :colspan="Math.max(group.fields.size, 1)">
              <span class="rule">{{ t(row.is_bytes ? "dirty.bytes" : "dirty.unparsed") }}</span>
              <CellText :value="contentOf(row).slice(0, 120)" />
            </td>
            <template v-else>
              <td v-for="field in group.fields" :key="field" class="datum" :class="{ fault: faultOf(row) === field }">
                <span v-if="faultOf(row) === field" class="unseen">{{ t("shared.cell.fault") }}</span>
                <CellText :value="valueOf(row, field)" />
              </td>
            </template>
          </tr>
        </template>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.group {
  border-top: 1px solid var(--line);
}
.table th,
.table td {
  padding: 5px 10px;
  font-size: 13px;
  white-space: nowrap;
}
.record {
  cursor: pointer;
}
.table .run td {
  padding-left: 16px;
  font-size: 12px;
}
.run a {
  margin-right: 12px;
  font-size: 12px;
}
.table .why {
  width: 360px;
  padding-left: 16px;
}
button {
  display: block;
  width: 340px;
  min-height: 24px;
  padding: 0;
  overflow: hidden;
  border: 0;
  font-size: inherit;
  text-align: left;
  text-overflow: ellipsis;
  white-space: nowrap;
  color: inherit;
  background: none;
  cursor: pointer;
}
.rule {
  margin-right: 6px;
  padding: 1px 6px;
  border-radius: 4px;
  font: 12px var(--font);
  background: var(--sunken);
}
.datum {
  position: relative;
  max-width: 260px;
  overflow: hidden;
  border-left: 1px solid var(--line);
  text-overflow: ellipsis;
  font-variant-numeric: tabular-nums;
}
.fault {
  background: var(--bad-soft);
  box-shadow: inset 2px 0 var(--bad);
}
</style>
