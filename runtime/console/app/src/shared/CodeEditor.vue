<script setup lang="ts">
import type { EditorView } from "@codemirror/view";
import { onBeforeUnmount, ref, watch } from "vue";

const props = defineProps<{ label: string; isReadonly?: boolean }>();
const code = defineModel<string>({ required: true });
const host = ref<HTMLElement>();
let view: EditorView | undefined;

watch([host, () => props.isReadonly, () => props.label], async () => {
  const { openEditor } = await import("./codemirror");
  view?.destroy();
  view = host.value && openEditor(host.value, { text: code.value, ...props, onChange: (text) => (code.value = text) });
});

watch(code, (text) => {
  if (view && text !== view.state.doc.toString())
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
});
onBeforeUnmount(() => view?.destroy());
</script>

<template>
  <div ref="host" class="lua" />
</template>

<style scoped>
.lua {
  min-height: 140px;
  overflow: hidden;
  border: 1px solid var(--line-strong);
  border-radius: 6px;
  background: var(--surface);
}
.lua:focus-within {
  border-color: var(--accent);
  box-shadow: 0 0 0 1px var(--accent);
}
</style>
