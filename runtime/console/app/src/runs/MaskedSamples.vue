<script setup lang="ts">
import { computed } from "vue";
import type { Schema } from "@/shared/api";
import DataGrid from "@/shared/DataGrid.vue";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";

const props = defineProps<{ samples: Schema<"MaskedSample">[] }>();

/** The field at fault comes first, since a wide row would hide it. */
const fields = computed(() => {
  const names = props.samples.flatMap((sample) => sample.row?.map((cell) => cell.name) ?? [t("runs.record")]);
  const atFault = props.samples.flatMap(({ field }) => (field && names.includes(field) ? [field] : []));
  return [...new Set([...atFault, ...names])];
});

const rows = computed(() =>
  props.samples.map(({ row, text, field, reason }) => {
    const cells = row ?? [{ name: t("runs.record"), value: text }];
    const values = new Map(cells.map((cell) => [cell.name, cell.value ?? null]));
    return { reason, fault: field, cells: fields.value.map((name) => values.get(name)) };
  }),
);
</script>

<template>
  <div v-if="samples.length">
    <DataGrid
      class="samples"
      :label="t('runs.samples')"
      :fields="fields"
      :rows="rows"
      :leading="[{ key: 'reason', label: t('runs.samples') }]"
    >
      <template #reason="{ row }">{{ reword(row.reason) }}</template>
    </DataGrid>
    <p class="hint">{{ t("runs.samplesHint") }}</p>
  </div>
</template>

<style scoped>
.samples {
  border: 1px solid var(--line);
  border-radius: 6px;
}
</style>
