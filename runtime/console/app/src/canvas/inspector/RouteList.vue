<script setup lang="ts">
import { Close, Plus } from "@element-plus/icons-vue";
import { computed, reactive } from "vue";
import { t } from "@/shared/i18n";
import { useEditor } from "../editor";
import OptionList from "../forms/OptionList.vue";
import { ownSlot } from "../forms/slot";
import { renameRoute, setValue } from "../model/edits";
import { routeOutlet, routesOf, type Node } from "../model/graph";
import { asObject, withMember, type Json } from "../model/json";

const props = defineProps<{ node: Node }>();
const emit = defineEmits<{ add: [] }>();
const { graph, isReadonly, outlet, apply } = useEditor();

const routes = computed(() => asObject(asObject(props.node.value).routes));
const slots = computed(() => [
  ownSlot("values", "values", { isAdvanced: true }),
  ownSlot("fields", "fields", { isAdvanced: true }),
]);
/** A name that is being typed takes effect when it is left, since on the way it may be another route's. */
const typed = reactive(new Map<string, string>());
const isTaken = (name: string) =>
  typed.has(name) && typed.get(name) !== name && routesOf(props.node).includes(typed.get(name) ?? "");

function setRoute(name: string, route: Json | undefined, subject?: string): void {
  const value = withMember(asObject(props.node.value), "routes", withMember(routes.value, name, route));
  apply(setValue(graph.value, props.node.id, value), subject);
}

function addRoute(): void {
  let number = 1;
  while (routesOf(props.node).includes(`route_${number}`)) number++;
  setRoute(`route_${number}`, {});
}

function rename(name: string): void {
  const wanted = typed.get(name);
  if (wanted && wanted !== name && !isTaken(name)) apply(renameRoute(graph.value, props.node.id, name, wanted));
  typed.delete(name);
}

function addInto(name: string): void {
  outlet.value = routeOutlet(name);
  emit("add");
}
</script>

<template>
  <div class="part">
    <h3>{{ t("canvas.routes.title") }}</h3>
    <p class="hint">{{ t("canvas.routes.hint") }}</p>
    <div v-for="(name, i) in routesOf(node)" :key="i" class="route">
      <div class="name">
        <el-input
          :model-value="typed.get(name) ?? name"
          :disabled="isReadonly"
          :aria-label="t('canvas.routes.name', { number: i + 1 })"
          @update:model-value="typed.set(name, $event)"
          @change="rename(name)"
        />
        <template v-if="!isReadonly">
          <el-button
            link
            :icon="Plus"
            :title="t('canvas.routes.addInto', { name })"
            :aria-label="t('canvas.routes.addInto', { name })"
            @click="addInto(name)"
          />
          <el-button
            link
            :icon="Close"
            :title="t('canvas.routes.remove', { name })"
            :aria-label="t('canvas.routes.remove', { name })"
            @click="setRoute(name, undefined)"
          />
        </template>
      </div>
      <p v-if="isTaken(name)" class="hint" role="alert">{{ t("errors.name_taken") }}</p>
      <OptionList
        :key="name"
        :options="slots"
        :values="asObject(routes[name])"
        @change="
          (key, value) => setRoute(name, withMember(asObject(routes[name]), key, value), `${node.id} ${name} ${key}`)
        "
      />
    </div>
    <el-button v-if="!isReadonly" link type="primary" :icon="Plus" @click="addRoute">{{
      t("canvas.routes.add")
    }}</el-button>
  </div>
</template>

<style scoped>
.route {
  margin-top: 8px;
  padding-left: 10px;
  border-left: 2px solid var(--line);
}
.name {
  display: flex;
  gap: 6px;
  margin-bottom: 4px;
}
.name .el-button {
  margin: 0;
}
</style>
