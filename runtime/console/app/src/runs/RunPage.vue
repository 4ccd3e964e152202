<script setup lang="ts">
import { computed, shallowRef } from "vue";
import { useRoute, useRouter } from "vue-router";
import { isActive, type Launch } from "@/launches/launch";
import LaunchLive from "@/launches/LaunchLive.vue";
import { api, ApiError, ok, type Schema } from "@/shared/api";
import EmptyState from "@/shared/EmptyState.vue";
import { confirm, useAction } from "@/shared/feedback";
import { formatDuration, formatNumber, formatTime } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { reword } from "@/shared/reword";
import { can } from "@/shared/session";
import FactList from "./FactList.vue";
import { useChoices } from "./query";
import RunLedger from "./RunLedger.vue";
import RunStatus from "./RunStatus.vue";
import RunStep from "./RunStep.vue";
import { starterOf, statusOf } from "./words";

const route = useRoute();
const router = useRouter();
const id = computed<string>((previous) => (route.params.run as string | undefined) ?? previous ?? "");
const attempt = useChoices().choice("attempt");

/** Null until it is in the history, as while it is queued. */
async function fetchRun(): Promise<Schema<"RunInFull"> | null> {
  const params = { path: { run: id.value }, query: { attempt: Number(attempt.value) || undefined } };
  try {
    return await ok(api.GET("/api/runs/{run}", { params }));
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  }
}

const launched = shallowRef<Launch>();
const isAwaited = computed(() => launched.value?.run === id.value && isActive(launched.value));
const load = useLoad(fetchRun, {
  every(data) {
    if (!data) return isAwaited.value && 2000;
    return data.status === "running" && (data.seconds < 3600 ? 2000 : 15000);
  },
});
const run = computed(() => load.data.value);
const isLive = computed(() => !run.value || run.value.status === "running");

const facts = computed(() => {
  if (!run.value) return [];
  const { job, job_id, launch, started, seconds, script, host, resumed } = run.value;
  return [
    { label: t("runs.job"), text: job, to: job_id ? `/jobs/${job_id}` : undefined },
    { label: t("runs.version"), text: launch?.version?.toString(), to: `/jobs/${job_id}/versions` },
    { label: t("runs.started"), text: formatTime(started) },
    { label: t("runs.took"), text: formatDuration(seconds) },
    { label: t("runs.startedBy"), text: starterOf(run.value) },
    { label: t("runs.cancelledBy"), text: launch?.cancelled_by },
    { label: t("runs.script"), text: launch ? undefined : script },
    { label: t("runs.host"), text: launch ? undefined : host },
    { label: t("runs.resumed"), text: resumed ? formatNumber(resumed) : undefined },
  ];
});
const params = computed(() => Object.entries(run.value?.params ?? {}).map(([label, text]) => ({ label, text })));

const canRepeat = computed(() => can("editor") && !isLive.value && run.value?.launch?.kind === "run");
const repeat = useAction(async (launch: number, job: string) => {
  const [title, message] = [t("launches.again.title", { job }), t("launches.again.message")];
  if (!(await confirm({ title, message, action: t("runs.again") }))) return;
  const queued = await ok(api.POST("/api/launches/{id}/rerun", { params: { path: { id: launch } } }));
  await router.push(`/activity/${queued.id}`);
});
</script>

<template>
  <PageFrame
    :title="run ? t(run.command === 'replay' ? 'runs.replayOf' : 'runs.runOf', { job: run.job }) : t('runs.one')"
    :lead="id"
    :back="{ to: '/runs', label: t('runs.title') }"
  >
    <template #status><RunStatus v-if="run" :status="statusOf(run)" /></template>
    <template #actions>
      <RouterLink v-if="run?.dirty" class="el-button" :to="{ path: '/dirty', query: { job: run.job, run: id } }">
        {{ t("runs.dirtyRows") }}
      </RouterLink>
      <el-button
        v-if="canRepeat && run?.launch"
        type="primary"
        :loading="repeat.busy.value"
        @click="repeat.run(run.launch.id, run.job)"
      >
        {{ t("runs.again") }}
      </el-button>
    </template>

    <LoadState v-slot="{ data }" :load="load">
      <template v-if="data">
        <div v-if="data.error" class="note bad" role="alert">
          <strong>{{ t(`runs.why.${data.status === "blocked" ? "blocked" : "failed"}`) }}</strong>
          <pre>{{ reword(data.error) }}</pre>
        </div>
        <div v-else-if="statusOf(data) === 'killed'" class="note bad" role="alert">{{ t("runs.why.killed") }}</div>
        <div v-if="data.warnings.length" class="note warn">
          <strong>{{ t("runs.warnings") }}</strong>
          <pre v-for="(warning, index) in data.warnings" :key="index">{{ reword(warning) }}</pre>
        </div>

        <nav v-if="data.attempts.length > 1" class="row" :aria-label="t('runs.attempts')">
          <el-button
            v-for="each in data.attempts"
            :key="each.attempt"
            :type="each.attempt === data.attempt ? 'primary' : undefined"
            plain
            :aria-pressed="each.attempt === data.attempt"
            @click="attempt = String(each.attempt)"
          >
            {{ t("runs.attempt", { n: each.attempt }) }} · {{ t(`runs.statuses.${each.status}`) }}
          </el-button>
        </nav>

        <section class="card stack" :aria-label="t('runs.summary')">
          <RunLedger
            v-if="data.read + data.added > 0 || data.status === 'ok'"
            :counts="data"
            :is-sum="data.steps.length > 1"
          />
          <FactList :facts="facts" />
          <div v-if="params.length" class="params">
            <h2>{{ t("runs.params") }}</h2>
            <FactList :facts="params" mono />
          </div>
        </section>
      </template>
      <div v-else-if="launched?.run !== id" class="card">
        <EmptyState :title="t('runs.unknown')" :hint="t('runs.unknownHint')" />
      </div>

      <LaunchLive v-if="isLive" :key="id" :run="id" @loaded="launched = $event" @ended="load.reload()" />
      <template v-if="data">
        <RunStep v-for="(step, index) in data.steps" :key="`${id} ${index}`" :run="data" :step="step" />
        <LaunchLive v-if="!isLive && data.launch" :key="id" :run="id" />
      </template>
    </LoadState>
  </PageFrame>
</template>

<style scoped>
.note {
  padding: 10px 16px;
  border-radius: var(--radius);
}
.note pre {
  margin: 2px 0 0;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.bad {
  color: var(--bad);
  background: var(--bad-soft);
}
.warn {
  color: var(--warn);
  background: var(--warn-soft);
}
.stack > * + * {
  padding-top: 12px;
  border-top: 1px solid var(--line);
}
.stack {
  gap: 12px;
}
.params h2 {
  margin-bottom: 4px;
  font-size: 13px;
}
</style>
