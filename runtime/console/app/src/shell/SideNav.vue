<script setup lang="ts">
import { SwitchButton } from "@element-plus/icons-vue";
import { computed, onScopeDispose, ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import { api, ApiError } from "@/shared/api";
import { useAction } from "@/shared/feedback";
import { t } from "@/shared/i18n";
import { can, user } from "@/shared/session";
import DisplayChoices from "./DisplayChoices.vue";
import logo from "./logo.svg";
import { GROUPS } from "./router";

const props = defineProps<{ folded?: boolean }>();
const route = useRoute();
const router = useRouter();

const narrowQuery = matchMedia("(max-width: 900px)");
const isNarrow = ref(narrowQuery.matches);
narrowQuery.onchange = (event) => (isNarrow.value = event.matches);
onScopeDispose(() => (narrowQuery.onchange = null));
const isFolded = computed(() => props.folded || isNarrow.value);

const groups = computed(() => {
  const links = router
    .getRoutes()
    .flatMap(({ path, meta: { nav, title, role } }) =>
      nav && title && can(role ?? "viewer") ? [{ path, label: t(title), ...nav }] : [],
    )
    .sort((a, b) => a.order - b.order);
  const all = GROUPS.map((name) => ({ name, links: links.filter((link) => link.group === name) }));
  return all.filter((group) => group.links.length > 0);
});

const isCurrent = (path: string) => route.path === path || route.path.startsWith(`${path}/`);

const logOut = useAction(async () => {
  // Leaving first lets a page with unsaved changes ask.
  await router.push("/account");
  if (route.path !== "/account") return;
  await api.DELETE("/api/session").catch((error) => {
    if (!(error instanceof ApiError && error.code === "unauthenticated")) throw error;
  });
  location.assign("/login");
});
</script>

<template>
  <nav class="side" :class="{ folded: isFolded }" :aria-label="t('shell.navigation')">
    <RouterLink class="brand" to="/">
      <img :src="logo" alt="" width="26" height="26" />
      <span :class="{ unseen: isFolded }">djlua</span>
    </RouterLink>
    <div class="groups">
      <div
        v-for="group in groups"
        :key="group.name"
        class="group"
        role="group"
        :aria-label="t(`shell.groups.${group.name}`)"
      >
        <div v-if="group.name !== 'home' && !isFolded" class="heading" aria-hidden="true">
          {{ t(`shell.groups.${group.name}`) }}
        </div>
        <RouterLink
          v-for="link in group.links"
          :key="link.path"
          class="link"
          :class="{ current: isCurrent(link.path) }"
          :to="link.path"
          :title="isFolded ? link.label : undefined"
        >
          <el-icon aria-hidden="true"><component :is="link.icon" /></el-icon>
          <span :class="{ unseen: isFolded }">{{ link.label }}</span>
        </RouterLink>
      </div>
    </div>
    <div v-if="user" class="foot">
      <RouterLink
        class="link"
        :class="{ current: isCurrent('/account') }"
        to="/account"
        :title="t('accounts.own.title')"
      >
        <span class="avatar" aria-hidden="true">{{ [...user.name][0].toUpperCase() }}</span>
        <span class="who" :class="{ unseen: isFolded }">
          {{ user.name }} <small class="muted">{{ t(`shared.roles.${user.role}`) }}</small>
        </span>
      </RouterLink>
      <div class="tools">
        <DisplayChoices :short="isFolded" />
        <el-button
          text
          :icon="SwitchButton"
          :aria-label="t('shell.logOut')"
          :title="t('shell.logOut')"
          @click="logOut.run()"
        />
      </div>
    </div>
  </nav>
</template>

<style scoped>
.side {
  display: flex;
  flex: none;
  flex-direction: column;
  width: 208px;
  border-right: 1px solid var(--line);
  background: var(--surface);
}
.side.folded {
  width: 56px;
}
.brand {
  display: flex;
  align-items: center;
  gap: 10px;
  margin: 14px 15px 6px;
  font-size: 18px;
  font-weight: 700;
  color: var(--text);
  text-decoration: none;
}
.groups {
  position: relative;
  flex: 1;
  padding: 0 10px 8px;
  overflow: hidden auto;
  scrollbar-width: thin;
}
.group {
  margin-top: 6px;
}
.folded .group + .group {
  padding-top: 6px;
  border-top: 1px solid var(--line);
}
.heading {
  padding: 2px 10px 1px;
  font-size: 12px;
  color: var(--muted);
}
.link {
  display: flex;
  align-items: center;
  gap: 10px;
  height: 30px;
  padding: 0 10px;
  border-radius: 6px;
  color: var(--text);
  text-decoration: none;
  outline-offset: -2px;
}
.link .el-icon {
  flex: none;
  font-size: 16px;
}
.link:hover {
  background: var(--sunken);
}
.link.current {
  font-weight: 600;
  color: var(--accent);
  background: var(--accent-soft);
}
.foot {
  padding: 8px 10px;
  border-top: 1px solid var(--line);
}
.avatar {
  flex: none;
  width: 24px;
  margin: 0 -4px;
  border-radius: 50%;
  font-size: 12px;
  font-weight: 600;
  line-height: 24px;
  text-align: center;
  color: var(--on-accent);
  background: var(--accent);
}
.who {
  overflow: hidden;
  font-weight: 500;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.tools {
  display: flex;
  justify-content: space-between;
  margin-top: 2px;
}
.folded .tools {
  flex-direction: column;
}
.tools :deep(.el-button) {
  margin: 0;
  padding: 8px 10px;
}
</style>
