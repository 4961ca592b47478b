// Builds elements from a tree of [tag, attributes, ...children], and tells the server what was clicked.
import { h, nextTick, withMemo } from "vue";

const NARROW = 560; // pixels
const SLIDE = { duration: 420, easing: "cubic-bezier(.3, 0, .2, 1)" };

// A space or a card that is as it was last time is passed over.
function build(node, old, kept) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  const make = () => h(tag, attributes, children.map((child) => build(child, old, kept)));
  if (!attributes["data-do"]?.startsWith("at:")) return make();
  return (kept[attributes.key] = withMemo([JSON.stringify(node)], make, old, attributes.key));
}

// For each kind of thing in each place: how many there are, and the last of them.
function survey() {
  const found = new Map();
  for (const element of document.querySelectorAll("[data-thing]")) {
    const { thing, at, count } = element.dataset;
    const key = `${thing} ${at}`;
    const total = Number(count) + (found.get(key)?.count ?? 0);
    found.set(key, { thing, element, count: total, box: element.getBoundingClientRect() });
  }
  return found;
}

// What has arrived somewhere slides from where one like it has gone. A card may have been face down there.
function slide(before, after) {
  const gone = [...before].filter(([key, old]) => old.count > (after.get(key)?.count ?? 0)).map(([, old]) => old);
  for (const [key, now] of after) {
    if (now.count <= (before.get(key)?.count ?? 0)) continue;
    const from =
      gone.find((old) => old.thing === now.thing) ??
      gone.find((old) => old.thing === "card" && now.thing.startsWith("card")) ??
      gone.find((old) => now.thing === "card" && old.thing.startsWith("card"));
    if (!from || !now.box.width) continue;
    const scale = now.element.getScreenCTM?.().a ?? 1;
    const x = (from.box.x + from.box.width / 2 - now.box.x - now.box.width / 2) / scale;
    const y = (from.box.y + from.box.height / 2 - now.box.y - now.box.height / 2) / scale;
    const frames = [`translate(${x}px, ${y}px)`, `translate(${x / 2}px, ${y / 2}px) scale(1.25)`, "none"];
    now.element.animate({ transform: frames }, SLIDE);
  }
}

// Several drawings change in one message, and a card can go from one to another.
let changing = false;
let byKeyboard = false;
function aroundChange() {
  if (changing) return;
  changing = true;
  const still = document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;
  const before = still ? null : survey();
  nextTick(() => {
    changing = false;
    if (before) slide(before, survey());
    const focus = document.activeElement;
    if (byKeyboard && (focus === document.body || focus.matches("[role=img]")))
      document.querySelector("[data-open], .rb-prompt .rb-main")?.focus();
  });
}
addEventListener("keydown", () => (byKeyboard = true), true);
addEventListener("pointerdown", () => (byKeyboard = false), true);

const drawn = new WeakMap(); // for each drawing, its last tree and the parts of it

export default {
  props: { tree: String, measures: Boolean },
  emits: ["act"],
  render() {
    const { onClick, onKeydown, onSubmit, onChange } = this;
    if (!drawn.has(this.$)) drawn.set(this.$, { parts: {} });
    const last = drawn.get(this.$);
    const make = () => build(JSON.parse(this.tree), last.parts, (last.parts = {}));
    const tree = withMemo([this.tree], make, last, "whole");
    return h("div", { onClick, onKeydown, onSubmit, onChange }, [tree]);
  },
  beforeUpdate: aroundChange,
  updated() {
    this.openSheet();
  },
  mounted() {
    this.openSheet();
    if (!this.measures) return;
    let narrow = false;
    this.observer = new ResizeObserver(() => {
      const width = this.$el.clientWidth;
      if (width && narrow !== width < NARROW) this.send(`narrow:${(narrow = !narrow) ? "yes" : "no"}`);
    });
    this.observer.observe(this.$el);
  },
  unmounted() {
    this.observer?.disconnect();
  },
  methods: {
    send(deed, form) {
      const ticket = this.$el.closest(".rb")?.querySelector("[data-ticket]")?.dataset.ticket ?? "";
      this.$emit("act", { deed, ticket, form: form ? Object.fromEntries(new FormData(form)) : {} });
    },
    openSheet() {
      const dialog = this.$el.querySelector("dialog:not([open])");
      if (!dialog) return;
      dialog.onclose = () => this.send("sheet:");
      dialog.showModal();
    },
    onClick(event) {
      const target = event.target.closest("[data-do], [data-file]");
      if (!target) return;
      const { do: deed, file, text } = target.dataset;
      // The second half of a double click could land on the next turn's button.
      if (event.detail > 1 && !deed?.startsWith("replay:")) return;
      if (deed === "sheet:") target.closest("dialog").close();
      else if (deed) this.send(deed);
      else Quasar.exportFile(file, text, "application/yaml");
    },
    onKeydown(event) {
      const presses = event.key === "Enter" || event.key === " ";
      if (presses && event.repeat && !event.target.matches("input, textarea")) event.preventDefault();
      else if (presses && event.target.matches("[role=button]")) {
        event.preventDefault();
        this.send(event.target.dataset.do);
      } else if (event.key === "Escape" && !event.target.closest("dialog")) this.send("cancel");
    },
    onSubmit(event) {
      event.preventDefault();
      const form = event.target;
      this.send(form.dataset.send, form);
      if (!form.dataset.change) form.reset();
    },
    onChange(event) {
      const form = event.target.form;
      if (form?.dataset.change && event.target.type !== "text") this.send(form.dataset.change, form);
    },
  },
};
