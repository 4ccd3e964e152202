<script setup lang="ts">
/** A rule's own words, in which backticks enclose code. */
defineProps<{ text: string }>();
</script>

<template>
  <component :is="index % 2 ? 'code' : 'span'" v-for="(piece, index) in text.split('`')" :key="index">{{
    piece
  }}</component>
</template>
