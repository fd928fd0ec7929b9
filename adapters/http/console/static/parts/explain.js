// One logged dialogue as its user saw it, with the scores and the facts behind it.
import { html, useEffect, useState } from "../lib/vendor.js";
import { call } from "./api.js";
import { Button, closeDialog, dialog, DialogTitle, Faint, Problem, Table, Time } from "./elements.js";
import { factTime, percent } from "./format.js";
import { useAction } from "./hooks.js";
import { status } from "./status.js";

export const ExplainButton = ({ dialogue, children = "Explain" }) => html`
  <${Button} onClick=${() => (dialog.value = html`<${Explanation} key=${dialogue} dialogue=${dialogue} />`)}>${children}<//>
`;

/** The columns for when a fact holds. */
export const VALIDITY = [
  ["From", ({ valid_from }) => (valid_from ? factTime(valid_from, status.value.timezone) : html`<span class="faint unbounded">always</span>`)],
  ["To", ({ valid_to }) => (valid_to ? factTime(valid_to, status.value.timezone) : html`<span class="faint unbounded">no end</span>`)],
];

const Line = ({ speaker, text, options = [] }) => html`
  <div class="bubble ${speaker}">
    <span class="unseen">${speaker}: </span><bdi>${text}</bdi>
    ${options.length > 0 && html`<ol>${options.map((option) => html`<li><bdi>${option}</bdi></li>`)}</ol>`}
  </div>
`;

function sayFeedback({ success, meant, answers, reply }) {
  const parts = [
    success != null && (success ? "Right." : "Wrong."),
    meant && `Meant: ${meant}.`,
    answers && `Right answer: ${answers.join(", ")}.`,
    reply && `Right stock reply: ${reply}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

const Found = ({ found }) => html`
  <${Faint}>
    <${Time} time=${found.time} /> · ${found.user == null ? "anonymous" : html`user <bdi>${found.user}</bdi>`}
    ${found.version != null && ` · version ${found.version}`}${found.reward != null && ` · reward ${found.reward.toFixed(2)}`}
  <//>
  <div class="transcript">${found.transcript.map((line) => html`<${Line} ...${line} />`)}</div>
  <h3>Feedback</h3>
  <${Table}
    rows=${found.feedback}
    columns=${[
      ["Time", ({ time }) => html`<${Time} time=${time} />`],
      ["From", ({ source }) => (source === "agent" ? "staff" : (source ?? "the user"))],
      ["Said", sayFeedback],
    ]}
  />
  <h3>How that version ranks the relations</h3>
  <${Table} rows=${found.scores} columns=${[["Reading", ({ reading }) => reading], ["Likelihood", ({ score }) => percent(score)]]} />
  <h3>Facts that were looked up</h3>
  <${Table}
    rows=${found.facts}
    columns=${[["Fact", ({ names: [subject, relation, object] }) => `${subject}, ${relation}: ${object}`], ...VALIDITY]}
  />
`;

function Explanation({ dialogue }) {
  const [found, setFound] = useState();
  const { run, isBusy, error } = useAction();
  useEffect(() => void run(async () => setFound(await call("explain", { dialogue, reason: "from the console" }))), []);
  return html`
    <div class="stack explanation">
      <div class="heading"><${DialogTitle}>Dialogue <bdi>${dialogue}</bdi><//><${Button} onClick=${closeDialog}>Close<//></div>
      <${Problem} error=${error} />
      ${found ? html`<${Found} found=${found} />` : isBusy && html`<${Faint}>Loading…<//>`}
    </div>
  `;
}
