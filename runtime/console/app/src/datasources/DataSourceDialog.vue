<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { useSaving } from "@/managing/actions";
import { bodyOf, draftOf } from "@/managing/draft";
import NameFields from "@/managing/NameFields.vue";
import SettingsFields from "@/managing/SettingsFields.vue";
import TestButton from "@/managing/TestButton.vue";
import { api, ok, type Schema } from "@/shared/api";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";

/** Defines a data source, or edits `source`. It is `settled` after any try to save, which may show another's change. */
const props = defineProps<{ source?: Schema<"DataSource"> }>();
const emit = defineEmits<{ settled: [] }>();
const isOpen = defineModel<boolean>({ required: true });

const kinds = useLoad(() => ok(api.GET("/api/datasource-kinds")));
const kind = ref<Schema<"SourceKindName">>("folder");
const declared = computed(() => kinds.data.value?.items.find((each) => each.kind === kind.value));
const options = computed(() => declared.value?.settings ?? []);
const takesSql = computed(() => declared.value?.read?.some((option) => option.name === "sql") ?? false);

const about = ref({ name: "", description: "", read_only: false, allows_sql: false });
const draft = ref(draftOf([]));
const given = computed(() => bodyOf(options.value, draft.value));

watch(isOpen, () => {
  if (!isOpen.value) return;
  const { name = "", description = "", read_only = false, allows_sql = false } = props.source ?? {};
  about.value = { name, description, read_only, allows_sql };
  kind.value = props.source?.kind ?? "folder";
});
watch([isOpen, options], () => (draft.value = draftOf(options.value, props.source)));

const test = () =>
  ok(api.POST("/api/datasource-tests", { body: { name: props.source?.name, kind: kind.value, ...given.value } }));

function send(): Promise<unknown> {
  const { name, ...rest } = about.value;
  const body = { ...rest, allows_sql: rest.allows_sql && takesSql.value, ...given.value };
  return props.source
    ? api.PUT("/api/datasources/{name}", {
        params: { path: { name } },
        body: { ...body, revision: props.source.revision },
      })
    : api.POST("/api/datasources", { body: { ...body, name, kind: kind.value } });
}
const { save, failure } = useSaving(isOpen, send, () => emit("settled"));
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="source ? `${source.name} · ${t(`datasources.kinds.${source.kind}`)}` : t('datasources.new')"
    :action="t('shared.save')"
    :submit="save"
    width="680px"
  >
    <LoadState v-slot="{ data }" :load="kinds">
      <NameFields v-model:name="about.name" v-model:description="about.description" :is-new="!source">
        <el-form-item :label="t('datasources.kind')">
          <el-select v-model="kind">
            <el-option
              v-for="each in data.items"
              :key="each.kind"
              :value="each.kind"
              :label="t(`datasources.kinds.${each.kind}`)"
            />
          </el-select>
        </el-form-item>
      </NameFields>
      <SettingsFields :key="kind" v-model="draft" :options="options" :stored="source" :error="failure" />
      <div class="rights">
        <el-checkbox v-model="about.read_only">{{ t("datasources.read_only_choice") }}</el-checkbox>
        <el-checkbox v-if="takesSql" v-model="about.allows_sql">{{ t("datasources.sql_choice") }}</el-checkbox>
        <p v-if="takesSql && about.allows_sql" class="hint">{{ t("datasources.sql_warning") }}</p>
      </div>
      <TestButton
        :label="t('datasources.test')"
        :passed="t('datasources.passed')"
        :failed="t('datasources.failed')"
        :subject="[kind, given]"
        :test="test"
      />
    </LoadState>
  </FormDialog>
</template>

<style scoped>
.rights {
  margin-bottom: 12px;
}
</style>
