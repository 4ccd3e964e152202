<script setup lang="ts">
import { Download, Upload } from "@element-plus/icons-vue";
import { ref } from "vue";
import { useRouter } from "vue-router";
import { useDeletion } from "@/managing/actions";
import UsedBy from "@/managing/UsedBy.vue";
import { api, download, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { useAction } from "@/shared/feedback";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import DictionaryDialog from "./DictionaryDialog.vue";
import EntryTable from "./EntryTable.vue";
import ImportDialog from "./ImportDialog.vue";
import { pauseFor } from "./polling";
import PublicationTag from "./PublicationTag.vue";

const props = defineProps<{ name: string }>();
const named = () => ({ params: { path: { name: props.name } } });

const load = useLoad(() => ok(api.GET("/api/dictionaries/{name}", named())), { every: (data) => pauseFor([data]) });
const dictionary = load.data;

const isEditing = ref(false);
const isImporting = ref(false);
const router = useRouter();

const saving = useAction((format: string) =>
  download(`/api/dictionaries/${encodeURIComponent(props.name)}/download?format=${format}`),
);
const publishing = useAction(() => api.POST("/api/dictionaries/{name}/publish", named()).then(load.reload));
const deletion = useDeletion(
  "dictionaries",
  () => api.DELETE("/api/dictionaries/{name}", named()),
  () => router.push("/dictionaries"),
);
</script>

<template>
  <PageFrame
    :title="name"
    :lead="dictionary?.description"
    :back="{ to: '/dictionaries', label: t('dictionaries.title') }"
  >
    <template v-if="dictionary" #actions>
      <el-button :icon="Upload" @click="isImporting = true">{{ t("dictionaries.import.title") }}</el-button>
      <el-button :icon="Download" @click="saving.run('xlsx')">{{ t("dictionaries.as_xlsx") }}</el-button>
      <el-button :icon="Download" @click="saving.run('csv')">{{ t("dictionaries.as_csv") }}</el-button>
      <el-button @click="isEditing = true">{{ t("dictionaries.settings") }}</el-button>
      <el-button type="danger" plain @click="deletion.run(dictionary)">{{ t("shared.delete") }}</el-button>
    </template>
    <LoadState v-slot="{ data }" :load="load">
      <div class="card row spread">
        <span class="row">
          <strong>{{ t("dictionaries.count", { shown: formatNumber(data.entries) }, data.entries) }}</strong>
          <span class="muted" aria-hidden="true">·</span>
          <UsedBy :jobs="data.jobs" labelled />
        </span>
        <span v-if="data.publication" class="row" role="status">
          <span class="muted">Redis</span> {{ data.publication.datasource }}
          <code>{{ data.publication.hash }}</code>
          <PublicationTag :publication="data.publication" />
          <el-button link type="primary" @click="publishing.run()">{{ t("dictionaries.publish_again") }}</el-button>
        </span>
      </div>
      <ErrorNote v-if="data.publication?.state === 'failed'" :error="t('dictionaries.failure', data.publication)" />
      <EntryTable :key="name" :dictionary="data" :refresh="load.reload" />
      <DictionaryDialog v-model="isEditing" :dictionary="data" @saved="load.reload()" />
      <ImportDialog v-model="isImporting" :dictionary="data" @settled="load.reload()" />
    </LoadState>
  </PageFrame>
</template>
