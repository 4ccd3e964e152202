<script setup lang="ts">
import { Close, Plus } from "@element-plus/icons-vue";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";

const UNITS = ["hours", "days", "months"] as const;
const dates = defineModel<Schema<"DateParam">[]>({ required: true });

function add(): void {
  dates.value.push({ name: `date${dates.value.length + 1}`, offset: 0, unit: "days", format: "yyyy-MM-dd" });
}
</script>

<template>
  <div v-if="dates.length" class="dates">
    <small v-for="key in ['name', 'offset', 'unit', 'format']" :key="key" class="muted" aria-hidden="true">
      {{ t(`schedules.dates.${key}`) }}
    </small>
    <span />
    <template v-for="(date, index) in dates" :key="index">
      <el-input v-model="date.name" required :aria-label="t('schedules.dates.name')" />
      <el-input v-model.number="date.offset" type="number" required :aria-label="t('schedules.dates.offset')" />
      <el-select v-model="date.unit" :aria-label="t('schedules.dates.unit')">
        <el-option v-for="unit in UNITS" :key="unit" :value="unit" :label="t(`schedules.dates.${unit}`)" />
      </el-select>
      <el-input v-model="date.format" required spellcheck="false" :aria-label="t('schedules.dates.format')" />
      <el-button
        link
        :icon="Close"
        :aria-label="`${t('shared.delete')} ${date.name}`"
        @click="dates.splice(index, 1)"
      />
    </template>
  </div>
  <el-button link type="primary" :icon="Plus" @click="add">{{ t("schedules.dates.add") }}</el-button>
</template>

<style scoped>
.dates {
  display: grid;
  grid-template-columns: 1fr 72px 96px 1.2fr 24px;
  align-items: center;
  gap: 4px 8px;
  width: 100%;
  margin-bottom: 4px;
  line-height: 1.5;
}
</style>
