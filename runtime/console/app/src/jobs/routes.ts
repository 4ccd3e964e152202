import { SetUp } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/jobs",
    component: () => import("./JobsPage.vue"),
    meta: { title: "jobs.title", nav: { group: "build", icon: SetUp, order: 10 } },
  },
  {
    path: "/jobs/:id(\\d+)/:tab?",
    component: () => import("./JobPage.vue"),
    props: ({ params }) => ({ key: params.id, id: Number(params.id), tab: params.tab || "design" }),
    meta: { title: "jobs.title", fill: true },
  },
] satisfies RouteRecordRaw[];
