<script setup lang="ts">
import AttentionItem from "@/reports/AttentionItem.vue";
import FindingList from "@/reports/FindingList.vue";
import type { Schema } from "@/shared/api";
import { formatTime } from "@/shared/format";
import { t } from "@/shared/i18n";
import { reword } from "@/shared/reword";
import { can } from "@/shared/session";

defineProps<{ overview: Schema<"Overview"> }>();
</script>

<template>
  <FindingList
    :title="t('overview.attention')"
    :findings="overview.findings"
    :days="overview.days.map((each) => each.day)"
    :calm="t('overview.calm')"
    :others="overview.stopped_streams.length + overview.approvals.length"
  >
    <AttentionItem
      v-for="stream in overview.stopped_streams"
      :key="stream.job_id"
      :tone="stream.state === 'stopped' ? 'warn' : 'bad'"
      :tag="t('runs.stream')"
      :place="stream.job"
      :when="stream.at && formatTime(stream.at)"
      :title="t(`overview.streams.${stream.state}`)"
      :notes="stream.by ? t('overview.stoppedBy', { by: stream.by }) : reword(stream.error?.split('\n')[0])"
    >
      <template #aside
        ><RouterLink to="/streams">{{ t("overview.openStreams") }}</RouterLink></template
      >
    </AttentionItem>
    <AttentionItem
      v-for="approval in overview.approvals"
      :key="`approval ${approval.id}`"
      tone="busy"
      :tag="t('overview.approval')"
      :place="approval.job"
      :when="formatTime(approval.requested_at)"
      :title="t('overview.awaits', { by: approval.requested_by, version: approval.version })"
    >
      <template v-if="can('editor')" #aside>
        <RouterLink :to="`/approvals/${approval.id}`">{{ t("overview.openApprovals") }}</RouterLink>
      </template>
    </AttentionItem>
  </FindingList>
</template>
