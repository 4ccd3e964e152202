<script setup lang="ts">
import { Monitor, Moon, Sunny } from "@element-plus/icons-vue";
import { computed } from "vue";
import { language, t } from "@/shared/i18n";
import { theme, THEMES } from "@/shared/theme";

defineProps<{ short?: boolean }>();

const ICONS = { system: Monitor, light: Sunny, dark: Moon };
const OTHER_LANGUAGE = {
  en: { code: "zh", name: "中文", short: "中" },
  zh: { code: "en", name: "English", short: "En" },
} as const;

const other = computed(() => OTHER_LANGUAGE[language.value]);
const themeLabel = computed(() => t(`shell.themes.${theme.value}`));
const nextTheme = () => (theme.value = THEMES[(THEMES.indexOf(theme.value) + 1) % THEMES.length]);
</script>

<template>
  <el-button text :lang="other.code" :title="other.name" @click="language = other.code">
    {{ short ? other.short : other.name }}
  </el-button>
  <el-button text :icon="ICONS[theme]" :aria-label="themeLabel" :title="themeLabel" @click="nextTheme" />
</template>
