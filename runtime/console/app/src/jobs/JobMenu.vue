<script setup lang="ts">
import { MoreFilled } from "@element-plus/icons-vue";
import { computed, reactive, ref } from "vue";
import { useRouter } from "vue-router";
import type { Job } from "@/canvas/types";
import { api, download, ok } from "@/shared/api";
import { confirm, notify, useAction } from "@/shared/feedback";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";

const props = defineProps<{ job: Job; isSmall?: boolean }>();
const emit = defineEmits<{ changed: []; deleted: [] }>();
const router = useRouter();
const params = computed(() => ({ path: { id: props.job.id } }));
const form = reactive({ name: "", description: "" });
const isCopying = ref(false);
const isDescribing = ref(false);

const ask = (what: string) =>
  confirm({
    title: t(`jobs.menu.${what}`),
    message: t(`jobs.sure.${what}`, { name: props.job.name }),
    action: t(`jobs.menu.${what}`),
    danger: true,
  });

async function change(body: { name?: string; description?: string; archived?: boolean }): Promise<void> {
  await ok(api.PATCH("/api/jobs/{id}", { params: params.value, body }));
  emit("changed");
}

async function copy(): Promise<void> {
  const { id } = await ok(api.POST("/api/jobs/{id}/copy", { params: params.value, body: { name: form.name } }));
  void router.push(`/jobs/${id}`);
}

const COMMANDS = {
  describe() {
    Object.assign(form, { name: props.job.name, description: props.job.description });
    isDescribing.value = true;
  },
  copy() {
    form.name = `${props.job.name}_copy`;
    isCopying.value = true;
  },
  exportLua: () => download(`/api/jobs/${props.job.id}/export?format=lua`),
  exportJson: () => download(`/api/jobs/${props.job.id}/export?format=json`),
  archive: async () => (await ask("archive")) && change({ archived: true }),
  async restore() {
    await change({ archived: false });
    notify(t("jobs.restored"));
  },
  async delete() {
    if (!(await ask("delete"))) return;
    await ok(api.DELETE("/api/jobs/{id}", { params: params.value }));
    emit("deleted");
  },
};
type Command = keyof typeof COMMANDS;

const offered = computed((): Command[] => {
  const exports: Command[] = props.job.is_script ? ["exportLua"] : ["exportLua", "exportJson"];
  const removal: Command[] = props.job.published_version === null ? ["delete"] : [];
  const mayShelve = can("admin") || !props.job.needs_approval || props.job.published_version === null;
  const shelving: Command[] = mayShelve ? [props.job.state === "archived" ? "restore" : "archive"] : [];
  return ["describe", "copy", ...exports, ...shelving, ...removal];
});
const { run } = useAction((command: Command) => COMMANDS[command]());
</script>

<template>
  <el-dropdown trigger="click" placement="bottom-end" :persistent="false" @command="run">
    <el-button
      :icon="MoreFilled"
      :text="isSmall"
      :size="isSmall ? 'small' : undefined"
      :aria-label="t('jobs.menu.label', { name: job.name })"
    />
    <template #dropdown>
      <el-dropdown-menu>
        <el-dropdown-item
          v-for="command in offered"
          :key="command"
          :command="command"
          :divided="command === 'archive' || command === 'restore'"
          >{{ t(`jobs.menu.${command}`) }}</el-dropdown-item
        >
      </el-dropdown-menu>
    </template>
  </el-dropdown>
  <FormDialog
    v-model="isCopying"
    :title="t('jobs.copyOf', { name: job.name })"
    :action="t('shared.copy')"
    :submit="copy"
  >
    <el-form-item :label="t('shared.name')"><el-input v-model="form.name" required /></el-form-item>
  </FormDialog>
  <FormDialog
    v-model="isDescribing"
    :title="t('jobs.menu.describe')"
    :action="t('shared.save')"
    :submit="() => change(form.name === job.name ? { description: form.description } : form)"
  >
    <el-form-item :label="t('shared.name')">
      <el-input v-model="form.name" required :disabled="job.published_version !== null" />
      <p class="hint">{{ t("jobs.nameHint") }}</p>
    </el-form-item>
    <el-form-item :label="t('jobs.description')"><el-input v-model="form.description" type="textarea" /></el-form-item>
  </FormDialog>
</template>
