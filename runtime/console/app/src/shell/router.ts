import { shallowRef, type Component } from "vue";
import { createRouter, createWebHistory, type RouteRecordRaw } from "vue-router";
import { api, ok } from "@/shared/api";
import { adoptSession, session, user, type Role } from "@/shared/session";

export const GROUPS = ["home", "build", "run", "watch", "manage"] as const;

declare module "vue-router" {
  interface RouteMeta {
    /** The key of the page's name, for the tab and the navigation. */
    title?: string;
    /** The least role that may see the page. By default, a viewer. */
    role?: Role;
    /** Lists the page in the navigation. */
    nav?: { group: (typeof GROUPS)[number]; icon: Component; order: number };
    /** Gives the page the whole height with no padding, and folds the navigation to its icons. */
    fill?: boolean;
    /** For those who are not logged in. */
    entrance?: boolean;
  }
}

const areas = import.meta.glob<RouteRecordRaw[]>("/src/*/routes.ts", { eager: true, import: "default" });

export const router = createRouter({ history: createWebHistory(), routes: Object.values(areas).flat() });

/** Why a page could not be opened at all. */
export const navigationError = shallowRef<{ error: unknown; address: string }>();

router.beforeEach(async (to) => {
  if (!session.value) adoptSession(await ok(api.GET("/api/session")));
  if (to.path === "/setup" && to.hash) return true;
  if (session.value?.setup_needed) return to.path === "/setup" || "/setup";
  if (user.value) return !to.meta.entrance || "/";
  return (
    to.path === "/login" || { path: "/login", query: to.meta.entrance || to.path === "/" ? {} : { next: to.fullPath } }
  );
});

router.afterEach(() => (navigationError.value = undefined));
router.onError((error, to) => (navigationError.value = { error, address: to.fullPath }));
