// The canvas by keyboard.
import type { Editor } from "../editor";
import { move } from "../model/edits";
import { inReadingOrder } from "../model/graph";

export type Destination = "palette" | "form" | "wires";

const BACKWARDS: Record<string, boolean> = { ArrowLeft: true, ArrowUp: true, ArrowRight: false, ArrowDown: false };
const DESTINATIONS: Record<string, Destination> = {
  a: "palette",
  "/": "palette",
  Enter: "form",
  " ": "form",
  c: "wires",
};

/** False if the key means nothing here. */
export function press(editor: Editor, event: KeyboardEvent, goTo: (destination: Destination) => void): boolean {
  const { graph, selected } = editor;
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  const [isBackwards, destination] = [BACKWARDS[event.key], DESTINATIONS[event.key]];
  const order = inReadingOrder(graph.value);
  if (destination) goTo(destination);
  else if (event.key === "Delete" || event.key === "Backspace") editor.removeSelection();
  else if (event.key === "Escape") editor.select(undefined);
  else if (event.key === "Home" || event.key === "End") editor.select(order.at(event.key === "Home" ? 0 : -1)?.id);
  else if (isBackwards === undefined) return false;
  else if (event.shiftKey && selected.value)
    editor.apply(move(graph.value, selected.value.id, isBackwards ? "earlier" : "later"));
  else {
    const index = order.findIndex((node) => node.id === selected.value?.id);
    editor.select((order[index + (isBackwards ? -1 : 1)] ?? selected.value)?.id);
  }
  return true;
}
