// Every command and decision, with its state and a way to undo it.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { StateBadge, UndoButton } from "../parts/decisions.js";
import { Button, Card, Faint, Polled, Table, Time } from "../parts/elements.js";
import { usePoll } from "../parts/hooks.js";

const PAGE = 50;

const COLUMNS = [
  ["Time", ({ time }) => html`<${Time} time=${time} />`],
  [
    "Asked for",
    ({ title, question, reason }) => html`
      <bdi>${title}</bdi>
      ${question && html`<${Faint}>“<bdi>${question}</bdi>”<//>`}
      ${reason && html`<${Faint}>Reason: <bdi>${reason}</bdi><//>`}
    `,
  ],
  ["State", (entry) => html`<${StateBadge} entry=${entry} /> ${entry.outcome}`],
  ["", (entry) => html`<${UndoButton} entry=${entry} />`],
];

export function History() {
  const [limit, setLimit] = useState(PAGE);
  const list = ({ entries, total }) => html`
    <${Card} title="Commands and decisions">
      <${Table} rows=${entries} columns=${COLUMNS} keyOf=${({ id }) => id} whenEmpty="None yet." />
      ${entries.length < total && html`<div><${Button} onClick=${() => setLimit(limit + PAGE)}>Show earlier ones<//></div>`}
    <//>
  `;
  return html`<${Polled} poll=${usePoll(withQuery("decisions", { limit }))}>${list}<//>`;
}
