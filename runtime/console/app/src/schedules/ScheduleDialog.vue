<script setup lang="ts">
import { computed, ref, watch } from "vue";
import { parametersOf } from "@/launches/job";
import JobChoice from "@/launches/JobChoice.vue";
import type { Params } from "@/launches/launch";
import ParamFields from "@/launches/ParamFields.vue";
import { api, ok, type Schema } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { browserZone } from "@/shared/format";
import FormDialog from "@/shared/FormDialog.vue";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import CronFields from "./CronFields.vue";
import CronWords from "./CronWords.vue";
import DateFields from "./DateFields.vue";
import SlotList from "./SlotList.vue";

const ZONES = [...new Set([browserZone, "UTC", ...Intl.supportedValuesOf("timeZone")])];
const POLICIES = { missed: ["all", "latest", "skip"], overlap: ["queue", "skip"] } as const;

/** It is made anew each time that it opens. */
const props = defineProps<{ job?: number; schedule?: Schema<"Schedule"> }>();
const emit = defineEmits<{ saved: [] }>();
const isOpen = defineModel<boolean>({ required: true });

const job = ref(props.schedule?.job_id ?? props.job);
const cron = ref(props.schedule?.cron ?? "0 2 * * *");
const zone = ref(props.schedule?.zone ?? browserZone);
const params = ref<Params>({ ...props.schedule?.params });
const policies = ref({ missed: props.schedule?.missed ?? "all", overlap: props.schedule?.overlap ?? "queue" });
const dates = ref<Schema<"DateParam">[]>(
  props.schedule?.dates.map((date) => ({ ...date })) ?? [
    { name: "bizDate", offset: -1, unit: "days", format: "yyyy-MM-dd" },
  ],
);

const times = () => ({
  cron: cron.value,
  zone: zone.value,
  dates: dates.value.map((date) => ({ ...date })),
  params: params.value,
});
// What is half typed is not sent.
const settled = ref(times());
watch(times, (latest, _, onCleanup) => {
  const timer = setTimeout(() => (settled.value = latest), 250);
  onCleanup(() => clearTimeout(timer));
});
const preview = useLoad(() => ok(api.POST("/api/schedule-preview", { body: { ...settled.value, count: 5 } })));

const named = useLoad(async () => (job.value === undefined ? [] : parametersOf(job.value))).data;
const undated = computed(() => (named.value ?? []).filter((name) => !dates.value.some((date) => date.name === name)));

async function save(): Promise<void> {
  if (job.value === undefined) throw new Error(t("launches.chooseJob"));
  const body = { ...times(), ...policies.value };
  if (props.schedule) await api.PUT("/api/schedules/{id}", { params: { path: { id: props.schedule.id } }, body });
  else await api.POST("/api/schedules", { body: { ...body, job: job.value, paused: false } });
  emit("saved");
}
</script>

<template>
  <FormDialog
    v-model="isOpen"
    :title="schedule ? t('schedules.edit', { job: schedule.job }) : t('schedules.add')"
    :action="t('shared.save')"
    :submit="save"
    width="900px"
  >
    <div class="editor">
      <div>
        <JobChoice v-if="!schedule && props.job === undefined" v-model="job" />
        <CronFields v-model="cron" />
        <el-form-item :label="t('schedules.zone')">
          <el-select-v2
            v-model="zone"
            filterable
            allow-create
            :options="ZONES.map((value) => ({ value, label: value }))"
          />
        </el-form-item>
        <el-form-item :label="t('schedules.dates.title')"><DateFields v-model="dates" /></el-form-item>
        <el-form-item :label="t('schedules.params')"><ParamFields v-model="params" :names="undated" /></el-form-item>
        <div class="pair">
          <el-form-item v-for="(choices, policy) in POLICIES" :key="policy" :label="t(`schedules.${policy}.title`)">
            <el-select v-model="policies[policy]">
              <el-option v-for="each in choices" :key="each" :value="each" :label="t(`schedules.${policy}.${each}`)" />
            </el-select>
            <p class="hint">{{ t(`schedules.${policy}.${policies[policy]}Hint`) }}</p>
          </el-form-item>
        </div>
      </div>
      <section class="preview" :aria-label="t('schedules.nextRuns')">
        <h3>{{ t("schedules.nextRuns") }}</h3>
        <ErrorNote :error="preview.error.value" />
        <template v-if="preview.data.value && !preview.error.value">
          <p role="status"><CronWords :fields="preview.data.value.fields" /></p>
          <SlotList :slots="preview.data.value.slots" />
          <p class="hint">{{ t("schedules.clocks") }}</p>
        </template>
      </section>
    </div>
  </FormDialog>
</template>

<style scoped>
.editor {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 290px;
  gap: 24px;
}
.pair {
  display: grid;
  grid-template-columns: 1fr 1fr;
  align-items: start;
  gap: 12px;
}
.pair > * {
  margin-bottom: 0;
}
.preview {
  padding: 14px 16px;
  border-radius: var(--radius);
  color: var(--text);
  background: var(--page);
}
.preview p {
  margin: 4px 0 10px;
}
@media (width < 800px) {
  .editor {
    grid-template-columns: minmax(0, 1fr);
  }
}
</style>
