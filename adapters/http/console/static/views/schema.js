// The graph's types and relations: what is new, how well each is answered, and their wording.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { Outcome, useDecision } from "../parts/decisions.js";
import { Badge, Card, Details, Faint, Name, Pager, Polled, Search, TextForm, Time } from "../parts/elements.js";
import { counted, percent, sayScores } from "../parts/format.js";
import { usePoll } from "../parts/hooks.js";

const NEW_LISTED = 10;

function Rename({ relation, title, label }) {
  const decision = useDecision();
  // The label that the next change replaces: the one seen on opening, or the one last sent.
  const [{ before, sent }, setLabels] = useState({ before: label });
  const seen = decision.error?.status === 409 ? label : decision.isDecided ? sent : before;
  function rename(text) {
    decision.send("relations/label", { relation, label: text, seen }, (result) => setLabels({ before: seen, sent: result.label }));
  }
  return html`
    <${TextForm} label="Label" action="Change label" initial=${title} isInactive=${decision.isBusy} onSubmit=${rename} />
    <${Faint}>The bot then uses this label in replies, and is retrained to find it in questions. A label that the source sends later replaces it.<//>
    <${Outcome} decision=${decision} />
  `;
}

function AddExample({ relation, examples, labelled }) {
  const decision = useDecision();
  const add = (question, clear) => decision.send("relations/examples", { relation, question }, clear);
  return html`
    <${TextForm} label="A question that asks for it" action="Add example" isInactive=${decision.isBusy} onSubmit=${add} />
    <${Faint}>The bot is retrained to read it as this relation, unless releases are paused. It has ${counted(labelled, "labelled question")} so far.<//>
    <${Outcome} decision=${decision} />
    ${examples.length > 0 && html`<ul aria-label="Examples">${examples.map((example) => html`<li><bdi>${example}</bdi></li>`)}</ul>`}
  `;
}

function Meter({ scores: { right_at_once: right, wrong_at_once: wrong } }) {
  if (right == null) return null;
  return html`<div class="meter" aria-hidden="true"><i class="good" style=${{ width: percent(right) }}></i><i class="bad" style=${{ width: percent(wrong) }}></i></div>`;
}

function Relation({ row }) {
  const { title, to, units, samples, subject, since, is_new, scores } = row;
  const kind = to ? [to.replace("entity: ", ""), ...units].join(", ") : "no facts yet";
  const sample = (node, index) => html`${index > 0 && ", "}<${Name} ...${node} />`;
  return html`
    <li class="relation">
      <div>
        <h3><bdi>${title}</bdi> <span class="faint">→ ${kind}</span></h3>
        ${is_new && html`<${Badge} tone="mark">New${since && html`, since <${Time} time=${since} />`}<//>`}
        ${samples.length > 0 && html`<${Faint}>${samples.map(sample)}${subject && html`. See <${Name} ...${subject} />`}<//>`}
      </div>
      <div><${Meter} scores=${scores} /><p class=${scores.dialogues ? null : "faint"}>${sayScores(scores)}</p></div>
      <${Details} summary=${html`Label and examples<span class="unseen"> of ${title}</span>`}>
        <${Rename} ...${row} />
        <${AddExample} ...${row} />
      <//>
    </li>
  `;
}

function Types({ relations, members }) {
  const byType = Map.groupBy(relations, ({ type, to }) => type ?? (to ? "Entities with no type" : "Relations with no facts"));
  if (!byType.size) return html`<${Faint}>No relation was found.<//>`;
  return [...byType].map(
    ([type, rows]) => html`
      <${Card} key=${type} title=${html`<bdi>${type}</bdi>`} aside=${rows[0].type && html`<span class="faint">${counted(members[type], "entity", "entities")}</span>`}>
        <ul class="relations">${rows.map((row) => html`<${Relation} key=${row.relation} row=${row} />`)}</ul>
      <//>
    `,
  );
}

export function Schema() {
  const [wanted, setWanted] = useState({ search: "", page: 0 });
  const content = (schema) => html`
    ${schema.new.length > 0 &&
    html`<p><strong>New in the last 7 days:</strong> ${schema.new.slice(0, NEW_LISTED).join(", ")}${schema.new.length > NEW_LISTED && ` and ${schema.new.length - NEW_LISTED} more`}.</p>`}
    <${Types} ...${schema} />
    <${Pager} page=${wanted.page} size=${schema.page_size} total=${schema.total} onPage=${(page) => setWanted({ ...wanted, page })} />
    <${Faint}>A dialogue counts for each relation in its label, or else in the bot's reading. An unrated answer to more than a lookup counts for none.<//>
  `;
  return html`
    <div class="row"><${Search} label="Find a type or a relation" value=${wanted.search} onInput=${(search) => setWanted({ search, page: 0 })} /></div>
    <${Polled} poll=${usePoll(withQuery("schema", wanted))}>${content}<//>
  `;
}
