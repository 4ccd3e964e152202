<script setup lang="ts">
import { ref } from "vue";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";

const chosen = defineModel<number>();
const search = ref("");
const jobs = useLoad(() =>
  ok(api.GET("/api/jobs", { params: { query: { search: search.value || undefined, limit: 100 } } })),
);
</script>

<template>
  <el-form-item :label="t('launches.job')">
    <el-select
      v-model="chosen"
      filterable
      :filter-method="(text: string) => (search = text)"
      :placeholder="t('launches.chooseJob')"
      :no-data-text="t('launches.noJobs')"
    >
      <el-option
        v-for="job in jobs.data.value?.items"
        :key="job.id"
        :value="job.id"
        :label="job.published_version === null ? t('launches.unpublished', { job: job.name }) : job.name"
        :disabled="job.published_version === null"
      />
    </el-select>
  </el-form-item>
  <ErrorNote :error="jobs.error.value" />
</template>
