<script setup lang="ts">
import { Close, Plus } from "@element-plus/icons-vue";
import { ref, watch } from "vue";
import { t } from "@/shared/i18n";
import type { Params } from "./launch";

/** A field for each parameter that the job names, and rows for others. One that is left empty is not given. */
const props = defineProps<{ names: string[] }>();
const params = defineModel<Params>({ required: true });

const rows = ref<{ name: string; value: string; isNamed: boolean }[]>([]);

watch(
  () => props.names.join("\n"),
  () => {
    const names = new Set([...props.names, ...Object.keys(params.value)]);
    rows.value = [...names].map((name) => ({
      name,
      value: params.value[name] ?? "",
      isNamed: props.names.includes(name),
    }));
  },
  { immediate: true },
);
watch(
  rows,
  () =>
    (params.value = Object.fromEntries(
      rows.value.filter((row) => row.value).map((row) => [row.name.trim(), row.value]),
    )),
  { deep: true },
);
</script>

<template>
  <div class="fields">
    <template v-for="(row, index) in rows" :key="index">
      <code v-if="row.isNamed">{{ row.name }}</code>
      <el-input v-else v-model="row.name" required :aria-label="t('shared.name')" :placeholder="t('shared.name')" />
      <el-input
        v-model="row.value"
        :aria-label="row.isNamed ? row.name : t('launches.params.value')"
        :placeholder="t(row.isNamed ? 'launches.params.usual' : 'launches.params.value')"
      />
      <span v-if="row.isNamed" />
      <el-button v-else link :icon="Close" :aria-label="t('shared.delete')" @click="rows.splice(index, 1)" />
    </template>
  </div>
  <el-button link type="primary" :icon="Plus" @click="rows.push({ name: '', value: '', isNamed: false })">
    {{ t("launches.params.add") }}
  </el-button>
</template>

<style scoped>
.fields {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) 24px;
  align-items: center;
  gap: 8px;
  width: 100%;
  margin-bottom: 4px;
  overflow-wrap: anywhere;
}
</style>
