<script setup lang="ts">
import { Upload } from "@element-plus/icons-vue";
import { t } from "@/shared/i18n";

/** A required file. The input lies unseen over the whole box, which so takes a click, a key or a drop. */
defineProps<{ label: string; accept: string; hint: string }>();
const file = defineModel<File | undefined>();

const choose = (event: Event) => (file.value = (event.target as HTMLInputElement).files?.[0]);
</script>

<template>
  <div class="choice">
    <input type="file" required :accept="accept" :aria-label="label" @change="choose" />
    <el-icon aria-hidden="true"><Upload /></el-icon>
    <strong>{{ file?.name ?? t("managing.choose_file") }}</strong>
    <p class="hint">{{ hint }}</p>
  </div>
</template>

<style scoped>
.choice {
  position: relative;
  display: flex;
  flex-direction: column;
  align-items: center;
  gap: 4px;
  margin-bottom: 14px;
  padding: 20px;
  border: 1px dashed var(--line-strong);
  border-radius: var(--radius);
  text-align: center;
  overflow-wrap: anywhere;
}
.choice:is(:hover, :focus-within) {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
.el-icon {
  font-size: 22px;
  color: var(--accent);
}
input {
  position: absolute;
  inset: 0;
  z-index: 1;
  width: 100%;
  opacity: 0;
  cursor: pointer;
}
</style>
