<script setup lang="ts">
import { ref, watch } from "vue";

defineProps<{ label: string; min?: string; max?: string }>();
const day = defineModel<string>();

// While its year is being typed, a date is in the year 2 and then 20.
const typed = ref(day.value ?? "");
watch(day, (value) => (typed.value = value ?? ""));
watch(typed, (value) => {
  if (value === "" || (value.length === 10 && value >= "1970")) day.value = value || undefined;
});
</script>

<template>
  <el-form-item :label="label">
    <el-input v-model="typed" class="day" type="date" :min="min" :max="max ?? '9000-01-01'" />
  </el-form-item>
</template>

<style scoped>
.day {
  width: 150px;
}
</style>
