import { Clock } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/runs",
    component: () => import("./RunsPage.vue"),
    meta: { title: "runs.title", nav: { group: "watch", icon: Clock, order: 10 } },
  },
  { path: "/runs/:run", component: () => import("./RunPage.vue"), meta: { title: "runs.one" } },
] satisfies RouteRecordRaw[];
