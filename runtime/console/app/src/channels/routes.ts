import { Bell } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/channels",
    component: () => import("./ChannelsPage.vue"),
    meta: { title: "channels.title", nav: { group: "manage", icon: Bell, order: 40 } },
  },
] satisfies RouteRecordRaw[];
