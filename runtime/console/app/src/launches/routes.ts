import { Tickets } from "@element-plus/icons-vue";
import type { RouteLocationNormalized, RouteRecordRaw } from "vue-router";

const props = (route: RouteLocationNormalized) => ({ id: Number(route.params.id) });

export default [
  {
    path: "/activity",
    component: () => import("./ActivityPage.vue"),
    meta: { title: "launches.title", nav: { group: "run", icon: Tickets, order: 30 } },
  },
  { path: "/activity/:id(\\d+)", component: () => import("./LaunchPage.vue"), props, meta: { title: "launches.one" } },
  {
    path: "/backfills/:id(\\d+)",
    component: () => import("./BackfillPage.vue"),
    props,
    meta: { title: "launches.backfill.runs" },
  },
] satisfies RouteRecordRaw[];
