<script setup lang="ts">
import { Upload } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { useRoute, useRouter } from "vue-router";
import { useDeletion } from "@/managing/actions";
import UsedBy from "@/managing/UsedBy.vue";
import { api, ok } from "@/shared/api";
import { t } from "@/shared/i18n";
import { useLoad } from "@/shared/load";
import LoadState from "@/shared/LoadState.vue";
import PageFrame from "@/shared/PageFrame.vue";
import { can } from "@/shared/session";
import TimeText from "@/shared/TimeText.vue";
import InstallDialog from "./InstallDialog.vue";
import PackContents from "./PackContents.vue";

const route = useRoute();
const router = useRouter();
const load = useLoad(() => ok(api.GET("/api/packs")));
const chosen = computed(() => {
  const packs = load.data.value?.items ?? [];
  return packs.find(({ name }) => name === route.query.pack) ?? packs[0];
});

const isInstalling = ref(false);
async function show(pack: string): Promise<void> {
  await load.reload();
  await router.replace({ query: { pack } });
}

const deletion = useDeletion(
  "packs",
  (name) => api.DELETE("/api/packs/{name}", { params: { path: { name } } }),
  load.reload,
);
</script>

<template>
  <PageFrame :title="t('packs.title')" :lead="t('packs.lead')">
    <template #actions>
      <el-button v-if="can('admin')" type="primary" :icon="Upload" @click="isInstalling = true">
        {{ t("packs.install.title") }}
      </el-button>
    </template>
    <LoadState v-slot="{ data }" :load="load">
      <div class="panes">
        <nav class="card names" :aria-label="t('packs.title')">
          <RouterLink
            v-for="pack in data.items"
            :key="pack.name"
            :to="{ query: { pack: pack.name } }"
            :aria-current="pack === chosen ? 'true' : undefined"
          >
            {{ pack.name }} <small class="muted">{{ pack.version ?? t(`packs.origins.${pack.origin}`) }}</small>
          </RouterLink>
        </nav>
        <section v-if="chosen" class="card flush">
          <header class="row spread">
            <div>
              <h2>
                {{ chosen.name }} <small class="muted">{{ chosen.version }}</small>
              </h2>
              <div v-if="chosen.origin === 'console'" class="row">
                <span class="muted">{{ t("packs.installed_by", { name: chosen.installed_by }) }}</span>
                <TimeText :value="chosen.installed_at" />
                <span class="muted" aria-hidden="true">·</span>
                <UsedBy :jobs="chosen.jobs" labelled />
              </div>
              <span v-else class="muted">{{ t(`packs.about.${chosen.origin}`) }}</span>
            </div>
            <el-button
              v-if="chosen.origin === 'console' && can('admin')"
              type="danger"
              plain
              @click="deletion.run(chosen)"
            >
              {{ t("shared.delete") }}
            </el-button>
          </header>
          <PackContents :key="`${chosen.name} ${chosen.installed_at}`" :name="chosen.name" />
        </section>
      </div>
    </LoadState>
    <InstallDialog v-model="isInstalling" @installed="show" />
  </PageFrame>
</template>

<style scoped>
.panes {
  display: grid;
  grid-template-columns: 200px minmax(0, 1fr);
  align-items: start;
  gap: 16px;
}
.names {
  position: sticky;
  top: 16px;
  padding: 6px;
}
.names a {
  display: flex;
  align-items: baseline;
  justify-content: space-between;
  gap: 8px;
  padding: 8px 12px;
  border-radius: var(--radius);
  color: var(--text);
  text-decoration: none;
  overflow-wrap: anywhere;
}
.names a:hover {
  background: var(--sunken);
}
.names a[aria-current] {
  font-weight: 600;
  color: var(--accent);
  background: var(--accent-soft);
}
small {
  font-weight: 400;
}
header {
  padding: 14px 20px;
}
@media (width < 800px) {
  .panes {
    grid-template-columns: minmax(0, 1fr);
  }
  .names {
    position: static;
  }
}
</style>
