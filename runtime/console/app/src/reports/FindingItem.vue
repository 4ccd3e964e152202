<script setup lang="ts">
import { ref } from "vue";
import { placeOf, runLink } from "@/runs/words";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import AttentionItem from "./AttentionItem.vue";
import EvidenceView from "./EvidenceView.vue";
import SparkBars from "./SparkBars.vue";
import { daysText, notesOf, phraseText } from "./words";

defineProps<{ finding: Schema<"ReportFinding">; days: string[] }>();
const isOpen = ref(false);
</script>

<template>
  <AttentionItem
    :tone="finding.severity === 'high' ? 'bad' : 'warn'"
    :tag="t(`reports.kinds.${finding.kind}`)"
    :place="placeOf(finding)"
    :when="daysText(finding.days)"
    :title="phraseText(finding.title_phrase)"
    :notes="notesOf(finding)"
  >
    <template #aside>
      <SparkBars v-if="finding.trend" :trend="finding.trend" :days="days" />
      <el-button v-if="finding.evidence" link type="primary" :aria-expanded="isOpen" @click="isOpen = !isOpen">
        {{ t(isOpen ? "reports.hideWhy" : "reports.showWhy") }}
      </el-button>
      <RouterLink v-else-if="finding.run" :to="runLink(finding.run)">{{ t("reports.openRun") }}</RouterLink>
      <RouterLink v-else :to="{ path: '/runs', query: { job: finding.job } }">{{ t("reports.openRuns") }}</RouterLink>
    </template>
    <EvidenceView
      v-if="isOpen && finding.evidence && finding.title_phrase.rule"
      :place="finding"
      :rule="finding.title_phrase.rule"
      :evidence="finding.evidence"
      :reasons="finding.evidence.reasons ?? []"
    />
  </AttentionItem>
</template>
