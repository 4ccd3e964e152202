<script setup lang="ts">
import { doc, known } from "@/canvas/words";
import { api, ok, type Schema } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { language, t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import StatusTag from "@/shared/StatusTag.vue";
import DocText from "./DocText.vue";

const props = defineProps<{ name: string }>();
const load = useLoad(() => ok(api.GET("/api/packs/{name}", { params: { path: { name: props.name } } })));

type Member = Schema<"PackMember">;

/** As on the canvas, which has Chinese words for what comes with djlua. */
function nodeOf({ kind, name }: Member) {
  const isBare = props.name === "core" || props.name === "checks";
  return {
    kind: kind === "check" ? "check" : "rule",
    value: { name: isBare ? name : `${props.name}.${name}` },
  } as const;
}

function summaryOf(member: Member) {
  const words = language.value === "zh" && known(nodeOf(member));
  return words ? `${words[1]}：${words[2]}` : member.summary;
}

const docOf = (member: Member, option: Member["options"][number]) =>
  (language.value === "zh" && doc(nodeOf(member), option.name, option.doc)) || option.doc;

const paragraphsOf = (text: string) => text.split("\n\n").filter(Boolean);
</script>

<template>
  <LoadState v-slot="{ data }" :load="load">
    <ErrorNote
      v-for="problem in data.problems"
      :key="problem"
      class="problem"
      :error="t('packs.problem', { problem })"
    />
    <details v-for="member in data.members" :key="member.name">
      <summary>
        <strong class="mono">{{ member.name }}</strong>
        <StatusTag v-if="member.kind !== 'rule'">{{ t(`packs.kinds.${member.kind}`) }}</StatusTag>
        <span class="muted"><DocText :text="summaryOf(member)" /></span>
      </summary>
      <div class="stack docs">
        <p v-for="paragraph in paragraphsOf(member.details)" :key="paragraph"><DocText :text="paragraph" /></p>
        <table v-if="member.options.length" class="table" :aria-label="t('packs.options_of', member)">
          <thead>
            <tr>
              <th v-for="key in ['option', 'takes', 'default', 'meaning']" :key="key" scope="col">
                {{ t(`packs.columns.${key}`) }}
              </th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="option in member.options" :key="option.name">
              <td class="mono">{{ option.name }}</td>
              <td>{{ option.takes }}</td>
              <td>{{ option.default === "required" ? t("packs.required") : option.default }}</td>
              <td><DocText :text="docOf(member, option)" /></td>
            </tr>
          </tbody>
        </table>
        <div v-if="member.examples">
          <h3>{{ t("packs.examples") }}</h3>
          <pre>{{ member.examples }}</pre>
        </div>
      </div>
    </details>
  </LoadState>
</template>

<style scoped>
.problem {
  margin: 0 20px 12px;
}
details {
  border-top: 1px solid var(--line);
}
summary {
  padding: 10px 20px;
  outline-offset: -2px;
  cursor: pointer;
}
summary > * {
  margin-left: 8px;
}
summary strong {
  display: inline-block;
  min-width: 110px;
}
.docs {
  gap: 12px;
  padding: 4px 20px 16px 42px;
}
p {
  margin: 0;
}
.table {
  border: 1px solid var(--line);
}
.table :is(th, td) {
  padding: 6px 12px;
  vertical-align: top;
}
pre {
  margin: 6px 0 0;
  padding: 10px 12px;
  border-radius: var(--radius);
  background: var(--sunken);
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
</style>
