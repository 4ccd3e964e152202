import type { JobTab } from "./tabs";

export default [
  { path: "versions", title: "jobs.versions.title", order: 20, component: () => import("./JobVersions.vue") },
] satisfies JobTab[];
