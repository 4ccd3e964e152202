import { Coin } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/datasources",
    component: () => import("./DataSourcesPage.vue"),
    meta: { title: "datasources.title", nav: { group: "manage", icon: Coin, order: 10 } },
  },
] satisfies RouteRecordRaw[];
