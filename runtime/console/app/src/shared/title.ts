import { onScopeDispose, shallowRef } from "vue";

export const pageTitle = shallowRef<() => string | undefined>();

/** Names the browser's tab, in place of the route's own title. */
export function usePageTitle(title: () => string | undefined): void {
  pageTitle.value = title;
  onScopeDispose(() => {
    if (pageTitle.value === title) pageTitle.value = undefined;
  });
}
