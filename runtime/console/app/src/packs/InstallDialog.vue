<script setup lang="ts">
import { ref, shallowRef, watch } from "vue";
import FileChoice from "@/managing/FileChoice.vue";
import { ApiError, upload, type Schema } from "@/shared/api";
import { notify } from "@/shared/feedback";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";

const emit = defineEmits<{ installed: [name: string] }>();
const isOpen = defineModel<boolean>({ required: true });

const file = shallowRef<File>();
const failures = ref<string[]>([]);
watch(isOpen, () => (file.value = undefined));
watch(file, () => (failures.value = []));

async function install(): Promise<void> {
  if (!file.value) return;
  try {
    const pack = await upload<Schema<"Pack">>(`/api/packs?file=${encodeURIComponent(file.value.name)}`, file.value);
    notify(t("packs.install.done", pack));
    emit("installed", pack.name);
  } catch (error) {
    if (error instanceof ApiError && error.code === "pack_failed") failures.value = error.details.failures as string[];
    throw error;
  }
}
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="t('packs.install.title')"
    :action="t('packs.install.action')"
    :submit="install"
    width="600px"
  >
    <FileChoice v-model="file" :label="t('packs.install.file')" accept=".rock" :hint="t('packs.install.hint')" />
    <p class="trust">{{ t("packs.install.trust") }}</p>
    <pre v-if="failures.length" class="scroll" tabindex="0">{{ failures.join("\n\n") }}</pre>
  </FormDialog>
</template>

<style scoped>
.trust,
pre {
  margin: 0 0 12px;
  padding: 9px 12px;
  border-radius: var(--radius);
}
.trust {
  color: var(--warn);
  background: var(--warn-soft);
}
pre {
  max-height: 240px;
  background: var(--sunken);
  white-space: pre-wrap;
}
</style>
