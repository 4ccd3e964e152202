<script setup lang="ts">
import { t } from "@/shared/i18n";
import { can, ROLES, type Role } from "@/shared/session";

const role = defineModel<Role>({ required: true });
</script>

<template>
  <el-form-item :label="t('accounts.role')">
    <el-radio-group v-model="role">
      <el-radio-button v-for="each in ROLES.filter(can)" :key="each" :value="each">{{
        t(`shared.roles.${each}`)
      }}</el-radio-button>
    </el-radio-group>
    <p class="hint">{{ t(`accounts.roleMeans.${role}`) }}</p>
  </el-form-item>
</template>
