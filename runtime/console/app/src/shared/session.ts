import { computed, ref, shallowRef } from "vue";

export const ROLES = ["viewer", "editor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Session {
  setup_needed: boolean;
  user: { id: number; name: string; role: Role } | null;
  csrf_token: string | null;
  version: string;
}

export const session = shallowRef<Session>();
export const user = computed(() => session.value?.user ?? null);

/** True from when the server stops knowing the user until they log in again. The page stays as it is meanwhile. */
export const isExpired = ref(false);
let waiting: (() => void)[] = [];

/** Whether the user has this role or a higher one. */
export function can(role: Role): boolean {
  return user.value !== null && ROLES.indexOf(user.value.role) >= ROLES.indexOf(role);
}

export function adoptSession(fresh: Session): void {
  session.value = fresh;
  isExpired.value = false;
  waiting.forEach((resume) => resume());
  waiting = [];
}

export function untilLoggedInAgain(): Promise<void> {
  isExpired.value = true;
  return new Promise((resume) => waiting.push(resume));
}
