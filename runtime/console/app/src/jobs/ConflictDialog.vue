<script setup lang="ts">
import { t } from "@/shared/i18n";
import { useCurrentJob } from "./current";
import VersionChanges from "./VersionChanges.vue";

defineProps<{ base: number; isSaving: boolean }>();
const emit = defineEmits<{ keepMine: []; takeTheirs: [] }>();
const open = defineModel<boolean>({ required: true });
const { job } = useCurrentJob();
</script>

<template>
  <el-dialog
    v-model="open"
    :title="t('jobs.conflict.title')"
    width="620px"
    align-center
    append-to-body
    destroy-on-close
  >
    <p>{{ t("jobs.conflict.what", { user: job.updated_by, version: job.latest_version }) }}</p>
    <VersionChanges :job="job.id" :from="base" :to="job.latest_version" />
    <p class="muted">{{ t("jobs.conflict.choice") }}</p>
    <template #footer>
      <el-button @click="open = false">{{ t("shared.cancel") }}</el-button>
      <el-button @click="((open = false), emit('takeTheirs'))">{{ t("jobs.conflict.theirs") }}</el-button>
      <el-button type="primary" :loading="isSaving" @click="emit('keepMine')">{{ t("jobs.conflict.mine") }}</el-button>
    </template>
  </el-dialog>
</template>
