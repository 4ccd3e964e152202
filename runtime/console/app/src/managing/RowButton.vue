<script setup lang="ts">
/** A button in a table's row. A screen reader also hears which row it is in. */
defineProps<{ label: string; subject: string; danger?: boolean }>();
</script>

<template>
  <el-button link :type="danger ? 'danger' : 'primary'" :aria-label="`${label} ${subject}`">{{ label }}</el-button>
</template>
