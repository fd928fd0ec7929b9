// The elements that views are made of. A string only ever becomes a text node, never markup.
import { html, signal, useLayoutEffect, useRef, useState } from "../lib/vendor.js";
import { withQuery } from "./api.js";
import { count, dateAndTime } from "./format.js";
import { isStale } from "./status.js";

export const Faint = ({ children }) => html`<p class="faint">${children}</p>`;

export const Badge = ({ tone, children }) => html`<span class="badge ${tone}">${children}</span>`;

export const Time = ({ time }) => html`<time datetime=${time}>${dateAndTime(time)}</time>`;

export const Problem = ({ error }) => error && html`<p class="problem" role="alert">${error.message}</p>`;

/** A name, which links to its entity's facts if it has an entity. */
export const Name = ({ name, entity }) =>
  entity == null ? html`<bdi>${name}</bdi>` : html`<a href="#${withQuery("entity", { id: entity })}"><bdi>${name}</bdi></a>`;

export const Card = ({ title, aside, cardRef, children }) => html`
  <section class="card" tabindex="-1" ref=${cardRef}>
    <div class="heading"><h2>${title}</h2>${aside}</div>
    ${children}
  </section>
`;

/**
 * Ignores the second click of a double click, which may land on whatever has just moved there.
 * An inactive button is not `disabled`, because it would then lose the focus.
 */
export function Button({ onClick, isInactive, tone, children, ...attributes }) {
  const click = (event) => (isInactive || event.detail > 1 ? event.preventDefault() : onClick?.());
  const type = onClick ? "button" : "submit";
  return html`<button type=${type} class=${tone} aria-disabled=${isInactive || null} onClick=${click} ...${attributes}>${children}</button>`;
}

/** A form with one text field. `onSubmit` gets its text, and a function that empties it. */
export function TextForm({ label, action, onSubmit, isInactive, initial = "", type = "text" }) {
  const [text, setText] = useState(initial);
  const shown = useRef(initial);
  if (shown.current !== initial && text === shown.current) setText(initial); // unless the person has typed
  shown.current = initial;
  function submit(event) {
    event.preventDefault();
    if (!isInactive) onSubmit(text, () => setText(""));
  }
  return html`
    <form class="row" onSubmit=${submit}>
      <label class="field">
        ${label}
        <input type=${type} required maxlength="2000" value=${text} onInput=${(event) => setText(event.target.value)} />
      </label>
      <${Button} isInactive=${isInactive}>${action}<//>
    </form>
  `;
}

export const Search = ({ label, value, onInput }) => html`
  <label class="field">
    ${label}
    <input type="search" maxlength="200" value=${value} onInput=${(event) => onInput(event.target.value)} />
  </label>
`;

/** `options` is a list of [value, text]. */
export const Select = ({ label, value, options, onChange }) => html`
  <label class="field">
    ${label}
    <select value=${value} onChange=${(event) => onChange(event.target.value)}>
      ${options.map(([key, text]) => html`<option key=${key} value=${key}>${text}</option>`)}
    </select>
  </label>
`;

/** `columns` is a list of [heading, function from a row to its cell]. In a narrow space, rows stack. */
export function Table({ rows, columns, keyOf = (_, index) => index, whenEmpty = "None." }) {
  if (!rows.length) return html`<${Faint}>${whenEmpty}<//>`;
  const cells = (row) => columns.map(([heading, cell]) => html`<td data-heading=${heading}><div>${cell(row)}</div></td>`);
  const width = columns.length > 5 ? "wide" : columns.length > 2 ? "medium" : "narrow";
  return html`
    <div class="table ${width}">
      <table>
        <thead><tr>${columns.map(([heading]) => html`<th scope="col">${heading || html`<span class="unseen">Action</span>`}</th>`)}</tr></thead>
        <tbody>${rows.map((row, index) => html`<tr key=${keyOf(row, index)}>${cells(row)}</tr>`)}</tbody>
      </table>
    </div>
  `;
}

/** Builds its content only once it is open, so that a closed one requests nothing. */
export function Details({ summary, isOpenAtFirst = false, children }) {
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  return html`
    <details open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>${summary}</summary>
      ${isOpen && html`<div class="stack">${children}</div>`}
    </details>
  `;
}

export function Pager({ page, size, total, onPage }) {
  if (!page && total <= size) return null;
  const last = Math.min(total, (page + 1) * size);
  return html`
    <div class="row">
      <${Button} isInactive=${!page} onClick=${() => onPage(page - 1)}>Previous<//>
      <span>${count(Math.min(last, page * size + 1))} to ${count(last)} of ${count(total)}</span>
      <${Button} isInactive=${last >= total} onClick=${() => onPage(page + 1)}>Next<//>
    </div>
  `;
}

/** Renders the data of `usePoll` through its child, a function, and says so if that data is old. */
export function Polled({ poll: { data, error, receivedAt }, loading = "Loading…", children }) {
  const age = data ? ` What follows is from ${dateAndTime(receivedAt)}.` : "";
  return html`
    ${error && !isStale.value && html`<${Problem} error=${{ message: error.message + age }} />`}
    ${data ? html`<div class="stack ${error ? "stale" : ""}">${children(data)}</div>` : !error && html`<${Faint}>${loading}<//>`}
  `;
}

/** The open dialog's content, or null. */
export const dialog = signal(null);

export const closeDialog = () => document.querySelector("dialog").close();

export function Dialogs() {
  const ref = useRef();
  useLayoutEffect(() => (dialog.value ? ref.current.showModal() : ref.current.close()), [dialog.value]);
  const onClose = () => ref.current.open || (dialog.value = null);
  return html`<dialog ref=${ref} aria-labelledby="dialog-title" onClose=${onClose}>${dialog.value}</dialog>`;
}

export const DialogTitle = ({ children }) => html`<h2 id="dialog-title" tabindex="-1" autofocus>${children}</h2>`;
