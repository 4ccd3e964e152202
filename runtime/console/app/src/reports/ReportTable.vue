<script setup lang="ts" generic="Item extends { job: string; step?: string }">
import { computed } from "vue";
import { pagesOf } from "@/runs/pages";
import { placeOf } from "@/runs/words";
import { t } from "@/shared/i18n";
import PagedTable, { type Column } from "@/shared/PagedTable.vue";

/** One section of a report. The job and the step follow the first column, where they tell the items apart. */
const props = defineProps<{ title: string; items: Item[]; columns: Column[]; job?: string }>();
defineSlots<{ above?(): unknown } & Record<string, (props: { item: Item }) => unknown>>();

const list = pagesOf(() => props.items);
const allColumns = computed(() => {
  if (props.job && !props.items.some((item) => item.step)) return props.columns;
  const [first, ...rest] = props.columns;
  return [first, { key: "place", label: t(props.job ? "reports.step" : "runs.job") }, ...rest];
});
const drawn = computed(() => props.columns.map((column) => column.key));
</script>

<template>
  <section v-if="items.length" class="stack section">
    <h2>{{ title }}</h2>
    <slot name="above" />
    <PagedTable :list="list" :columns="allColumns" :label="title">
      <template #place="{ item }">{{ job ? item.step : placeOf(item) }}</template>
      <template v-for="key in drawn.filter((each) => $slots[each])" :key="key" #[key]="{ item }">
        <slot :name="key" :item="item" />
      </template>
    </PagedTable>
  </section>
</template>

<style scoped>
.section {
  gap: 8px;
  margin-top: 8px;
}
</style>
