import { DataAnalysis } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/report",
    component: () => import("./ReportPage.vue"),
    meta: { title: "reports.title", nav: { group: "watch", icon: DataAnalysis, order: 20 } },
  },
] satisfies RouteRecordRaw[];
