<script setup lang="ts">
import { computed } from "vue";
import type { Trial } from "@/canvas/types";
import CellText from "@/shared/CellText.vue";
import { formatNumber } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";

/** What a version does to the rows: against the one that runs, or by itself if none does. */
const props = defineProps<{ trial: Trial }>();
const comparison = computed(() => (props.trial.comparison?.error ? null : props.trial.comparison));

const figures = computed(() => {
  const { written, dirty, dropped } = props.trial;
  if (!comparison.value) return { passed: written, rejected: dirty, dropped };
  const { newly_passed, newly_failed, newly_dropped, changed } = comparison.value;
  return { newly_passed, newly_failed, newly_dropped, changed };
});
</script>

<template>
  <p class="muted">
    {{
      t(comparison ? "trial.effect.against" : "trial.effect.alone", {
        count: formatNumber(trial.read),
        version: comparison?.version,
      })
    }}
  </p>
  <p v-if="trial.comparison?.error" class="warn">
    {{ t("trial.effect.error", { message: reword(trial.comparison.error) }) }}
  </p>
  <p v-if="trial.status === 'blocked'" class="bad">{{ t("trial.blocked", { message: reword(trial.message) }) }}</p>
  <dl class="figures">
    <div
      v-for="(amount, name) in figures"
      :key="name"
      :class="{ zero: amount === 0, bad: amount && (name === 'newly_failed' || name === 'rejected') }"
    >
      <dt>{{ t(`trial.effect.${name}`) }}</dt>
      <dd>{{ formatNumber(amount) }}</dd>
    </div>
  </dl>
  <template v-if="comparison">
    <p v-if="comparison.fields_added.length > 0">
      {{ t("trial.effect.fieldsAdded", { fields: comparison.fields_added.join(t("canvas.comma")) }) }}
    </p>
    <p v-if="comparison.fields_removed.length > 0" class="warn">
      {{ t("trial.effect.fieldsRemoved", { fields: comparison.fields_removed.join(t("canvas.comma")) }) }}
    </p>
    <div
      v-if="comparison.rows.length > 0"
      class="scroll rows"
      role="group"
      tabindex="0"
      :aria-label="t('trial.effect.examples')"
    >
      <table class="table">
        <thead>
          <tr>
            <th scope="col">{{ t("trial.row") }}</th>
            <th v-for="side in ['before', 'after']" :key="side" scope="col">{{ t(`trial.effect.${side}`) }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, i) in comparison.rows" :key="i">
            <td class="muted">{{ row.number }}</td>
            <td
              v-for="[fate, reason, side] in [
                [row.old_fate, row.old_reason, 'before'],
                [row.new_fate, row.new_reason, 'after'],
              ] as const"
              :key="side"
            >
              <div v-if="row.old_fate !== row.new_fate">
                <strong :class="fate">{{ t(`trial.views.${fate}`) }}</strong> {{ reword(reason) }}
              </div>
              <div v-for="cell in row.cells" :key="cell.field">
                <span class="muted">{{ cell.field }}</span> <CellText :value="cell[side] ?? ''" />
              </div>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
  </template>
</template>

<style scoped>
p {
  margin: 6px 0;
  overflow-wrap: anywhere;
}
.warn {
  color: var(--warn);
}
.bad,
.dirty {
  color: var(--bad);
}
.clean {
  color: var(--good);
}
.figures {
  display: flex;
  gap: 8px;
  margin: 8px 0;
}
.figures div {
  flex: 1;
  padding: 6px 12px;
  border-radius: var(--radius);
  background: var(--page);
}
dt {
  color: var(--muted);
  font-size: 12px;
}
dd {
  margin: 0;
  font-size: 20px;
  font-weight: 600;
}
.zero dd {
  color: var(--muted);
  font-weight: 400;
}
.rows {
  max-height: 200px;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
.table :is(th, td) {
  padding: 4px 10px;
  font-size: 12px;
}
.table th {
  position: sticky;
  top: 0;
}
</style>
