import type { JobTab } from "@/jobs/tabs";

export default [
  { path: "report", title: "reports.tab", order: 48, role: "viewer", component: () => import("./ReportView.vue") },
] satisfies JobTab[];
