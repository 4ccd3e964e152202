import type { JobTab } from "@/jobs/tabs";

export default [
  { path: "schedules", title: "schedules.title", order: 40, component: () => import("./JobSchedules.vue") },
] satisfies JobTab[];
