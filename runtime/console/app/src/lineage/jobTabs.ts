import type { JobTab } from "@/jobs/tabs";

export default [
  { path: "lineage", title: "lineage.tab", order: 60, role: "viewer", component: () => import("./FieldLineage.vue") },
] satisfies JobTab[];
