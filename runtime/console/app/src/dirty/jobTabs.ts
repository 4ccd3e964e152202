import type { JobTab } from "@/jobs/tabs";

export default [
  { path: "dirty", title: "dirty.title", order: 50, role: "viewer", component: () => import("./DirtyTab.vue") },
] satisfies JobTab[];
