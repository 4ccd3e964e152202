<script setup lang="ts">
import { computed } from "vue";
import { t } from "./i18n";

const props = defineProps<{ value: string | null | undefined }>();

// Blanks at either end, and anywhere a character that has no shape of its own.
const UNSEEN = /(^\s+|\s+$|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u00a0]+)/u;
const SIGNS: Record<string, string> = { " ": "·", "\t": "→", "\n": "↵", "\r": "␍", "\u3000": "□", "\u00a0": "°" };
const LONGEST = 2000;

const codeOf = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
const signsOf = (text: string) => [...text].map((each) => SIGNS[each] ?? `‹${codeOf(each)}›`).join("");

const pieces = computed(() => (props.value ?? "").slice(0, LONGEST).split(UNSEEN));
</script>

<template>
  <span v-if="value == null" class="missing">{{ value === null ? "null" : t("shared.cell.absent") }}</span>
  <span v-else-if="value === ''" class="missing">{{ t("shared.cell.empty") }}</span>
  <span v-else class="cell-text">
    <template v-for="(piece, index) in pieces" :key="index">
      <span v-if="index % 2" class="blank" :title="[...new Set(piece)].map(codeOf).join(' ')">{{
        signsOf(piece)
      }}</span>
      <template v-else>{{ piece }}</template>
    </template>
    <span v-if="value.length > LONGEST" class="missing">{{
      t("shared.cell.more", { count: value.length - LONGEST })
    }}</span>
  </span>
</template>

<style scoped>
.cell-text {
  white-space: pre;
  unicode-bidi: isolate;
}
.missing {
  padding: 0 5px;
  border: 1px dashed var(--line-strong);
  border-radius: 4px;
  font-size: 11px;
  font-style: italic;
  color: var(--muted);
}
.blank {
  padding: 0 1px;
  border-radius: 2px;
  font-family: var(--mono);
  color: var(--busy);
  background: var(--busy-soft);
}
</style>
