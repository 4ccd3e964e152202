import type { RouteRecordRaw } from "vue-router";
import DeadEnd from "./DeadEnd.vue";

export default [
  { path: "/:unknown(.*)*", component: DeadEnd, props: { kind: "missing" }, meta: { title: "shell.missing.title" } },
] satisfies RouteRecordRaw[];
