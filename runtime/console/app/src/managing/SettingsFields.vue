<script setup lang="ts">
import { computed } from "vue";
import { ApiError } from "@/shared/api";
import { t } from "@/shared/i18n";
import { isRedirected, type Draft, type FormOption, type Stored } from "./draft";
import SettingControl from "./SettingControl.vue";

/** The form that the server declares for a kind of data source or a type of channel. */
const props = defineProps<{ options: FormOption[]; stored?: Stored; error?: unknown }>();
const draft = defineModel<Draft>({ required: true });

const faulty = computed(() => (props.error instanceof ApiError ? props.error.field : undefined));
const isMoved = computed(() => isRedirected(props.options, draft.value, props.stored));
const usual = computed(() => props.options.filter((option) => !option.advanced));
const advanced = computed(() => props.options.filter((option) => option.advanced));

const isStored = ({ name }: FormOption) => props.stored?.secrets?.includes(name);
const isSet = (option: FormOption) => isStored(option) || props.stored?.settings?.[option.name] !== undefined;
const isUnfolded = computed(() => advanced.value.some((option) => isSet(option) || option.name === faulty.value));

const stateOf = (option: FormOption) => (isStored(option) ? (isMoved.value ? "stale" : "kept") : undefined);
const isWide = ({ name, type }: FormOption) =>
  ["root", "file", "connection", "url"].includes(name) || type === "secret_text";
</script>

<template>
  <template v-for="(group, index) in [usual, advanced]" :key="index">
    <component :is="index ? 'details' : 'div'" v-if="group.length" :open="index && isUnfolded ? true : undefined">
      <summary v-if="index">{{ t("managing.advanced") }}</summary>
      <div class="settings">
        <SettingControl
          v-for="option in group"
          :key="option.name"
          v-model="draft.entered[option.name]"
          v-model:removed="draft.removed[option.name]"
          :class="{ whole: isWide(option) }"
          :option="option"
          :stored="stateOf(option)"
          :is-faulty="option.name === faulty"
        />
      </div>
    </component>
  </template>
</template>

<style scoped>
.settings {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(240px, 1fr));
  align-items: start;
  gap: 0 20px;
}
.whole {
  grid-column: 1 / -1;
}
summary {
  width: fit-content;
  margin-bottom: 14px;
  color: var(--accent);
  cursor: pointer;
}
</style>
