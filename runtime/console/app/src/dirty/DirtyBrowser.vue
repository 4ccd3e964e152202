<script setup lang="ts">
import { ArrowDown, CircleCheck, Refresh, RefreshRight, Search } from "@element-plus/icons-vue";
import { computed, onScopeDispose, ref, shallowRef, useId, watch } from "vue";
import { api, download, ok } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import ErrorNote from "@/shared/ErrorNote.vue";
import { confirm, useAction } from "@/shared/feedback";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import { can } from "@/shared/session";
import StatusTag from "@/shared/StatusTag.vue";
import FacetSelect from "./FacetSelect.vue";
import { FACETS, useFilter } from "./filter";
import IndexNotes from "./IndexNotes.vue";
import type { Row } from "./record";
import ReplayDialog from "./ReplayDialog.vue";
import RowDetail from "./RowDetail.vue";
import RowsTable from "./RowsTable.vue";

const props = defineProps<{ job?: string }>();

const PAGE = 50;
const FORMATS = ["xlsx", "csv", "jsonl"];

const typed = ref("");
const text = ref("");
let typing: ReturnType<typeof setTimeout> | undefined;
watch(typed, () => {
  clearTimeout(typing);
  typing = setTimeout(() => (text.value = typed.value), 250);
});
onScopeDispose(() => clearTimeout(typing));

const { filter, choose, clear } = useFilter(
  () => props.job,
  () => text.value,
);
const facets = computed(() => FACETS.filter((facet) => facet !== "job" || !props.job));
const isFiltered = computed(() => !!text.value || facets.value.some((facet) => filter.value[facet] !== undefined));

/** Where each page after the first starts. They belong to one filter. */
const trail = shallowRef({ filter: filter.value, cursors: [] as string[] });
const cursors = computed({
  get: () => (trail.value.filter === filter.value ? trail.value.cursors : []),
  set: (all) => (trail.value = { filter: filter.value, cursors: all }),
});

const every = (data?: { index: { state: string } }) => (data?.index.state === "indexing" ? 700 : 15000);
const counts = useLoad(() => ok(api.GET("/api/dirty/counts", { params: { query: filter.value } })), { every });
const page = useLoad(
  () => ok(api.GET("/api/dirty", { params: { query: { ...filter.value, limit: PAGE, after: cursors.value.at(-1) } } })),
  { every },
);
const index = computed(() => page.data.value?.index);
const isIndexing = computed(() => [index.value, counts.data.value?.index].some((one) => one?.state === "indexing"));

function reload(): void {
  cursors.value = [];
  void counts.reload();
}

function clearAll(): void {
  typed.value = text.value = "";
  void clear();
}

const reread = useAction(async () => {
  await api.POST("/api/dirty/reread");
  reload();
});

const save = useAction(async (format: string) => {
  const partial = !!index.value?.left_out || !!index.value?.problems.length;
  const question = { title: t("dirty.partial.title"), message: t("dirty.partial.message") };
  if (partial && !(await confirm({ ...question, action: t("shared.download") }))) return;
  const given = Object.entries({ ...filter.value, format, partial: String(partial) });
  const query = new URLSearchParams(given.filter((pair): pair is [string, string] => pair[1] !== undefined));
  await download(`/api/dirty/download?${query}`);
});

const searchId = useId();
const opened = shallowRef<Row>();
const isOpen = ref(false);
const isReplaying = ref(false);

function open(row: Row): void {
  opened.value = row;
  isOpen.value = true;
}
</script>

<template>
  <div class="stack">
    <div class="card filters" role="search">
      <FacetSelect
        v-for="facet in facets"
        :key="facet"
        :class="{ broad: job && facet === 'run' }"
        :facet="facet"
        :choices="counts.data.value?.facets[facet]"
        :value="filter[facet]"
        @choose="choose(facet, $event)"
      />
      <div v-if="can('editor')">
        <label :for="searchId">{{ t("dirty.text") }}</label>
        <el-input :id="searchId" v-model="typed" :prefix-icon="Search" maxlength="200" clearable />
      </div>
    </div>
    <IndexNotes v-if="index" :index="index" />
    <ErrorNote v-if="!page.error.value" :error="counts.error.value" />

    <div class="card flush">
      <div class="row spread bar">
        <div class="row" role="status">
          <h2 v-if="counts.data.value">
            {{ t("dirty.count", { count: formatNumber(counts.data.value.total) }, counts.data.value.total) }}
          </h2>
          <StatusTag v-if="index && isIndexing" tone="busy">
            {{ t("dirty.index.indexing") }}
            <template v-if="index.places_due > 1">{{ index.places_done }} / {{ index.places_due }}</template>
          </StatusTag>
          <el-button v-if="isFiltered" link type="primary" @click="clearAll">{{ t("dirty.clear") }}</el-button>
        </div>
        <span v-if="!can('editor')" class="muted">{{ t("dirty.masked") }}</span>
        <div v-else class="row">
          <span v-if="counts.data.value?.total && !counts.data.value.can_replay" class="muted small">
            {{ t(filter.job ? "dirty.replay.foreign" : "dirty.replay.pick") }}
          </span>
          <el-button :icon="Refresh" :loading="reread.busy.value" @click="reread.run()">
            {{ t("dirty.reread") }}
          </el-button>
          <el-dropdown trigger="click" :disabled="!counts.data.value?.total" @command="save.run">
            <el-button :loading="save.busy.value" :disabled="!counts.data.value?.total">
              {{ t("shared.download") }}<el-icon class="el-icon--right" aria-hidden="true"><ArrowDown /></el-icon>
            </el-button>
            <template #dropdown>
              <el-dropdown-menu>
                <el-dropdown-item v-for="format in FORMATS" :key="format" :command="format">
                  {{ t(`dirty.formats.${format}`) }}
                </el-dropdown-item>
              </el-dropdown-menu>
            </template>
          </el-dropdown>
          <el-button
            type="primary"
            :icon="RefreshRight"
            :disabled="!counts.data.value?.can_replay || !counts.data.value.total"
            @click="isReplaying = true"
          >
            {{ t(filter.run ? "dirty.replay.open_run" : "dirty.replay.open") }}
          </el-button>
        </div>
      </div>
      <LoadState v-slot="{ data }" :load="page">
        <RowsTable :rows="data.items" @open="open" />
        <template v-if="!data.items.length">
          <EmptyState v-if="isIndexing" :title="t('dirty.empty.indexing')" :icon="Refresh" />
          <EmptyState
            v-else-if="isFiltered"
            :title="t('dirty.empty.filtered')"
            :hint="t('dirty.empty.why')"
            :icon="Search"
          />
          <EmptyState v-else :title="t('dirty.empty.title')" :hint="t('dirty.empty.hint')" :icon="CircleCheck" />
        </template>
        <nav v-if="data.next || cursors.length" class="row bar pager" :aria-label="t('dirty.pages')">
          <span class="muted">{{ t("dirty.page", { number: cursors.length + 1 }) }}</span>
          <el-button :disabled="!cursors.length" @click="cursors = cursors.slice(0, -1)">
            {{ t("dirty.previous") }}
          </el-button>
          <el-button
            :disabled="!data.next"
            @click="data.next && data.next !== cursors.at(-1) && (cursors = [...cursors, data.next])"
          >
            {{ t("dirty.next") }}
          </el-button>
        </nav>
      </LoadState>
    </div>

    <el-drawer v-model="isOpen" :title="t('dirty.detail')" size="560px" append-to-body destroy-on-close>
      <RowDetail v-if="opened" :key="opened.id" :row="opened" />
    </el-drawer>
    <ReplayDialog
      v-if="isReplaying && filter.job"
      :job="filter.job"
      :run="filter.run"
      @ended="reload"
      @close="isReplaying = false"
    />
  </div>
</template>

<style scoped>
.filters {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 8px 12px;
  padding: 12px 16px 16px;
}
.broad {
  grid-column: span 2;
}
label {
  display: block;
  margin-bottom: 2px;
  font-size: 12px;
  color: var(--muted);
}
.small {
  font-size: 12px;
}
.bar {
  min-height: 52px;
  padding: 10px 16px;
}
.pager {
  justify-content: flex-end;
  border-top: 1px solid var(--line);
}
@media (max-width: 900px) {
  .filters {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
