<script setup lang="ts">
import { Search } from "@element-plus/icons-vue";
import { computed, ref } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "./editor";
import KindIcon from "./KindIcon.vue";
import { useOffers, type Offer } from "./offers";
import { resources } from "./resources";

const emit = defineEmits<{ added: [] }>();
const { dragged, addNearSelected } = useEditor();
const search = ref("");
const searchBox = ref<{ focus: () => void }>();
const list = ref<HTMLElement>();
const groups = useOffers(search);
const first = computed(() => groups.value[0]?.offers[0]);

function add(offer: Offer | undefined) {
  if (!offer || !addNearSelected(offer.node)) return;
  search.value = "";
  emit("added");
}

function onDragStart(event: DragEvent, offer: Offer) {
  dragged.value = offer.node;
  event.dataTransfer?.setData("text/plain", offer.title);
}

/** The list is one stop for Tab, and the arrows go through it. */
function stepThrough(by: number) {
  const buttons = [...(list.value?.querySelectorAll("button") ?? [])];
  const index = buttons.findIndex((button) => button === document.activeElement) + by;
  (index < 0 ? searchBox.value : buttons[index])?.focus();
}

defineExpose({ focus: () => searchBox.value?.focus() });
</script>

<template>
  <section
    class="palette"
    :aria-label="t('canvas.palette.title')"
    @keydown.down.prevent="stepThrough(1)"
    @keydown.up.prevent="stepThrough(-1)"
  >
    <div class="search">
      <el-input
        ref="searchBox"
        v-model="search"
        :prefix-icon="Search"
        clearable
        :placeholder="t('canvas.palette.search')"
        :aria-label="t('canvas.palette.search')"
        @keydown.enter.prevent="add(first)"
      />
    </div>
    <div ref="list" class="list">
      <div v-for="group in groups" :key="group.title" role="group" :aria-label="group.title">
        <div class="title" aria-hidden="true">{{ group.title }}</div>
        <button
          v-for="offer in group.offers"
          :key="offer.key"
          type="button"
          draggable="true"
          :title="offer.summary"
          :tabindex="offer === first ? 0 : -1"
          @click="add(offer)"
          @dragstart="onDragStart($event, offer)"
          @dragend="dragged = undefined"
        >
          <KindIcon :node="offer.node" /><span>{{ offer.title }}</span>
        </button>
      </div>
      <p v-if="groups.length === 0" class="title" role="status">{{ t("canvas.palette.none") }}</p>
      <p v-for="problem in resources.catalog.problems" :key="problem" class="title">
        {{ t("canvas.palette.broken", { problem }) }}
      </p>
    </div>
  </section>
</template>

<style scoped>
.palette {
  display: flex;
  flex-direction: column;
  min-height: 0;
  border-right: 1px solid var(--line);
  background: var(--surface);
}
.search {
  padding: 8px 8px 2px;
}
.list {
  flex: 1;
  padding: 0 6px 8px;
  overflow-y: auto;
  scrollbar-width: thin;
}
.title {
  margin: 10px 6px 2px;
  color: var(--muted);
  font-size: 12px;
}
button {
  display: flex;
  align-items: center;
  gap: 8px;
  width: 100%;
  padding: 4px 6px;
  border: 0;
  border-radius: 6px;
  background: none;
  color: inherit;
  font: inherit;
  font-size: 13px;
  text-align: left;
  cursor: grab;
  outline-offset: -2px;
}
button:hover {
  background: var(--sunken);
}
button span {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
</style>
