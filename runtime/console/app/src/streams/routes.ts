import { Connection } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/streams",
    component: () => import("./StreamsPage.vue"),
    meta: { title: "streams.title", nav: { group: "run", icon: Connection, order: 20 } },
  },
] satisfies RouteRecordRaw[];
