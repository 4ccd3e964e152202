<script setup lang="ts">
import { Delete, Download, Upload } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { useEditor } from "@/canvas/editor";
import { hasSteps, stepNames } from "@/canvas/model/graph";
import { asObject, member, shown } from "@/canvas/model/json";
import { confirm, useAction } from "@/shared/feedback";
import { formatBytes, formatTime } from "@/shared/format";
import { t } from "@/shared/i18n";
import { LIVE, type Bench } from "./bench";

const props = defineProps<{ bench: Bench }>();
const { isScript, head, chosenHead, scriptStep, sample, ownSamples, hasSource, paramNames, typedParams } = props.bench;
const { graph, trial } = useEditor();
const picker = ref<HTMLInputElement>();
const areParamsOpen = ref(false);
const chosen = computed(() => ownSamples.value.find((each) => each.id === sample.value));

const uploading = useAction(props.bench.uploadSample);
const reading = useAction(props.bench.readSample);
const deleting = useAction(async () => {
  const { id, name } = chosen.value ?? {};
  const question = {
    title: t("trial.samples.delete"),
    message: t("trial.samples.sure", { name }),
    action: t("shared.delete"),
    danger: true,
  };
  if (id && (await confirm(question))) await props.bench.deleteSample(id);
});

async function onPicked(): Promise<void> {
  const file = picker.value?.files?.[0];
  if (file) await uploading.run(file);
  if (picker.value) picker.value.value = "";
}
</script>

<template>
  <div class="bar">
    <el-input
      v-if="isScript"
      v-model="scriptStep"
      size="small"
      class="step"
      :placeholder="t('trial.step')"
      :aria-label="t('trial.step')"
    />
    <el-select
      v-else-if="hasSteps(graph)"
      :model-value="head?.id"
      size="small"
      class="step"
      :aria-label="t('trial.step')"
      @update:model-value="chosenHead = $event"
    >
      <el-option v-for="[id, name] in stepNames(graph)" :key="id" :value="id" :label="name" />
    </el-select>
    <el-select
      v-model="sample"
      size="small"
      class="sample"
      :placeholder="t('trial.samples.none')"
      :aria-label="t('trial.samples.label')"
    >
      <el-option :value="LIVE" :label="t('trial.samples.live')" :disabled="!hasSource" />
      <el-option v-for="each in ownSamples" :key="each.id" :value="each.id" :label="each.name">
        {{ each.name }} <small class="muted">{{ formatBytes(each.bytes) }} · {{ formatTime(each.created_at) }}</small>
      </el-option>
    </el-select>
    <el-button
      v-if="chosen"
      size="small"
      text
      :icon="Delete"
      :title="t('trial.samples.delete')"
      :aria-label="t('trial.samples.delete')"
      @click="deleting.run()"
    />
    <input ref="picker" type="file" hidden :aria-label="t('trial.samples.file')" @change="onPicked" />
    <el-button size="small" :icon="Upload" :loading="uploading.busy.value" @click="picker?.click()">{{
      t("trial.samples.upload")
    }}</el-button>
    <el-button
      size="small"
      :icon="Download"
      :loading="reading.busy.value"
      :disabled="!hasSource"
      @click="reading.run()"
      >{{ t("trial.samples.read") }}</el-button
    >
    <el-button v-if="paramNames.length > 0" size="small" @click="areParamsOpen = true">{{
      t("trial.params.button")
    }}</el-button>
    <el-dialog v-model="areParamsOpen" :title="t('trial.params.title')" width="420px" align-center append-to-body>
      <p class="muted">{{ t("trial.params.hint") }}</p>
      <el-form label-position="top" @submit.prevent="areParamsOpen = false">
        <el-form-item v-for="name in paramNames" :key="name" :label="name">
          <el-input
            :model-value="typedParams.get(name) ?? ''"
            :placeholder="shown(member(trial?.reply.params ?? {}, name) ?? member(asObject(graph.job.params), name))"
            @update:model-value="typedParams.set(name, $event)"
          />
        </el-form-item>
      </el-form>
      <template #footer
        ><el-button type="primary" @click="areParamsOpen = false">{{ t("shared.close") }}</el-button></template
      >
    </el-dialog>
  </div>
</template>

<style scoped>
.bar {
  display: flex;
  align-items: center;
  gap: 6px;
  min-width: 0;
}
.bar > .el-button {
  margin: 0;
}
.bar > .el-button.is-text {
  padding: 5px;
}
.step {
  width: 104px;
}
.sample {
  width: 168px;
}
</style>
