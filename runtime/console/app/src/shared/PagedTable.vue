<script setup lang="ts" generic="Item extends object">
import EmptyState from "./EmptyState.vue";
import { formatNumber } from "./format";
import { t } from "./i18n";
import type { PagedLoad } from "./load";
import LoadState from "./LoadState.vue";

export interface Column {
  /** Names the slot that draws the cell. Without one, the cell is the item's value at this key. */
  key: string;
  label: string;
  /** Aligned to the right, with its thousands grouped. */
  numeric?: boolean;
  /** Aligned to the right, with a heading that only screen readers get. */
  actions?: boolean;
  width?: string;
}

const props = defineProps<{ list: PagedLoad<Item>; columns: Column[]; label: string }>();
defineSlots<{ empty?(): unknown } & Record<string, (props: { item: Item }) => unknown>>();
const page = props.list.page;

function plainCell(item: Item, column: Column): unknown {
  const value = item[column.key as keyof Item];
  return column.numeric ? formatNumber(value as number) : (value ?? "–");
}

const keyOf = (item: Item, index: number) => ("id" in item ? String(item.id) : index);
</script>

<template>
  <LoadState v-slot="{ data }" :load="list">
    <div class="card flush" :aria-busy="list.loading.value">
      <slot v-if="data.total === 0" name="empty"><EmptyState :title="t('shared.nothing')" /></slot>
      <div v-else class="scroll" role="group" tabindex="0" :aria-label="label">
        <table class="table" :aria-label="label">
          <thead>
            <tr>
              <th
                v-for="column in columns"
                :key="column.key"
                scope="col"
                :class="{ numeric: column.numeric }"
                :style="{ width: column.width }"
              >
                <span :class="{ unseen: column.actions }">{{ column.label }}</span>
              </th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="(item, index) in data.items" :key="keyOf(item, index)">
              <td v-for="column in columns" :key="column.key" :class="{ numeric: column.numeric || column.actions }">
                <slot v-if="$slots[column.key]" :name="column.key" :item="item" />
                <template v-else>{{ plainCell(item, column) }}</template>
              </td>
            </tr>
          </tbody>
        </table>
      </div>
      <div v-if="data.total > list.size || page > 1" class="pager">
        <span class="muted">{{ t("shared.total", { count: formatNumber(data.total) }) }}</span>
        <el-pagination
          v-model:current-page="page"
          layout="prev, pager, next"
          :page-size="list.size"
          :total="data.total"
        />
      </div>
    </div>
  </LoadState>
</template>

<style scoped>
.pager {
  display: flex;
  align-items: center;
  justify-content: space-between;
  padding: 8px 16px;
  border-top: 1px solid var(--line);
}
</style>
