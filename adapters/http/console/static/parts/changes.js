// What a version changed for users: the recent questions whose first reply differs.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "./api.js";
import { Badge, Button, Faint, Polled, Table } from "./elements.js";
import { count, counted } from "./format.js";
import { usePoll } from "./hooks.js";

const POLL_MS = 60_000;
const ROWS_AT_FIRST = 4;
const RESULTS = {
  right: ["good", "right"],
  wrong: ["bad", "wrong"],
  unjudged: ["", "answered, unlabelled"],
  asked_back: ["warn", "asked back"],
  handed_off: ["warn", "handed off"],
};

const Replied = ({ result, text }) => html`
  <${Badge} tone=${RESULTS[result][0]}>${RESULTS[result][1]}<//> <bdi class="lines">${text}</bdi>
`;

const COLUMNS = [
  [
    "Question",
    ({ question, context, is_unseen }) => html`
      <bdi>${question}</bdi>
      ${context && html`<${Faint}>after: ${context}<//>`}
      ${!is_unseen && html`<${Faint}>may have been trained on<//>`}
    `,
  ],
  ["Before", ({ before }) => html`<${Replied} ...${before} />`],
  ["After", ({ after }) => html`<${Replied} ...${after} />`],
];

function sayTally({ before, after }) {
  const pair = (result) => `${count(before[result] ?? 0)} → ${count(after[result] ?? 0)}`;
  return `right at once ${pair("right")}, wrong ${pair("wrong")}, asked back ${pair("asked_back")}, handed off ${pair("handed_off")}`;
}

function Comparison({ before, after, all, unseen, changed }) {
  const [isWhole, setWhole] = useState(false);
  if (!all.questions) return html`<${Faint}>The log has no question to compare these versions on.<//>`;
  const asked = counted(all.questions, "recent question");
  if (!changed.length) return html`<p>Version ${after} gives the same first reply as version ${before} to ${all.questions > 1 && "all "}${asked}.</p>`;
  return html`
    <p>
      <strong>From version ${before} to version ${after}, ${count(changed.length)} of ${asked} got another reply:</strong> ${sayTally(all)}.
    </p>
    ${unseen.questions < all.questions &&
    html`<p>${unseen.questions ? `On the ${count(unseen.questions)} that it was not trained on: ${sayTally(unseen)}.` : "It may have been trained on all of them."}</p>`}
    <${Table} rows=${isWhole ? changed : changed.slice(0, ROWS_AT_FIRST)} columns=${COLUMNS} />
    ${changed.length > ROWS_AT_FIRST &&
    html`<div><${Button} onClick=${() => setWhole(!isWhole)}>${isWhole ? "Show fewer" : `Show all ${changed.length}`}<//></div>`}
    <${Faint}>Both versions were asked again, on today's graph. Questions about what changed were chosen first, so these are no sample of all traffic.<//>
  `;
}

export function Changes({ before, after }) {
  const poll = usePoll(withQuery("changes", { before, after }), POLL_MS);
  return html`<${Polled} poll=${poll} loading="Asking both versions the recent questions…">${(found) => html`<${Comparison} ...${found} />`}<//>`;
}
