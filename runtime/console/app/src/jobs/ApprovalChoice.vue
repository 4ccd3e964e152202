<script setup lang="ts">
import type { Job } from "@/canvas/types";
import { api, ok } from "@/shared/api";
import { notify, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import { useCurrentJob } from "./current";

const CHOICES = ["default", "required", "waived"] as const;
const { job, reload } = useCurrentJob();

const choosing = useAction(async (approval: Job["approval"]) => {
  await ok(api.PATCH("/api/jobs/{id}", { params: { path: { id: job.value.id } }, body: { approval } }));
  await reload();
  notify(t("shared.saved"));
});
</script>

<template>
  <div class="part">
    <h3>{{ t("jobs.approval.label") }}</h3>
    <el-select
      v-if="can('admin')"
      :model-value="job.approval"
      :aria-label="t('jobs.approval.label')"
      @update:model-value="choosing.run"
    >
      <el-option v-for="choice in CHOICES" :key="choice" :value="choice" :label="t(`jobs.approval.${choice}`)" />
    </el-select>
    <p class="hint">{{ t(job.needs_approval ? "jobs.approval.needed" : "jobs.approval.notNeeded") }}</p>
  </div>
</template>
