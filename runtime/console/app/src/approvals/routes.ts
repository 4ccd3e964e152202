import { Stamp } from "@element-plus/icons-vue";
import type { RouteRecordRaw } from "vue-router";

export default [
  {
    path: "/approvals",
    component: () => import("./ApprovalsPage.vue"),
    meta: { title: "approvals.title", nav: { group: "build", icon: Stamp, order: 40 } },
  },
  {
    path: "/approvals/:id(\\d+)",
    component: () => import("./ApprovalPage.vue"),
    props: ({ params }) => ({ key: params.id, id: Number(params.id) }),
    meta: { title: "approvals.title" },
  },
] satisfies RouteRecordRaw[];
