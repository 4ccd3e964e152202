<script setup lang="ts">
import { Check } from "@element-plus/icons-vue";
import { computed } from "vue";
import type { Schema } from "@/shared/api";
import { t } from "@/shared/i18n";
import { can } from "@/shared/session";

const props = defineProps<{ done: Schema<"Overview">["first_steps"] }>();

const STEPS = [
  { key: "has_datasource", to: "/datasources", role: "admin" },
  { key: "has_job", to: "/jobs", role: "editor" },
  { key: "has_published", to: "/jobs", role: "editor" },
  { key: "has_run", to: "/jobs", role: "editor" },
] as const;

const next = computed(() => STEPS.find((step) => !props.done[step.key]));
</script>

<template>
  <section class="card">
    <h2>{{ t("overview.guide.title") }}</h2>
    <ol class="steps">
      <li v-for="(step, index) in STEPS" :key="step.key" :aria-current="step === next ? 'step' : undefined">
        <span class="number" :class="{ done: done[step.key] }">
          <el-icon v-if="done[step.key]" role="img" :aria-label="t('overview.guide.done')"><Check /></el-icon>
          <template v-else>{{ index + 1 }}</template>
        </span>
        <div class="words">
          <h3>{{ t(`overview.guide.${step.key}.title`) }}</h3>
          <p class="muted">{{ t(`overview.guide.${step.key}.text`) }}</p>
        </div>
        <template v-if="step === next">
          <RouterLink v-if="can(step.role)" class="el-button el-button--primary" :to="step.to">
            {{ t(`overview.guide.${step.key}.action`) }}
          </RouterLink>
          <span v-else class="muted">{{ t(`overview.guide.ask.${step.role}`) }}</span>
        </template>
      </li>
    </ol>
  </section>
</template>

<style scoped>
.steps {
  margin: 0;
  padding: 0;
  list-style: none;
}
li {
  display: flex;
  align-items: center;
  gap: 16px;
  padding: 12px 0;
  border-top: 1px solid var(--line);
}
.number {
  display: grid;
  flex: none;
  place-items: center;
  width: 30px;
  height: 30px;
  border-radius: 50%;
  font-weight: 600;
  color: var(--muted);
  background: var(--sunken);
}
[aria-current] .number {
  color: var(--on-accent);
  background: var(--accent);
}
.number.done {
  color: var(--good);
  background: var(--good-soft);
}
.words {
  flex: 1;
}
p {
  margin: 0;
}
</style>
