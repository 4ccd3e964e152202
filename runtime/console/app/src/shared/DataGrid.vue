<script setup lang="ts" generic="Row extends GridRow">
import CellText from "./CellText.vue";
import { t } from "./i18n";

export type Cell = string | null | undefined;

export interface GridRow {
  /** In the order of the fields. */
  cells: Cell[];
  /** The cells as they were. Those that differ are marked, and show both values. */
  before?: Cell[];
  /** The field to mark as the one at fault. */
  fault?: string | null;
}

/** `leading` are columns of the caller's own before the data, each drawn by the slot that its key names. */
defineProps<{ label: string; fields: string[]; rows: Row[]; leading?: { key: string; label: string }[] }>();
defineSlots<Record<string, (props: { row: Row; index: number }) => unknown>>();

const isChanged = (row: Row, at: number) => row.before !== undefined && row.before[at] !== row.cells[at];
</script>

<template>
  <div class="scroll data-grid" role="group" tabindex="0" :aria-label="label">
    <table class="table" :aria-label="label">
      <thead>
        <tr>
          <th v-for="column in leading" :key="column.key" scope="col">{{ column.label }}</th>
          <th v-for="(field, at) in fields" :key="at" scope="col"><CellText :value="field" /></th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in rows" :key="index">
          <td v-for="column in leading" :key="column.key"><slot :name="column.key" :row="row" :index="index" /></td>
          <td
            v-for="(field, at) in fields"
            :key="at"
            class="datum"
            :class="{ changed: isChanged(row, at), fault: row.fault === field }"
          >
            <span v-if="row.fault === field" class="unseen">{{ t("shared.cell.fault") }}</span>
            <template v-if="isChanged(row, at) && row.before?.[at] !== undefined">
              <span class="unseen">{{ t("shared.cell.was") }}</span>
              <del><CellText :value="row.before[at]" /></del>
              <span class="unseen">{{ t("shared.cell.now") }}</span>
            </template>
            <CellText :value="row.cells[at]" />
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.data-grid {
  max-height: 100%;
}
.table th {
  position: sticky;
  top: 0;
  z-index: 1;
}
.table th,
.table td {
  padding: 5px 10px;
  font-size: 13px;
  white-space: nowrap;
}
.datum {
  position: relative;
  border-left: 1px solid var(--line);
  font-variant-numeric: tabular-nums;
}
.changed {
  background: var(--warn-soft);
}
.fault {
  background: var(--bad-soft);
  box-shadow: inset 2px 0 var(--bad);
}
del {
  display: block;
  font-size: 11px;
  line-height: 1.3;
  color: var(--muted);
}
</style>
