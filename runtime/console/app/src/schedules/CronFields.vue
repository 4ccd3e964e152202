<script setup lang="ts">
import { reactive, watchEffect } from "vue";
import { locale, t } from "@/shared/i18n";
import { cronOf, INTERVALS, KINDS, presetOf } from "./presets";
import { weekdayName } from "./words";

const cron = defineModel<string>({ required: true });
const preset = reactive(presetOf(cron.value));

watchEffect(() => {
  cron.value = preset.custom = cronOf(preset);
});
</script>

<template>
  <div class="pair">
    <el-form-item :label="t('schedules.repeat')">
      <el-select v-model="preset.kind">
        <el-option v-for="kind in KINDS" :key="kind" :value="kind" :label="t(`schedules.kinds.${kind}`)" />
      </el-select>
    </el-form-item>
    <el-form-item v-if="preset.kind === 'minutes'" :label="t('schedules.interval')">
      <el-select v-model="preset.interval">
        <el-option v-for="count in INTERVALS" :key="count" :value="count" :label="String(count)" />
      </el-select>
    </el-form-item>
    <el-form-item v-else-if="preset.kind === 'hourly'" :label="t('schedules.minute')">
      <el-input v-model.number="preset.minute" type="number" min="0" max="59" required />
    </el-form-item>
    <el-form-item v-else-if="preset.kind === 'custom'" :label="t('schedules.cron')">
      <el-input v-model="preset.custom" class="mono" required spellcheck="false" />
    </el-form-item>
    <el-form-item v-else :label="t('schedules.time')">
      <el-input v-model="preset.time" type="time" required />
    </el-form-item>
  </div>
  <p v-if="preset.kind === 'custom'" class="hint below">{{ t("schedules.cronHint") }}</p>
  <el-form-item v-if="preset.kind === 'weekly'" :label="t('schedules.weekdays')">
    <el-checkbox-group v-model="preset.weekdays" class="days" :min="1">
      <el-checkbox v-for="day in [1, 2, 3, 4, 5, 6, 0]" :key="day" :value="day">{{
        weekdayName(day, locale)
      }}</el-checkbox>
    </el-checkbox-group>
  </el-form-item>
  <el-form-item v-if="preset.kind === 'monthly'" :label="t('schedules.day')">
    <el-input v-model.number="preset.day" type="number" min="1" max="31" required />
    <p v-if="preset.day > 28" class="hint">{{ t("schedules.dayHint") }}</p>
  </el-form-item>
</template>

<style scoped>
.pair {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 12px;
}
.below {
  margin: -12px 0 16px;
}
.days .el-checkbox {
  margin-right: 16px;
}
</style>
