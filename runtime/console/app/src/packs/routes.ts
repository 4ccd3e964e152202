import { Box } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/packs",
    component: () => import("./PacksPage.vue"),
    meta: { title: "packs.title", nav: { group: "manage", icon: Box, order: 30 } },
  },
] satisfies RouteRecordRaw[];
