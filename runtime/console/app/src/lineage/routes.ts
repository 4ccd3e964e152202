import { Share } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/lineage",
    component: () => import("./LineagePage.vue"),
    meta: { title: "lineage.title", nav: { group: "watch", icon: Share, order: 40 } },
  },
] satisfies RouteRecordRaw[];
