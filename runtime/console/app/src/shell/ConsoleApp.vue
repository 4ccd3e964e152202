<script setup lang="ts">
import english from "element-plus/es/locale/lang/en";
import chinese from "element-plus/es/locale/lang/zh-cn";
import { ref, watch, watchEffect } from "vue";
import { useRoute } from "vue-router";
import ExpiredDialog from "@/accounts/ExpiredDialog.vue";
import ErrorNote from "@/shared/ErrorNote.vue";
import { language, t } from "@/shared/i18n";
import { can, user } from "@/shared/session";
import { pageTitle } from "@/shared/title";
import DeadEnd from "./DeadEnd.vue";
import { navigationError } from "./router";
import SideNav from "./SideNav.vue";

const route = useRoute();
const main = ref<HTMLElement>();

watchEffect(() => {
  const title = pageTitle.value?.() ?? (route.meta.title && t(route.meta.title));
  document.title = title ? `${title} · djlua` : "djlua";
});

// A new page starts at its top, for a screen reader too. A change of tab within a page keeps the focus.
watch(
  () => route.matched[0],
  (_, before) => {
    if (!before) return;
    main.value?.scrollTo(0, 0);
    main.value?.focus();
  },
  { flush: "post" },
);
</script>

<template>
  <el-config-provider :locale="language === 'zh' ? chinese : english">
    <ErrorNote v-if="navigationError" class="navigation-error" :error="navigationError.error">
      <a class="el-button el-button--small" :href="navigationError.address">{{ t("shell.reload") }}</a>
    </ErrorNote>
    <RouterView v-if="route.meta.entrance" />
    <div v-else-if="user" class="console">
      <a class="skip" href="#main" @click.prevent="main?.focus()">{{ t("shell.skip") }}</a>
      <SideNav :folded="route.meta.fill" />
      <main id="main" ref="main" tabindex="-1" :class="{ fill: route.meta.fill }">
        <RouterView v-if="can(route.meta.role ?? 'viewer')" />
        <DeadEnd v-else kind="forbidden" />
      </main>
      <ExpiredDialog />
    </div>
  </el-config-provider>
</template>

<style scoped>
.console {
  display: flex;
  height: 100dvh;
}
main {
  position: relative;
  flex: 1;
  min-width: 0;
  padding: 24px 28px 40px;
  overflow: auto;
}
main.fill {
  padding: 0;
}
.skip {
  position: fixed;
  top: 8px;
  left: 8px;
  z-index: 10;
  padding: 8px 14px;
  border-radius: var(--radius);
  background: var(--surface);
}
.skip:not(:focus) {
  transform: translateY(-200%);
}
.navigation-error {
  position: fixed;
  top: 16px;
  left: 50%;
  z-index: 10;
  transform: translateX(-50%);
}
</style>
