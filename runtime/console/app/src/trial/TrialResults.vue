<script setup lang="ts">
import { computed, ref } from "vue";
import type { Trial } from "@/canvas/types";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import TrialChecks from "./TrialChecks.vue";
import TrialRows from "./TrialRows.vue";
import TrialRules from "./TrialRules.vue";

export type NameOf = (path: string | null, name: string | null) => string;
type View = "clean" | "dirty" | "dropped" | "rules" | "checks";

const props = defineProps<{ trial: Trial; nameOf: NameOf }>();
const chosen = ref<View>("clean");
/** The name of the rule whose rows are shown. */
const filter = ref<string>();

const views = computed(() => {
  const { written, dirty, dropped, checks, joins } = props.trial;
  const all: { name: View; count?: number }[] = [
    { name: "clean", count: written },
    { name: "dirty", count: dirty },
    { name: "dropped", count: dropped },
    { name: "rules" },
    { name: "checks", count: checks.length + joins.length },
  ];
  return all.filter(({ name, count }) => count !== 0 || name === "clean" || name === "dirty");
});
const view = computed(() => (views.value.some(({ name }) => name === chosen.value) ? chosen.value : "clean"));

function show(fate: View, rule: string): void {
  [chosen.value, filter.value] = [fate, rule];
}
</script>

<template>
  <div class="results">
    <div class="row views">
      <el-radio-group
        :model-value="view"
        size="small"
        :aria-label="t('trial.views.label')"
        @update:model-value="((chosen = $event as View), (filter = undefined))"
      >
        <el-radio-button v-for="{ name, count } in views" :key="name" :value="name">
          {{ t(`trial.views.${name}`) }} <b v-if="count !== undefined">{{ formatNumber(count) }}</b>
        </el-radio-button>
      </el-radio-group>
      <span id="trial-tools" class="row tools" />
    </div>
    <p v-if="trial.status === 'blocked'" class="alert is-bad">
      {{ t("trial.blocked", { message: reword(trial.message) }) }}
    </p>
    <p v-if="trial.warnings.length > 0 && view !== 'rules'" class="alert">{{ reword(trial.warnings[0]) }}</p>
    <TrialRules v-if="view === 'rules'" :trial="trial" :name-of="nameOf" @show="show" />
    <TrialChecks v-else-if="view === 'checks'" :trial="trial" :name-of="nameOf" />
    <TrialRows v-else v-model:filter="filter" :trial="trial" :fate="view" :name-of="nameOf" />
  </div>
</template>

<style scoped>
.results {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
.views {
  flex-wrap: nowrap;
  padding: 0 14px 6px;
  border-bottom: 1px solid var(--line);
}
.views .el-radio-group {
  flex: none;
}
.tools {
  flex: 1;
  flex-wrap: nowrap;
  min-width: 0;
}
.alert {
  flex: none;
  max-height: 44px;
  margin: 0;
  padding: 4px 14px;
  overflow: hidden;
  background: var(--warn-soft);
  color: var(--warn);
  font-size: 12px;
}
.is-bad {
  background: var(--bad-soft);
  color: var(--bad);
}
.results > :deep(.scroll) {
  flex: 1;
  max-height: none;
  border: 0;
  border-radius: 0;
  scrollbar-width: thin;
}
.results :deep(.table :is(th, td)) {
  padding: 4px 10px;
  font-size: 12px;
}
.results :deep(.table :is(th, td):first-child) {
  padding-left: 14px;
}
</style>
