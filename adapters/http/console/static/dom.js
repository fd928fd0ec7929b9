// Helpers that build elements. A string only ever becomes a text node, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Flattens the children and drops null and false, so that `condition && child` works. */
export const present = (...children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const spaced = (name) => name.replaceAll("_", " ");
export const percent = (share) => (share == null ? "–" : `${Math.round(100 * share)}%`);
export const faint = (...text) => html("p", { class: "faint" }, text);
export const badge = (kind, text = spaced(kind)) => html("span", { class: `badge ${kind}` }, text);
export const card = (title, ...body) => html("section", {}, html("h2", {}, title), body);
export const button = (label, click, kind) => html("button", { type: "button", class: kind, click }, label);
export const row = (...children) => html("div", { class: "row" }, children);

export const when = (time) =>
  html("time", { datetime: time }, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }));

export function form(submit, ...children) {
  const onSubmit = (event) => {
    event.preventDefault();
    submit(event.target.querySelector("input"));
  };
  return html("form", { class: "row", submit: onSubmit }, children);
}

export const field = (label, attributes = {}) =>
  html("input", { "aria-label": label, placeholder: label, maxlength: 2000, ...attributes });

/** `columns` maps each heading to a function that returns a row's cell. */
export function table(rows, columns, whenEmpty = "None.") {
  if (!rows.length) return faint(whenEmpty);
  const cells = (item) => Object.values(columns).map((cell) => html("td", {}, cell(item)));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, Object.keys(columns).map((name) => html("th", {}, name)))),
    html("tbody", {}, rows.map((item) => html("tr", {}, cells(item)))),
  );
}

export function showDialog(...content) {
  const dialog = document.querySelector("dialog");
  dialog.replaceChildren(...present(content));
  dialog.showModal();
  dialog.scrollTop = 0;
}

export const closeDialog = () => document.querySelector("dialog").close();

export function notify(text, kind = "") {
  const notice = document.querySelector("#notice");
  Object.assign(notice, { textContent: text, className: kind, hidden: !text });
}
