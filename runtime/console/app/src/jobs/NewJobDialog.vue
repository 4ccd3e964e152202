<script setup lang="ts">
import { reactive, ref, watch } from "vue";
import { useRouter } from "vue-router";
import { api, ok } from "@/shared/api";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";

const FIRST_SCRIPT = `local dj = require "djlua"
local rules = require "djlua.rules.core"

return dj.job {
  from = "orders.csv",
  rules = { rules.trim() },
  to = "clean.csv",
}
`;

const props = defineProps<{ isImport?: boolean }>();
const open = defineModel<boolean>({ required: true });
const router = useRouter();
const form = reactive({ name: "", description: "", isScript: false });
const picker = ref<HTMLInputElement>();
watch(open, () => Object.assign(form, { name: "", description: "", isScript: false }));

async function documentOf(file: File | undefined): Promise<string | undefined> {
  if (!file) return form.isScript ? JSON.stringify({ script: FIRST_SCRIPT }) : undefined;
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(t("jobs.import.notUtf8"));
  }
  return /\.lua$/i.test(file.name) ? JSON.stringify({ script: text }) : text;
}

function namesItself(document = "{}"): boolean {
  try {
    const { name, jobName } = JSON.parse(document);
    return Boolean(name ?? jobName);
  } catch {
    return false; // The server says what is wrong with it, and where.
  }
}

async function create(): Promise<void> {
  const file = props.isImport ? picker.value?.files?.[0] : undefined;
  const document = await documentOf(file);
  const name = form.name.trim() || (namesItself(document) ? undefined : file?.name.replace(/\.\w+$/, ""));
  const { id } = await ok(api.POST("/api/jobs", { body: { name, description: form.description, document } }));
  await router.push(`/jobs/${id}`);
}
</script>

<template>
  <FormDialog
    v-model="open"
    :title="t(isImport ? 'jobs.import.title' : 'jobs.new')"
    :action="t(isImport ? 'jobs.import.action' : 'shared.create')"
    :submit="create"
  >
    <el-form-item v-if="isImport" :label="t('jobs.import.file')" for="job-file">
      <input id="job-file" ref="picker" type="file" required :accept="can('admin') ? '.json,.lua' : '.json'" />
      <p class="hint">{{ t(can("admin") ? "jobs.import.adminHint" : "jobs.import.hint") }}</p>
    </el-form-item>
    <el-form-item :label="t('shared.name')">
      <el-input
        v-model="form.name"
        :required="!isImport"
        :placeholder="isImport ? t('jobs.import.name') : 'store_sales'"
      />
      <p class="hint">{{ t("jobs.nameHint") }}</p>
    </el-form-item>
    <el-form-item :label="t('jobs.description')"><el-input v-model="form.description" type="textarea" /></el-form-item>
    <el-checkbox v-if="!isImport && can('admin')" v-model="form.isScript" :label="t('jobs.asScript')" />
  </FormDialog>
</template>
