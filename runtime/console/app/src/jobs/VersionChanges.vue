<script setup lang="ts">
import { computed } from "vue";
import { loadResources } from "@/canvas/resources";
import { api, ok } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import StatusTag from "@/shared/StatusTag.vue";
import { tellAll, versionOf } from "./changes";

const TONES = { added: "good", removed: "bad", changed: "warn", moved: "busy" } as const;

/** With no `from`, against an empty job. */
const props = defineProps<{ job: number; from: number | null; to: number }>();

const load = useLoad(async () => {
  const { job: id, from, to } = props;
  const documentOf = async (version: number | null) =>
    version === null
      ? "{}"
      : (await ok(api.GET("/api/jobs/{id}/versions/{version}", { params: { path: { id, version } } }))).document;
  const [{ changes }, old, fresh] = await Promise.all([
    ok(api.GET("/api/jobs/{id}/diff", { params: { path: { id }, query: { from: from ?? 0, to } } })),
    documentOf(from),
    documentOf(to),
    loadResources(),
  ]);
  return { changes, old: versionOf(old), fresh: versionOf(fresh) };
});

const told = computed(() => (load.data.value ? tellAll(load.data.value) : []));
const isLong = (text = "") => text.length > 60 || text.includes("\n");
</script>

<template>
  <LoadState :load="load">
    <p v-if="told.length === 0" class="muted">{{ t("jobs.changes.none") }}</p>
    <ul v-else>
      <li v-for="({ kind, subject, before, after, details }, i) in told" :key="i">
        <StatusTag :tone="TONES[kind]">{{ t(`jobs.changes.${kind}`) }}</StatusTag>
        <div class="what" :class="{ long: isLong(before) || isLong(after) }">
          <strong>{{ subject }}</strong>
          <del v-if="before !== undefined"
            ><span class="unseen">{{ t("shared.cell.was") }}</span
            >{{ before }}</del
          >
          <span v-if="before !== undefined && after !== undefined" class="arrow" aria-hidden="true">→</span>
          <ins v-if="after !== undefined"
            ><span class="unseen">{{ t("shared.cell.now") }}</span
            >{{ after }}</ins
          >
          <div v-for="(line, at) in details" :key="at" class="detail muted">{{ line }}</div>
        </div>
      </li>
    </ul>
  </LoadState>
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  align-items: baseline;
  gap: 6px 10px;
  margin: 8px 0;
  padding: 0;
  list-style: none;
}
li {
  display: grid;
  grid-column: 1 / -1;
  grid-template-columns: subgrid;
  align-items: baseline;
  justify-items: start;
}
.what {
  position: relative;
  max-width: 100%;
  color: var(--text);
  overflow-wrap: anywhere;
}
strong {
  margin-right: 8px;
  font-weight: 500;
}
del,
ins {
  padding: 1px 5px;
  border-radius: 4px;
  font-family: var(--mono);
  font-size: 12px;
  white-space: pre-wrap;
}
del {
  background: var(--bad-soft);
}
ins {
  background: var(--good-soft);
  text-decoration: none;
}
.arrow {
  margin: 0 6px;
}
.long :is(del, ins) {
  display: block;
  margin-top: 2px;
}
.long .arrow {
  display: none;
}
.detail {
  font-size: 13px;
  white-space: pre-wrap;
}
</style>
