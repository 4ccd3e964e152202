import { Odometer } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/",
    component: () => import("./OverviewPage.vue"),
    meta: { title: "overview.title", nav: { group: "home", icon: Odometer, order: 0 } },
  },
] satisfies RouteRecordRaw[];
