<script setup lang="ts">
import { ArrowDown, ArrowUp, Loading } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { useEditor } from "@/canvas/editor";
import { findNode } from "@/canvas/model/graph";
import { nodeAt } from "@/canvas/model/write";
import * as words from "@/canvas/words";
import ErrorNote from "@/shared/ErrorNote.vue";
import { t } from "@/shared/i18n";
import type { Bench } from "./bench";
import SampleBar from "./SampleBar.vue";
import TrialResults from "./TrialResults.vue";

const SIZES = ["folded", "half", "tall"] as const;

const props = defineProps<{ bench: Bench }>();
const { trying, checking, samples, sample, skipped } = props.bench;
const { graph, trial } = useEditor();
const size = ref(1);
const error = computed(() => trying.error.value ?? checking.error.value ?? samples.error.value);
const guessed = computed(() => props.bench.paramNames.value.filter((name) => !props.bench.typedParams.get(name)));

function nameOf(path: string | null, name: string | null): string {
  const node = trial.value && path !== null ? findNode(graph.value, nodeAt(trial.value.written, path)) : undefined;
  return node ? words.inOneLine(node) : (name ?? "");
}

function retry(): void {
  if (samples.error.value) void samples.reload();
  checking.refresh();
  trying.refresh();
}
</script>

<template>
  <section
    class="trial"
    :class="[SIZES[size], { idle: !trial && !error }]"
    :aria-label="t('trial.title')"
    :aria-busy="trying.isBehind.value || checking.isBehind.value"
  >
    <header>
      <h2>{{ t("trial.title") }}</h2>
      <SampleBar :bench="bench" />
      <span class="state muted" role="status">
        <template v-if="trying.isBehind.value"
          ><el-icon class="is-loading" aria-hidden="true"><Loading /></el-icon> {{ t("trial.running") }}</template
        >
        <template v-else-if="trial && skipped > 0">{{ t("trial.skipped", { count: skipped }, skipped) }}</template>
      </span>
      <el-button
        text
        size="small"
        :icon="ArrowUp"
        :disabled="size === 2"
        :title="t('trial.grow')"
        :aria-label="t('trial.grow')"
        @click="size++"
      />
      <el-button
        text
        size="small"
        :icon="ArrowDown"
        :disabled="size === 0"
        :title="t('trial.shrink')"
        :aria-label="t('trial.shrink')"
        @click="size--"
      />
    </header>
    <div v-show="size > 0" class="content">
      <ErrorNote :error="error"
        ><el-button size="small" @click="retry">{{ t("shared.retry") }}</el-button></ErrorNote
      >
      <p v-if="trying.error.value && guessed.length > 0" class="muted">
        {{ t("trial.params.guessed", { names: guessed.join(t("canvas.comma")) }) }}
      </p>
      <TrialResults v-if="trial" v-show="!trying.error.value" :trial="trial.reply" :name-of="nameOf" />
      <p v-else-if="!error" class="muted">
        {{
          t(
            sample === undefined
              ? "trial.empty"
              : graph.nodes.length > 0 || bench.isScript.value
                ? "trial.running"
                : "trial.needsSource",
          )
        }}
      </p>
    </div>
  </section>
</template>

<style scoped>
.trial {
  display: flex;
  flex-direction: column;
  border-top: 1px solid var(--line-strong);
  background: var(--surface);
}
.half:not(.idle) {
  height: 41vh;
}
.tall:not(.idle) {
  height: 68vh;
}
header {
  display: flex;
  flex: none;
  align-items: center;
  gap: 10px;
  height: 38px;
  padding: 0 8px 0 14px;
}
h2 {
  flex: none;
  font-size: 14px;
}
header > .el-button {
  margin: 0 -4px;
  padding: 5px;
}
.state {
  flex: 1;
  overflow: hidden;
  font-size: 12px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.state .el-icon {
  vertical-align: -2px;
}
.content {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-height: 0;
}
.content > p,
.content > .error-note {
  margin: 4px 14px 14px;
}
</style>
