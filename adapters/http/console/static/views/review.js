// The review queue: questions that failed, in groups, for staff to label.
import { html, useState } from "../lib/vendor.js";
import { Outcome, useDecision } from "../parts/decisions.js";
import { Button, Card, Faint, Polled, Select } from "../parts/elements.js";
import { counted } from "../parts/format.js";
import { useHeldItem, usePoll, useStableList } from "../parts/hooks.js";
import { ReadingPicker } from "../parts/readings.js";

const POLL_MS = 10_000;
const PAGE = 10;
const UNMATCHED = " None of the likeliest readings gives that answer. The worker will search further.";

function RelationPicker({ group: { guesses, guess_labels }, relations, isInactive, onPick }) {
  const [relation, setRelation] = useState("");
  const guessed = guesses.map((guess, index) => [guess, guess_labels[index]]).filter(([guess]) => relations.has(guess));
  return html`
    <div class="row">
      <${Select} label="Or the relation that all of them ask for" value=${relation} options=${[["", "Choose…"], ...relations]} onChange=${setRelation} />
      <${Button} isInactive=${isInactive || !relation} onClick=${() => onPick(relation)}>Label<//>
    </div>
    <div class="row">
      ${guessed.map(([guess, title]) => html`<${Button} key=${guess} isInactive=${isInactive} onClick=${() => onPick(guess)}>Label as ${title}<//>`)}
      <${Button} isInactive=${isInactive} onClick=${() => onPick(null)}>Dismiss<//>
    </div>
  `;
}

function Group({ item, isGone, relations }) {
  const [group, cardRef] = useHeldItem(item);
  const decision = useDecision();
  const { questions: [first, ...others], dialogues, after, readings } = group;
  const { isInactive, result } = decision;
  const label = (meaning) => decision.send("review", { group: group.group, ...meaning });
  return html`
    <${Card} cardRef=${cardRef} title=${html`<bdi>${first}</bdi>`} aside=${html`<span class="faint">${counted(dialogues, "dialogue")}</span>`}>
      ${after && html`<${Faint}>Asked after: ${after}<//>`}
      ${others.length > 0 && html`<ul>${others.map((question) => html`<li><bdi>${question}</bdi></li>`)}</ul>`}
      <${ReadingPicker} ...${{ readings, isInactive }} onPick=${({ reading }) => label({ reading })} onAnswer=${(answer) => label({ answer })} />
      <${RelationPicker} ...${{ group, relations, isInactive }} onPick=${(relation) => label({ relation })} />
      <${Outcome} decision=${decision} text=${result && result.text + (result.is_matched ? "" : UNMATCHED)} />
      ${isGone && !result && html`<p class="warn">This group has been decided elsewhere, or has merged into another.</p>`}
    <//>
  `;
}

function Queue({ groups }) {
  const [limit, setLimit] = useState(PAGE);
  const { data = [] } = usePoll("relations", POLL_MS);
  const relations = new Map(data.map(({ relation, title }) => [relation, title]));
  const listed = useStableList(groups, ({ leader }) => leader);
  if (!listed.length) return html`<${Card} title="Review"><${Faint}>No question is unresolved.<//><//>`;
  return html`
    <${Faint}>
      Similar questions that failed are grouped, and the groups whose label would help most come first. A reading labels the question in the
      ${" "}heading and those that differ from it only in names and numbers. An answer labels only that question, and a relation the whole group.
      ${" "}Each retrains the bot, unless releases are paused. Dismissing teaches nothing. All can be undone.
    <//>
    ${listed.slice(0, limit).map(({ key, ...group }) => html`<${Group} key=${key} ...${{ ...group, relations }} />`)}
    ${listed.length > limit && html`<div><${Button} onClick=${() => setLimit(limit + PAGE)}>Show more groups<//></div>`}
  `;
}

export function Review() {
  return html`<${Polled} poll=${usePoll("review", POLL_MS)}>${(groups) => html`<${Queue} groups=${groups} />`}<//>`;
}
