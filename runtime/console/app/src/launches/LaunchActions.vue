<script setup lang="ts">
import { computed } from "vue";
import { api, ok } from "@/shared/api";
import { confirm, useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";
import { isActive, type Launch } from "./launch";

const props = defineProps<{ launch: Launch; link?: boolean }>();
const emit = defineEmits<{ changed: []; queued: [launch: Launch] }>();

const ending = computed(() =>
  props.launch.cancelled_by ? "kill" : props.launch.kind === "stream" ? "stop" : "cancel",
);
const mayRepeat = computed(() => {
  const { kind, state, slots } = props.launch;
  return kind === "run" && state !== "ok" && (slots ?? 1) === 1;
});

const cancel = useAction(async () => {
  const { id, job, state } = props.launch;
  const words = `launches.${ending.value}`;
  const question = {
    title: t(`${words}.title`, { job }),
    message: t(`${words}.message`),
    action: t(`${words}.action`),
  };
  if (state === "running" && !(await confirm({ ...question, danger: true }))) return;
  await api.POST("/api/launches/{id}/cancel", { params: { path: { id }, query: { force: ending.value === "kill" } } });
  emit("changed");
});

const repeat = useAction(async () => {
  const { id, job } = props.launch;
  const action = t("launches.again.action");
  if (!(await confirm({ title: t("launches.again.title", { job }), message: t("launches.again.message"), action })))
    return;
  emit("queued", await ok(api.POST("/api/launches/{id}/rerun", { params: { path: { id } } })));
});
</script>

<template>
  <template v-if="can('editor')">
    <el-button v-if="isActive(launch)" type="danger" :link="link" :plain="!link" @click="cancel.run()">
      {{ t(`launches.${ending}.action`) }}
    </el-button>
    <el-button v-else-if="mayRepeat" :type="link ? 'primary' : 'default'" :link="link" @click="repeat.run()">
      {{ t("launches.again.action") }}
    </el-button>
  </template>
</template>
