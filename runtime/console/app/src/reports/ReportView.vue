<script setup lang="ts">
import { Download } from "@element-plus/icons-vue";
import { computed } from "vue";
import DayInput from "@/runs/DayInput.vue";
import FilterBar from "@/runs/FilterBar.vue";
import JobChoice from "@/runs/JobChoice.vue";
import { useChoices } from "@/runs/query";
import { api, download, ok } from "@/shared/api";
import { useAction } from "@/shared/feedback";
import { browserZone } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import ReportBody from "./ReportBody.vue";

const props = defineProps<{ job?: { name: string } }>();

const LENGTHS = [1, 7, 30, 90];
const USUAL_LENGTH = 7;
const ZONES = [...new Set([browserZone, "UTC", ...Intl.supportedValuesOf("timeZone")])];

const { choice, choose } = useChoices();
const [chosenJob, since, until, days, zone] = ["job", "since", "until", "days", "zone"].map(choice);
const isCustom = computed(() => Boolean(since.value || until.value));

const query = computed(() => ({
  job: props.job?.name ?? chosenJob.value,
  zone: zone.value ?? browserZone,
  ...(isCustom.value ? { since: since.value, until: until.value } : { days: Number(days.value) || USUAL_LENGTH }),
}));
const load = useLoad(() => ok(api.GET("/api/report", { params: { query: query.value } })));

const period = computed({
  get: () => ("days" in query.value ? query.value.days : "custom"),
  set(length) {
    const shown = length === "custom" ? load.data.value : undefined;
    choose({ days: shown ? undefined : String(length), since: shown?.since, until: shown?.until });
  },
});

const save = useAction(() => {
  const given = Object.entries(query.value).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return download(`/api/report/page?${new URLSearchParams(given)}`);
});
</script>

<template>
  <div class="stack">
    <FilterBar>
      <JobChoice v-if="!job" v-model="chosenJob" />
      <el-form-item :label="t('reports.period')">
        <el-select v-model="period" class="period">
          <el-option
            v-for="n in LENGTHS"
            :key="n"
            :value="n"
            :label="t(n > 1 ? 'reports.lastDays' : 'reports.today', { n })"
          />
          <el-option value="custom" :label="t('reports.custom')" />
        </el-select>
      </el-form-item>
      <template v-if="isCustom">
        <DayInput v-model="since" :label="t('runs.since')" :max="until" />
        <DayInput v-model="until" :label="t('runs.until')" :min="since" />
      </template>
      <el-form-item :label="t('reports.zone')">
        <el-select :model-value="query.zone" class="zone" filterable @update:model-value="zone = $event">
          <el-option v-for="name in ZONES" :key="name" :value="name" :label="name" />
        </el-select>
      </el-form-item>
      <el-button class="save" :icon="Download" :loading="save.busy.value" @click="save.run()">
        {{ t("reports.download") }}
      </el-button>
    </FilterBar>
    <LoadState v-slot="{ data }" :load="load">
      <ReportBody v-if="!load.error.value" :report="data" :aria-busy="load.loading.value" />
    </LoadState>
  </div>
</template>

<style scoped>
.period {
  width: 140px;
}
.zone {
  width: 170px;
}
.save {
  margin-left: auto;
}
</style>
