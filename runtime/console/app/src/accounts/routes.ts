import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/login",
    component: () => import("./LoginPage.vue"),
    meta: { title: "accounts.login.title", entrance: true },
  },
  {
    path: "/setup",
    component: () => import("./SetupPage.vue"),
    meta: { title: "accounts.setup.title", entrance: true },
  },
] satisfies RouteRecordRaw[];
