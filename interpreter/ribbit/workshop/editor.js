// CodeMirror, as NiceGUI ships it. The server decides all that is marked, offered and explained.
import * as CM from "nicegui-codemirror";

const GAP = 120; // milliseconds between two texts that are sent
const PART = /[^]{1,60000}/gu; // of a text, in one message: NiceGUI drops those of a megabyte
const CONTEXT = 60000; // characters before the cursor that are sent for completion

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}
const worded = (text) => text.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));

class Message extends CM.WidgetType {
  constructor(mark, act) {
    super();
    Object.assign(this, { mark, act });
  }
  toDOM() {
    const { kind, said, label, deed } = this.mark;
    const message = make("div", `ws-message ws-${kind}`, ...worded(said), " ");
    if (label) message.append(Object.assign(make("button", "ws-main", label), { onclick: () => this.act(deed) }));
    return message;
  }
}

// Marks are of one text, so any change clears them.
const setMarks = CM.StateEffect.define();
const marks = CM.StateField.define({
  create: () => CM.Decoration.none,
  update: (old, change) =>
    change.effects.find((effect) => effect.is(setMarks))?.value ?? (change.docChanged ? CM.Decoration.none : old),
  provide: (field) => CM.EditorView.decorations.from(field),
});

export default {
  template: "<div></div>",
  props: { text: String, name: String, longest: Number },
  emits: ["edit", "ask", "act"],
  async mounted() {
    Object.assign(this, { number: 0, after: 0, typed: false, timer: 0, asked: 0, waiting: new Map(), known: this.text });
    const completion = [{ autocomplete: this.complete }];
    this.view = new CM.EditorView({
      doc: this.text,
      parent: this.$el,
      extensions: [
        CM.basicSetup,
        CM.keymap.of([CM.indentWithTab]),
        CM.Prec.high(CM.keymap.of([{ key: "Enter", run: this.newLine }])),
        CM.EditorView.lineWrapping,
        CM.EditorView.contentAttributes.of({ "aria-label": "Rules text" }),
        CM.EditorState.languageData.of(() => completion),
        CM.hoverTooltip(this.explain),
        CM.EditorView.updateListener.of((update) => update.docChanged && !this.replacing && this.changed()),
        CM.EditorView.domEventHandlers({ blur: () => this.flush() }),
        CM.EditorState.changeFilter.of(({ newDoc }) => newDoc.length <= this.longest || (this.act("too-long"), false)),
        marks,
      ],
    });
    addEventListener("keydown", this.onKey);
    addEventListener("pagehide", this.keep);
    // What was typed while the server could not be reached, or just before a reload.
    const kept = JSON.parse(sessionStorage.getItem(this.name) ?? "null");
    sessionStorage.removeItem(this.name);
    if (kept?.known.includes(this.text) && kept.text !== this.text) this.put(kept.text);
    const yaml = await CM.languages.find((language) => language.name === "YAML").load();
    this.view.dispatch({ effects: CM.StateEffect.appendConfig.of(yaml) });
  },
  unmounted() {
    removeEventListener("keydown", this.onKey);
    removeEventListener("pagehide", this.keep);
    clearTimeout(this.timer);
    this.view.destroy();
  },
  methods: {
    changed() {
      this.typed = true;
      if (!this.timer) this.flush();
    },
    flush() {
      clearTimeout(this.timer);
      this.timer = 0;
      if (!this.typed) return;
      const text = this.view.state.doc.toString();
      const parts = text.match(PART) ?? [""];
      if (window.did_handshake) {
        Object.assign(this, { typed: false, sent: text, number: this.number + 1 });
        const { number, after } = this;
        parts.forEach((part, index) => this.$emit("edit", { part, index, of: parts.length, number, after }));
      }
      this.timer = setTimeout(this.flush, GAP * Math.ceil(parts.length / 3));
    },
    keep() {
      const text = this.view.state.doc.toString();
      const known = [this.known, this.sent];
      if (text !== this.known) sessionStorage.setItem(this.name, JSON.stringify({ text, known }));
    },
    act(deed) {
      this.flush();
      this.$emit("act", deed);
    },
    onKey(event) {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.act("save");
    },
    // The next line keeps this one's indent, and goes deeper after a colon or a bar.
    newLine(view) {
      const { from } = view.state.selection.main;
      const line = view.state.doc.lineAt(from);
      const before = line.text.slice(0, from - line.from);
      const indent = before.match(/^ */)[0] + (/[:|>] *$/.test(before) ? "  " : "");
      view.dispatch({ ...view.state.replaceSelection(`\n${indent}`), scrollIntoView: true, userEvent: "input" });
      return true;
    },
    // Only what differs is replaced, so that the cursor stays where it is.
    put(text) {
      const old = this.view.state.doc.toString();
      let from = 0;
      let tail = 0;
      while (from < old.length && old[from] === text[from]) from++;
      while (tail < Math.min(old.length, text.length) - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
      const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
      this.view.dispatch({ changes, annotations: CM.isolateHistory.of("full") });
    },
    inStep(number) {
      return number === this.number && !this.typed;
    },
    // Typing is never overwritten: the server then hears of a text that missed this one.
    replace(text, after, number) {
      if (!this.inStep(number)) return;
      Object.assign(this, { after, known: text, replacing: true });
      this.put(text);
      this.replacing = false;
    },
    select(from, to) {
      const end = this.view.state.doc.length;
      this.view.dispatch({ selection: { anchor: Math.min(from, end), head: Math.min(to, end) }, scrollIntoView: true });
      this.view.focus();
    },
    goTo(number) {
      const line = this.view.state.doc.line(Math.min(number, this.view.state.doc.lines));
      this.select(line.from + line.text.search(/\S|$/), line.to);
    },
    undo() {
      CM.undo(this.view);
    },
    mark(found, lit, number) {
      if (!this.inStep(number)) return;
      const { doc } = this.view.state;
      const lineAt = (number) => doc.line(Math.min(number, doc.lines));
      this.known = doc.toString();
      const ranges = found.flatMap((mark) => {
        const line = lineAt(mark.line);
        const from = Math.min(line.from + [...line.text].slice(0, mark.column - 1).join("").length, line.to);
        const length = doc.sliceString(from, line.to).match(/^[\p{L}\p{N}_.-]+|^.?/u)[0].length;
        return [
          ...(length ? [CM.Decoration.mark({ class: "ws-wrong" }).range(from, from + length)] : []),
          CM.Decoration.widget({ widget: new Message(mark, this.act), block: true, side: 1 }).range(line.to),
        ];
      });
      const effects = [];
      if (lit) ranges.push(CM.Decoration.line({ class: "ws-lit" }).range(lineAt(lit).from));
      if (lit && lit !== this.lit && !this.view.hasFocus) effects.push(CM.EditorView.scrollIntoView(lineAt(lit).from));
      this.lit = lit;
      this.view.dispatch({ effects: [setMarks.of(CM.Decoration.set(ranges, true)), ...effects] });
    },
    ask(at, more = {}) {
      const { doc } = this.view.state;
      const head = at > CONTEXT ? `${doc.sliceString(0, 2000)}\n` : ""; // which says what kind of file it is
      const before = head + doc.sliceString(Math.max(0, at - CONTEXT), at);
      this.$emit("ask", { number: ++this.asked, before, ...more });
      return new Promise((resolve) => this.waiting.set(this.asked, resolve));
    },
    answer(number, answer) {
      this.waiting.get(number)?.(answer);
      this.waiting.delete(number);
    },
    async complete(context) {
      if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{N}_-]*\)?\.?|\)\./u)) return null;
      const { length, hints } = await this.ask(context.pos, { asked: context.explicit });
      const options = hints.map(({ word, kind, help, insert }) => ({
        label: word,
        detail: kind,
        apply: insert || word,
        info: help ? () => make("div", "", ...worded(help)) : undefined,
      }));
      return { from: context.pos - length, options, filter: false };
    },
    async explain(view, at) {
      const hint = await this.ask(at, { after: view.state.sliceDoc(at, at + 80) });
      if (!hint) return null;
      const dom = make("div", "ws-help", make("b", "", hint.word), ` (${hint.kind}) `, ...worded(hint.help));
      return { pos: at, above: true, create: () => ({ dom }) };
    },
  },
};
