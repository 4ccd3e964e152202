import { Reading } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/reference",
    component: () => import("./ReferencePage.vue"),
    meta: { title: "reference.title", nav: { group: "manage", icon: Reading, order: 70 } },
  },
] satisfies RouteRecordRaw[];
