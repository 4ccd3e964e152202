<script setup lang="ts">
import { shallowRef, watch } from "vue";
import { errorText, type Schema } from "@/shared/api";
import { useAction } from "@/shared/feedback";
import { reword } from "@/shared/reword";

/** Tries what is in a form. The verdict goes when `subject` changes, since it is then of something else. */
const props = defineProps<{
  label: string;
  passed: string;
  failed: string;
  subject: unknown;
  test: () => Promise<Schema<"TestResult">>;
}>();

const result = shallowRef<Schema<"TestResult">>();
const spelled = () => JSON.stringify(props.subject);
watch(spelled, () => (result.value = undefined));

const { run, busy } = useAction(async () => {
  const tested = spelled();
  result.value = undefined;
  const outcome = await props.test().catch((error: unknown) => ({ ok: false, message: errorText(error) }));
  if (tested === spelled()) result.value = outcome;
});
</script>

<template>
  <div class="test">
    <el-button :loading="busy" @click="run()">{{ label }}</el-button>
    <div role="status" class="verdict" :class="result && (result.ok ? 'is-good' : 'is-bad')">
      <template v-if="result">
        <strong>{{ result.ok ? passed : failed }}</strong> {{ reword(result.message) }}
      </template>
    </div>
  </div>
</template>

<style scoped>
.test {
  display: flex;
  align-items: flex-start;
  gap: 12px;
  margin-bottom: 12px;
}
.verdict {
  padding: 5px 12px;
  border-radius: var(--radius);
  overflow-wrap: anywhere;
}
.is-good {
  color: var(--good);
  background: var(--good-soft);
}
.is-bad {
  color: var(--bad);
  background: var(--bad-soft);
}
</style>
