// Elements from values. A string only ever becomes a text node or an attribute's value, never
// markup, so nothing that a feed says can run.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.quiet", {href}, "text")`. Attributes are optional; empty children are dropped. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

export function fill(element, ...children) {
  const isShown = (child) => child != null && child !== false && child !== "";
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

/** `fill`, unless that would change nothing: a new link or control loses the focus or a click. */
export function update(element, ...children) {
  const wanted = fill(element.cloneNode(), children);
  if (!wanted.isEqualNode(element)) element.replaceChildren(...wanted.childNodes);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, rest);
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** `choices` maps each value to its label. A chosen value that it lacks is still shown. */
export function select(choices, chosen, attributes = {}) {
  const all =
    chosen && !Object.hasOwn(choices, chosen) ? { ...choices, [chosen]: chosen } : choices;
  // An object lists keys such as "7" first, wherever they were written.
  const entries = Object.entries(all).sort(([a], [b]) => (b === "") - (a === ""));
  return h(
    "select",
    attributes,
    entries.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** Give a `select` other choices. It keeps its value, and is left alone if they are the same. */
export function setChoices(element, choices) {
  const { value } = element;
  const options = [...select(choices, value).options];
  const values = (list) => JSON.stringify([...list].map((option) => option.value));
  if (values(options) !== values(element.options)) fill(element, options).value = value;
}

export const form = (selector, submit, ...children) =>
  h(
    selector,
    {
      onsubmit(event) {
        event.preventDefault();
        submit(Object.fromEntries(new FormData(event.target)), event.target);
      },
    },
    children,
  );

/** Run `task` after a pause, unless the element has left the page by then. */
export function later(element, seconds, task) {
  setTimeout(() => {
    if (!element.isConnected) return;
    if (document.hidden) later(element, seconds, task);
    else task();
  }, seconds * 1000);
}
