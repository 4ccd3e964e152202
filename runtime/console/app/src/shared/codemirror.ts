// CodeMirror, for Lua. Tab is left to the browser, so it moves on as anywhere else; Ctrl-] and Ctrl-[ indent.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--busy)", fontWeight: "600" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--warn)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: tags.standard(tags.variableName), color: "var(--accent)" },
]);

const looks = EditorView.theme({
  "&": { height: "100%", minHeight: "inherit", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { flex: "1", fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "var(--page)", color: "var(--muted)" },
});

export interface Settings {
  text: string;
  label: string;
  isReadonly?: boolean;
  onChange: (text: string) => void;
}

export function openEditor(parent: HTMLElement, { text, label, isReadonly = false, onChange }: Settings): EditorView {
  const nonce = document.querySelector<HTMLMetaElement>('meta[name="csp-nonce"]')?.content ?? "";
  const extensions = [
    EditorView.cspNonce.of(nonce),
    EditorState.readOnly.of(isReadonly),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    EditorView.lineWrapping,
    keymap.of([...defaultKeymap, ...historyKeymap]),
    StreamLanguage.define(lua),
    syntaxHighlighting(colours),
    [lineNumbers(), history(), indentOnInput(), bracketMatching(), looks],
  ];
  return new EditorView({ doc: text, extensions, parent });
}
