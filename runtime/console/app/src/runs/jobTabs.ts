import type { JobTab } from "@/jobs/tabs";

export default [
  { path: "runs", title: "runs.tab", order: 30, role: "viewer", component: () => import("./RunList.vue") },
] satisfies JobTab[];
