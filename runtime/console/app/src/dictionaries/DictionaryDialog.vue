<script setup lang="ts">
import { computed, ref, watch } from "vue";
import NameFields from "@/managing/NameFields.vue";
import { api, ok, type Schema } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";

const props = defineProps<{ dictionary?: Schema<"Dictionary"> }>();
const emit = defineEmits<{ saved: [name: string] }>();
const isOpen = defineModel<boolean>({ required: true });

const sources = useLoad(() => ok(api.GET("/api/datasources", { params: { query: { limit: 500 } } })));
const servers = computed(() => sources.data.value?.items.filter((source) => source.takes_dictionaries) ?? []);

const form = ref<{ name: string; description: string; redis?: string; revision?: number }>({
  name: "",
  description: "",
});
watch(isOpen, () => {
  const { name = "", description = "", publication, revision } = props.dictionary ?? {};
  if (isOpen.value) form.value = { name, description, redis: publication?.datasource, revision };
});

async function save(): Promise<void> {
  const { name, description, revision } = form.value;
  const body = { description, redis: form.value.redis || null };
  await (revision
    ? api.PATCH("/api/dictionaries/{name}", { params: { path: { name } }, body: { ...body, revision } })
    : api.POST("/api/dictionaries", { body: { ...body, name } }));
  emit("saved", name);
}
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="dictionary?.name ?? t('dictionaries.new')"
    :action="t(dictionary ? 'shared.save' : 'shared.create')"
    :submit="save"
  >
    <NameFields v-model:name="form.name" v-model:description="form.description" :is-new="!dictionary" />
    <el-form-item :label="t('dictionaries.redis')">
      <el-select
        v-model="form.redis"
        :placeholder="t('dictionaries.no_redis')"
        :disabled="!servers.length && !form.redis"
        clearable
      >
        <el-option v-for="{ name } in servers" :key="name" :value="name" :label="name" />
      </el-select>
      <p class="hint">{{ t(servers.length ? "dictionaries.redis_hint" : "dictionaries.no_servers") }}</p>
    </el-form-item>
    <ErrorNote :error="sources.error.value" />
  </FormDialog>
</template>
