import { ref, watch, type Ref } from "vue";

/** A choice that this browser remembers. Where storage is switched off, it lasts as long as the page. */
export function preference<T extends string>(name: string, choices: readonly T[], initial: T): Ref<T> {
  const key = `djlua.${name}`;
  const choice = ref(initial) as Ref<T>;
  try {
    const storage = localStorage;
    choice.value = choices.find((each) => each === storage.getItem(key)) ?? initial;
    watch(choice, (chosen) => storage.setItem(key, chosen));
  } catch {
    // The initial choice stands.
  }
  return choice;
}
