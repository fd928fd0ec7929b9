// Spot checks: staff judge a random sample of answers.
import { html } from "../lib/vendor.js";
import { Outcome, useDecision } from "../parts/decisions.js";
import { Button, Card, Faint, Polled } from "../parts/elements.js";
import { usePoll, useStableList } from "../parts/hooks.js";

const POLL_MS = 15_000;

function Check({ dialogue, question, after, understood, answer }) {
  const decision = useDecision();
  const judge = (right) => decision.send("spot-checks", { dialogue, right, is_first: true });
  return html`
    <${Card} title=${html`<bdi>${question}</bdi>`}>
      ${after && html`<${Faint}>Asked after: ${after}<//>`}
      <dl>
        <dt>Read as</dt><dd><bdi>${understood}</bdi></dd>
        <dt>Answer</dt><dd><bdi>${answer}</bdi></dd>
      </dl>
      <div class="row">
        <${Button} isInactive=${decision.isInactive} onClick=${() => judge(true)}>Right<//>
        <${Button} isInactive=${decision.isInactive} onClick=${() => judge(false)}>Wrong<//>
      </div>
      <${Outcome} decision=${decision} />
    <//>
  `;
}

function Sample({ answers }) {
  const listed = useStableList(answers, ({ dialogue }) => dialogue);
  if (!listed.length) return html`<${Card} title="Spot checks"><${Faint}>No answer awaits a check.<//><//>`;
  return html`
    <${Faint}>
      These answers are drawn at random. Judge them in order and skip none, so that the scores can correct for biased ratings. A verdict
      ${" "}teaches the bot nothing, but a wrong answer goes to Review.
    <//>
    ${listed.map(({ key, item }) => html`<${Check} key=${key} ...${item} />`)}
  `;
}

export function Checks() {
  return html`<${Polled} poll=${usePoll("spot-checks", POLL_MS)}>${(answers) => html`<${Sample} answers=${answers} />`}<//>`;
}
