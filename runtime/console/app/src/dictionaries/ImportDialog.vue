<script setup lang="ts">
import { ref, shallowRef, watch } from "vue";
import FileChoice from "@/managing/FileChoice.vue";
import { ApiError, upload, type Schema } from "@/shared/api";
import { notify } from "@/shared/feedback";
import { formatNumber } from "@/shared/format";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";

const props = defineProps<{ dictionary: Schema<"Dictionary"> }>();
const emit = defineEmits<{ settled: [] }>();
const isOpen = defineModel<boolean>({ required: true });

const file = shallowRef<File>();
const mode = ref("merge");
const hasHeader = ref(true);
const revision = ref(0);
/** Known once the server has found more than two. */
const columns = ref<string[]>([]);
const chosen = ref({ code_column: "", value_column: "" });

watch(isOpen, () => {
  if (!isOpen.value) return;
  [file.value, mode.value, revision.value] = [undefined, "merge", props.dictionary.revision];
});
watch([file, hasHeader], () => (columns.value = []));

async function send(): Promise<void> {
  if (!file.value) return;
  const basics = { revision: String(revision.value), mode: mode.value, header: String(hasHeader.value) };
  const query = new URLSearchParams({ ...basics, ...(columns.value.length ? chosen.value : {}) });
  const address = `/api/dictionaries/${encodeURIComponent(props.dictionary.name)}/import?${query}`;
  try {
    const { entries } = await upload<Schema<"Dictionary">>(address, file.value);
    notify(t("dictionaries.import.done", { count: formatNumber(entries) }));
  } catch (error) {
    if (error instanceof ApiError && error.code === "which_columns") {
      columns.value = error.details.columns as string[];
      chosen.value = { code_column: columns.value[0] ?? "", value_column: columns.value[1] ?? "" };
    }
    throw error;
  } finally {
    emit("settled");
  }
}
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="t('dictionaries.import.title')"
    :action="t('dictionaries.import.action')"
    :submit="send"
  >
    <FileChoice
      v-model="file"
      :label="t('dictionaries.import.file')"
      accept=".csv,.tsv,.txt,.xlsx"
      :hint="t('dictionaries.import.hint')"
    />
    <el-checkbox v-model="hasHeader" class="header">{{ t("dictionaries.import.header") }}</el-checkbox>
    <template v-if="columns.length">
      <el-form-item
        v-for="key in ['code_column', 'value_column'] as const"
        :key="key"
        :label="t(`dictionaries.import.${key}`)"
      >
        <el-select v-model="chosen[key]">
          <el-option v-for="column in columns" :key="column" :value="column" :label="column" />
        </el-select>
      </el-form-item>
    </template>
    <el-form-item :label="t('dictionaries.import.mode')">
      <el-radio-group v-model="mode">
        <el-radio value="merge" class="wide">{{ t("dictionaries.import.merge") }}</el-radio>
        <el-radio value="replace" class="wide">{{ t("dictionaries.import.replace") }}</el-radio>
      </el-radio-group>
    </el-form-item>
  </FormDialog>
</template>

<style scoped>
.header {
  margin-bottom: 14px;
}
</style>
