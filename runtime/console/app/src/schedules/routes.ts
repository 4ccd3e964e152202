import { AlarmClock } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/schedules",
    component: () => import("./SchedulesPage.vue"),
    meta: { title: "schedules.title", nav: { group: "run", icon: AlarmClock, order: 10 } },
  },
] satisfies RouteRecordRaw[];
