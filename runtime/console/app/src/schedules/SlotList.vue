<script setup lang="ts">
import ParamList from "@/launches/ParamList.vue";
import type { Schema } from "@/shared/api";
import { locale, t } from "@/shared/i18n";
import { weekdayName } from "./words";

defineProps<{ slots: Schema<"ScheduleSlot">[] }>();

/** From the server's text, since its zone data decides. */
function shown(local: string): { clock: string; offset: string } {
  const [date, time] = [local.slice(0, 10), local.slice(11, 16)];
  const weekday = weekdayName(new Date(date).getUTCDay(), locale.value);
  return { clock: `${date} ${weekday} ${time}`, offset: `UTC${local.slice(16).replace("Z", "")}` };
}
</script>

<template>
  <ol class="slots">
    <li v-for="slot in slots" :key="slot.at + slot.business_date">
      <time :datetime="slot.at">{{ shown(slot.local_time).clock }}</time>
      <small class="muted"> {{ " " + shown(slot.local_time).offset }}</small>
      <div v-if="slot.moved_from" class="hint">
        {{ t("schedules.moved", { time: slot.moved_from.replace("T", " ") }) }}
      </div>
      <div><ParamList :params="slot.params" /></div>
    </li>
  </ol>
</template>

<style scoped>
.slots {
  margin: 0;
  padding: 0;
  list-style: none;
  font-variant-numeric: tabular-nums;
}
li {
  padding: 6px 0;
  border-top: 1px solid var(--line);
}
</style>
