import { Memo, User } from "@element-plus/icons-vue";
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
  { path: "/account", component: () => import("./AccountPage.vue"), meta: { title: "accounts.own.title" } },
  {
    path: "/users",
    component: () => import("./UsersPage.vue"),
    meta: { title: "accounts.users.title", role: "admin", nav: { group: "manage", icon: User, order: 50 } },
  },
  {
    path: "/audit",
    component: () => import("./AuditPage.vue"),
    meta: { title: "accounts.audit.title", role: "admin", nav: { group: "manage", icon: Memo, order: 60 } },
  },
] satisfies RouteRecordRaw[];
