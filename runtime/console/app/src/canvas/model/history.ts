// Undo and redo, over states that are never changed.

const MOST_STATES = 200;

export interface History<State> {
  past: readonly State[];
  present: State;
  future: readonly State[];
  /** What the last edit touched. Typing on in one option is one edit. */
  subject?: string;
}

export const begin = <State>(present: State): History<State> => ({ past: [], present, future: [] });

export function record<State>(history: History<State>, present: State, subject?: string): History<State> {
  const goesOn = subject !== undefined && subject === history.subject;
  const past = goesOn ? history.past : [...history.past.slice(1 - MOST_STATES), history.present];
  return { past, present, future: [], subject };
}

export function undo<State>(history: History<State>): History<State> {
  const present = history.past.at(-1);
  if (present === undefined) return history;
  return { past: history.past.slice(0, -1), present, future: [history.present, ...history.future] };
}

export function redo<State>(history: History<State>): History<State> {
  const [present, ...future] = history.future;
  return present === undefined ? history : { past: [...history.past, history.present], present, future };
}
