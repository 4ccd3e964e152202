<script setup lang="ts">
import { api, ok } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";

const job = defineModel<string>();

const jobs = useLoad(async () => {
  const names: string[] = [];
  for (;;) {
    const page = await ok(api.GET("/api/history/jobs", { params: { query: { limit: 500, offset: names.length } } }));
    names.push(...page.items.map((each) => each.name));
    if (names.length >= page.total || page.items.length === 0) return names;
  }
});
</script>

<template>
  <el-form-item :label="t('runs.job')">
    <el-select v-model="job" class="job-choice" filterable clearable :placeholder="t('runs.allJobs')">
      <el-option v-for="name in jobs.data.value" :key="name" :value="name" :label="name" />
    </el-select>
  </el-form-item>
</template>

<style scoped>
.job-choice {
  width: 200px;
}
</style>
