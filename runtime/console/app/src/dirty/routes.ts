import { Filter } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/dirty",
    component: () => import("./DirtyPage.vue"),
    meta: { title: "dirty.title", nav: { group: "watch", icon: Filter, order: 30 } },
  },
] satisfies RouteRecordRaw[];
