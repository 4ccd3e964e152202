<script setup lang="ts">
import { computed, useId } from "vue";
import { recordedName } from "@/canvas/words/recorded";
import type { Schema } from "@/shared/api";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import type { Facet } from "./filter";

const props = defineProps<{ facet: Facet; choices?: Schema<"DirtyFacet">; value?: string }>();
const emit = defineEmits<{ choose: [value?: string] }>();

const id = useId();
const items = computed(() => props.choices?.items ?? []);
const WORDINGS: Partial<Record<Facet, (label: string) => string>> = { rule: recordedName, reason: reword };
const labelOf = ({ label }: { label: string }) => (WORDINGS[props.facet]?.(label) ?? label) || t("dirty.none");
const unlisted = computed(() => (props.choices?.total ?? 0) - items.value.length);
</script>

<template>
  <div class="facet">
    <label :for="id">{{ t(`dirty.facets.${facet}`) }}</label>
    <el-select
      :id="id"
      :model-value="value"
      :placeholder="t('dirty.all')"
      :empty-values="[undefined]"
      :allow-create="unlisted > 0"
      filterable
      clearable
      @update:model-value="emit('choose', $event)"
    >
      <el-option v-for="item in items" :key="item.value" :value="item.value" :label="labelOf(item)">
        <span class="choice">
          <span class="words">{{ labelOf(item) }}</span>
          <span class="muted numeric">{{ formatNumber(item.count) }}</span>
        </span>
      </el-option>
      <template v-if="unlisted > 0" #footer>
        <span class="hint">{{ t("dirty.unlisted", { count: formatNumber(unlisted) }) }}</span>
      </template>
    </el-select>
  </div>
</template>

<style scoped>
.facet {
  min-width: 0;
}
label {
  display: block;
  margin-bottom: 2px;
  font-size: 12px;
  color: var(--muted);
}
.choice {
  display: flex;
  justify-content: space-between;
  gap: 24px;
}
.words {
  max-width: 520px;
  overflow: hidden;
  text-overflow: ellipsis;
}
</style>
