// The tabs of a job's page. An area adds its own in a file `jobTabs.ts`.
import type { Component } from "vue";
import type { Role } from "@/shared/session";

export interface JobRef {
  id: number;
  name: string;
}

export interface JobTab {
  /** Under /jobs/ID/. */
  path: string;
  /** The key of its name. */
  title: string;
  order: number;
  role?: Role;
  /** Takes the prop `job`. */
  component: () => Promise<Component | { default: Component }>;
}

const areas = import.meta.glob<JobTab[]>("/src/*/jobTabs.ts", { eager: true, import: "default" });
export const TABS = Object.values(areas)
  .flat()
  .sort((a, b) => a.order - b.order);
