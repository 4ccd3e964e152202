<script setup lang="ts">
import { Collection, Plus, Search } from "@element-plus/icons-vue";
import { computed, nextTick, ref, useTemplateRef, watch } from "vue";
import RowButton from "@/managing/RowButton.vue";
import { api, ApiError, ok, type Schema } from "@/shared/api";
import CellText from "@/shared/CellText.vue";
import EmptyState from "@/shared/EmptyState.vue";
import ErrorNote from "@/shared/ErrorNote.vue";
import { confirm, notify, useAction, useLeaveGuard } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { usePages } from "@/shared/load";
import PagedTable from "@/shared/PagedTable.vue";

type Entry = Schema<"DictionaryEntry">;
const SEARCH_PAUSE_MS = 200;

/** `refresh` loads the dictionary again, and its entries follow its revision. */
const props = defineProps<{ dictionary: Schema<"Dictionary">; refresh: () => Promise<void> }>();
const path = { name: props.dictionary.name };

const typed = ref("");
const search = ref("");
watch(typed, (_, __, onCleanup) => {
  const timer = setTimeout(() => (search.value = typed.value), SEARCH_PAUSE_MS);
  onCleanup(() => clearTimeout(timer));
});

const list = usePages(
  (paging) =>
    ok(api.GET("/api/dictionaries/{name}/entries", { params: { path, query: { ...paging, search: search.value } } })),
  { size: 50, filters: () => search.value },
);
watch(() => props.dictionary.revision, list.reload);

const columns = computed(() => [
  { key: "code", label: t("dictionaries.code"), width: "30%" },
  { key: "value", label: t("dictionaries.value") },
  { key: "actions", label: t("shared.actions"), actions: true, width: "150px" },
]);

const added = ref({ code: "", value: "" });
const edit = ref<Entry & { was: string | null }>();
const isEditInView = computed(() => list.data.value?.items.some(({ code }) => code === edit.value?.code) ?? false);
useLeaveGuard(() => isEditInView.value && edit.value?.value !== edit.value?.was);

const change = useAction(
  async (one: Schema<"EntryChange">) => {
    try {
      await api.PATCH("/api/dictionaries/{name}/entries", { params: { path }, body: { changes: [one] } });
    } finally {
      await props.refresh();
    }
  },
  { inline: true },
);

const root = useTemplateRef("root");
async function focus(selector: string): Promise<void> {
  await nextTick();
  root.value?.querySelector<HTMLElement>(selector)?.focus();
}

async function add(): Promise<void> {
  if (!(await change.run({ ...added.value, was: null }))) return;
  notify(t("dictionaries.added", added.value));
  added.value = { code: "", value: "" };
  await focus(".adding input");
}

async function startEditing(entry: Entry): Promise<void> {
  change.error.value = undefined;
  edit.value = { ...entry, was: entry.value };
  await focus(".editing :is(input, textarea)");
}

async function stopEditing(code: string): Promise<void> {
  edit.value = change.error.value = undefined;
  await focus(`[data-code="${CSS.escape(code)}"]`);
}

async function save(): Promise<void> {
  const edited = edit.value;
  if (!edited) return;
  if (await change.run(edited)) return stopEditing(edited.code);
  // The refusal shows the other editor's value, so saving again replaces it knowingly.
  const refusal = change.error.value;
  if (refusal instanceof ApiError && refusal.code === "entry_changed")
    edited.was = refusal.details.value as string | null;
}

async function remove({ code, value }: Entry): Promise<void> {
  const question = { title: t("managing.delete_title", { name: code }), message: t("dictionaries.removing") };
  if (await confirm({ ...question, action: t("shared.delete"), danger: true }))
    await change.run({ code, value: null, was: value });
}
</script>

<template>
  <div ref="root" class="stack">
    <div class="row spread">
      <form class="row adding" @submit.prevent="add">
        <el-input
          v-model="added.code"
          required
          maxlength="500"
          :aria-label="t('dictionaries.new_code')"
          :placeholder="t('dictionaries.code')"
        />
        <el-input
          v-model="added.value"
          maxlength="4000"
          :aria-label="t('dictionaries.new_value')"
          :placeholder="t('dictionaries.value')"
        />
        <el-button type="primary" native-type="submit" :icon="Plus">{{ t("shared.add") }}</el-button>
      </form>
      <el-input
        v-model="typed"
        class="search"
        type="search"
        :prefix-icon="Search"
        :aria-label="t('shared.search')"
        :placeholder="t('dictionaries.search')"
      />
    </div>
    <ErrorNote v-if="!isEditInView" :error="change.error.value" />
    <PagedTable :list="list" :columns="columns" :label="t('dictionaries.entries')">
      <template #empty>
        <EmptyState v-if="search" :icon="Search" :title="t('dictionaries.no_match')" />
        <EmptyState
          v-else
          :icon="Collection"
          :title="t('dictionaries.no_entries')"
          :hint="t('dictionaries.no_entries_hint')"
        />
      </template>
      <template #code="{ item }"><CellText class="mono" :value="item.code" /></template>
      <template #value="{ item }">
        <form
          v-if="edit?.code === item.code"
          id="entry-form"
          class="editing"
          @submit.prevent="save"
          @keydown.esc="stopEditing(item.code)"
        >
          <el-input
            v-model="edit.value"
            :type="/[\r\n]/.test(item.value) ? 'textarea' : 'text'"
            maxlength="4000"
            :aria-label="t('dictionaries.value_of', item)"
          />
          <ErrorNote :error="change.error.value" />
        </form>
        <CellText v-else :value="item.value" />
      </template>
      <template #actions="{ item }">
        <template v-if="edit?.code === item.code">
          <RowButton :label="t('shared.save')" :subject="item.code" native-type="submit" form="entry-form" />
          <RowButton :label="t('shared.cancel')" :subject="item.code" @click="stopEditing(item.code)" />
        </template>
        <template v-else>
          <RowButton
            :label="t('shared.edit')"
            :subject="item.code"
            :data-code="item.code"
            @click="startEditing(item)"
          />
          <RowButton :label="t('shared.delete')" :subject="item.code" danger @click="remove(item)" />
        </template>
      </template>
    </PagedTable>
  </div>
</template>

<style scoped>
.adding .el-input {
  width: 200px;
}
.search {
  width: 260px;
}
.editing .error-note {
  margin: 8px 0 0;
}
:deep(.table td) {
  padding-block: 6px;
}
</style>
