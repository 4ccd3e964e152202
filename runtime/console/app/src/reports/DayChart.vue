<script setup lang="ts">
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartConfiguration,
  type ChartDataset,
} from "chart.js";
import { ref, useTemplateRef, watchPostEffect } from "vue";
import { formatNumber, formatPercent } from "@/shared/format";
import { locale, t } from "@/shared/i18n";
import { token } from "@/shared/theme";

export interface Series {
  label: string;
  /** A count is drawn as bars, and a share as a line. */
  kind: "count" | "share";
  /** For each day. */
  values: (number | undefined)[];
  /** The name of a token. */
  colour: string;
  /** The places of the days that stand out. */
  marked?: number[];
  /** For a share that is best near 100%: its axis then ends there, and need not start at 0. */
  isHigh?: boolean;
}

const props = defineProps<{ title: string; days: string[]; series: Series[] }>();

Chart.register(BarController, BarElement, LineController, LineElement, PointElement);
Chart.register(CategoryScale, LinearScale, Legend, Tooltip);
Chart.defaults.font.family = token("--font");

const canvas = useTemplateRef("canvas");
const asTable = ref(false);
const spell = ({ kind }: Series, value?: number) => (kind === "share" ? formatPercent(value) : formatNumber(value));

function datasetOf({ label, kind, values, colour, marked }: Series): ChartDataset<"bar" | "line", (number | null)[]> {
  const data = values.map((value) => value ?? null);
  const common = { label, data, yAxisID: kind, backgroundColor: token(colour), borderColor: token(colour) };
  if (kind === "count") return { ...common, type: "bar", order: 2, borderRadius: 2, maxBarThickness: 36 };
  return {
    ...common,
    type: "line",
    order: 1,
    clip: 8,
    borderWidth: 2,
    pointRadius: data.map((_, at) => (marked?.includes(at) ? 5 : data.length > 45 ? 1 : 2.5)),
  };
}

function configuration(): ChartConfiguration<"bar" | "line", (number | null)[]> {
  const { series, days } = props;
  const color = token("--muted");
  const hasCounts = series.some((each) => each.kind === "count");
  const isHigh = series.some((each) => each.isHigh);
  const axis = { border: { display: false }, grid: { color: token("--line") } };
  return {
    type: "bar",
    data: { labels: days.map((day) => day.slice(5)), datasets: series.map(datasetOf) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: locale.value,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, ticks: { color, maxRotation: 0, autoSkipPadding: 20 } },
        count: {
          ...axis,
          display: hasCounts,
          position: "left",
          beginAtZero: true,
          ticks: { color, precision: 0, maxTicksLimit: 6, format: { notation: "compact" } },
        },
        share: {
          ...axis,
          grid: { ...axis.grid, display: !hasCounts },
          position: hasCounts ? "right" : "left",
          ...(isHigh ? { beginAtZero: false, max: 1, suggestedMin: 0.99 } : { min: 0, suggestedMax: 0.01 }),
          ticks: { color, maxTicksLimit: 6, callback: (value) => formatPercent(Number(value)) },
        },
      },
      plugins: {
        legend: { position: "bottom", reverse: true, labels: { color, boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          callbacks: {
            title: ([item]) => days[item.dataIndex],
            label: ({ datasetIndex, dataIndex }) => {
              const one = series[datasetIndex];
              return `${one.label}: ${spell(one, one.values[dataIndex])}`;
            },
          },
        },
      },
    },
  };
}

watchPostEffect((onCleanup) => {
  if (!canvas.value) return;
  const chart = new Chart(canvas.value, configuration());
  onCleanup(() => chart.destroy());
});
</script>

<template>
  <div>
    <div class="row spread head">
      <div class="row">
        <slot name="title"
          ><h2>{{ title }}</h2></slot
        >
      </div>
      <el-button link type="primary" @click="asTable = !asTable">
        {{ t(asTable ? "reports.asChart" : "reports.asTable") }}
      </el-button>
    </div>
    <div v-if="asTable" class="scroll frame" role="group" tabindex="0" :aria-label="title">
      <table class="table" :aria-label="title">
        <thead>
          <tr>
            <th scope="col">{{ t("reports.day") }}</th>
            <th v-for="one in series" :key="one.label" scope="col" class="numeric">{{ one.label }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="at in [...days.keys()].reverse()" :key="at">
            <td>{{ days[at] }}</td>
            <td v-for="one in series" :key="one.label" class="numeric">{{ spell(one, one.values[at]) }}</td>
          </tr>
        </tbody>
      </table>
    </div>
    <div v-else class="frame">
      <canvas ref="canvas" role="img" :aria-label="t('reports.chartOf', { title })" />
    </div>
  </div>
</template>

<style scoped>
.head {
  margin-bottom: 10px;
}
.frame {
  position: relative;
  height: 230px;
}
.table :is(th, td) {
  padding: 4px 12px;
}
.table th {
  position: sticky;
  top: 0;
}
</style>
