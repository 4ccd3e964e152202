import { Collection } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/dictionaries",
    component: () => import("./DictionariesPage.vue"),
    meta: { title: "dictionaries.title", nav: { group: "manage", icon: Collection, order: 20 } },
  },
  {
    path: "/dictionaries/:name",
    component: () => import("./DictionaryPage.vue"),
    props: true,
    meta: { title: "dictionaries.title", role: "editor" },
  },
] satisfies RouteRecordRaw[];
