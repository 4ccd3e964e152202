<script setup lang="ts">
import { CircleCheck } from "@element-plus/icons-vue";
import { ref } from "vue";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import FindingItem from "./FindingItem.vue";

/** The slot has `others` more items, which come first. `calm` is what to say if there are none at all. */
defineProps<{ title: string; findings: Schema<"ReportFinding">[]; days: string[]; calm: string; others?: number }>();

const AT_FIRST = 4;
const AT_A_TIME = 20;
const shown = ref(AT_FIRST);
const keyOf = ({ kind, job, step, days, title_phrase }: Schema<"ReportFinding">, index: number) =>
  JSON.stringify([index, kind, job, step, days[0], title_phrase.rule]);
</script>

<template>
  <section class="card flush">
    <h2>
      {{ title }}
      <span v-if="findings.length || others" class="muted count">{{ findings.length + (others ?? 0) }}</span>
    </h2>
    <ul v-if="findings.length || others" class="findings">
      <slot />
      <FindingItem
        v-for="(finding, index) in findings.slice(0, shown)"
        :key="keyOf(finding, index)"
        :finding="finding"
        :days="days"
      />
    </ul>
    <p v-else class="calm">
      <el-icon aria-hidden="true"><CircleCheck /></el-icon>{{ calm }}
    </p>
    <div v-if="findings.length > shown" class="more">
      <el-button link type="primary" @click="shown += AT_A_TIME">
        {{ t("reports.more", { n: findings.length - shown }) }}
      </el-button>
    </div>
  </section>
</template>

<style scoped>
.count {
  margin-left: 4px;
  font-weight: 400;
}
.findings {
  margin: 0;
  padding: 0;
  list-style: none;
}
.calm {
  display: flex;
  align-items: center;
  gap: 8px;
  margin: 0 16px 16px;
}
.calm .el-icon {
  font-size: 20px;
  color: var(--good);
}
.more {
  padding: 6px;
  border-top: 1px solid var(--line);
  text-align: center;
}
</style>
