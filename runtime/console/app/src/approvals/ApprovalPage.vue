<script setup lang="ts">
import { computed, ref } from "vue";
import VersionChanges from "@/jobs/VersionChanges.vue";
import { api, ok } from "@/shared/api";
import ErrorNote from "@/shared/ErrorNote.vue";
import { notify, useAction } from "@/shared/feedback";
import { formatTime } from "@/shared/format";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can, user } from "@/shared/session";
import VersionEffect, { type Terms } from "@/trial/VersionEffect.vue";
import ApprovalState from "./ApprovalState.vue";

const props = defineProps<{ id: number }>();
const params = { path: { id: props.id } };
const load = useLoad(() => ok(api.GET("/api/approvals/{id}", { params })));
const request = load.data;
const reply = ref("");
const isPending = computed(() => request.value?.state === "pending");

const tryIt = (body: Terms) => ok(api.POST("/api/approvals/{id}/effect", { params, body }));

const deciding = useAction(
  async (verb: "approve" | "decline" | "withdraw") => {
    const call =
      verb === "withdraw"
        ? api.POST("/api/approvals/{id}/withdraw", { params })
        : api.POST(`/api/approvals/{id}/${verb}`, { params, body: { reply: reply.value } });
    await ok(call).finally(load.reload);
    notify(t(`approvals.done.${verb}`));
  },
  { inline: true },
);
</script>

<template>
  <PageFrame
    :title="request ? t(`approvals.what.${request.kind}`, request) : t('approvals.request')"
    :back="{ to: '/approvals', label: t('approvals.title') }"
  >
    <template #status><ApprovalState v-if="request" :state="request.state" /></template>
    <template v-if="request" #actions>
      <RouterLink class="el-button" :to="`/jobs/${request.job_id}`">{{ t("approvals.openJob") }}</RouterLink>
      <el-button
        v-if="isPending && request.requested_by === user?.name"
        :disabled="deciding.busy.value"
        @click="deciding.run('withdraw')"
        >{{ t("approvals.withdraw") }}</el-button
      >
    </template>
    <LoadState v-slot="{ data }" :load="load">
      <section class="card">
        <p class="muted">
          {{ t("approvals.asked", { user: data.requested_by, time: formatTime(data.requested_at) }) }}
        </p>
        <p v-if="data.note">{{ data.note }}</p>
        <template v-if="data.decided_at">
          <p class="muted">
            {{
              t("approvals.closed", {
                state: t(`approvals.states.${data.state}`),
                user: data.decided_by ?? "–",
                time: formatTime(data.decided_at),
              })
            }}
          </p>
          <p v-if="data.reply">{{ data.reply }}</p>
        </template>
      </section>
      <section class="card">
        <h2>
          {{
            data.base_version === null
              ? t("jobs.publish.first")
              : t("jobs.publish.inJob", { version: data.base_version })
          }}
        </h2>
        <VersionChanges :job="data.job_id" :from="data.base_version" :to="data.version" />
      </section>
      <VersionEffect
        v-if="isPending && can('editor')"
        class="card"
        :job="data.job_id"
        :version="data.version"
        :ask="tryIt"
        ><h2>{{ t("jobs.publish.inRows") }}</h2></VersionEffect
      >
      <ErrorNote :error="deciding.error.value" />
      <section v-if="isPending && can('admin')" class="card decision">
        <el-input
          v-model="reply"
          maxlength="2000"
          :placeholder="t('approvals.reply')"
          :aria-label="t('approvals.reply')"
        />
        <el-button :disabled="deciding.busy.value" @click="deciding.run('decline')">{{
          t("approvals.decline")
        }}</el-button>
        <el-button type="primary" :loading="deciding.busy.value" @click="deciding.run('approve')">{{
          t("approvals.approve")
        }}</el-button>
      </section>
    </LoadState>
  </PageFrame>
</template>

<style scoped>
p {
  margin: 2px 0;
  overflow-wrap: anywhere;
}
.decision {
  display: flex;
  gap: 8px;
}
.decision .el-button {
  margin: 0;
}
</style>
