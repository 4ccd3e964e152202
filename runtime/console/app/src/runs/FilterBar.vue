<template>
  <el-form class="filters" label-position="top" role="search" @submit.prevent><slot /></el-form>
</template>

<style scoped>
.filters {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-end;
  gap: 8px 12px;
}
.filters :deep(.el-form-item) {
  margin: 0;
}
.filters :deep(.el-form-item__label) {
  margin-bottom: 2px;
  font-size: 12px;
  color: var(--muted);
}
</style>
