// The facts that link prediction proposes, for staff to confirm or reject.
import { html, useEffect } from "../lib/vendor.js";
import { Outcome, useDecision } from "../parts/decisions.js";
import { Badge, Button, Card, Faint, Name, Polled } from "../parts/elements.js";
import { percent } from "../parts/format.js";
import { useHeldItem, usePoll, useStableList } from "../parts/hooks.js";

function Proposal({ item, isGone }) {
  const [held, cardRef, replace] = useHeldItem(item);
  const decision = useDecision();
  const { proposal, subject, text, belief, is_believed, asked, paths, in_graph, seen } = held;
  // A conflict has told the person what changed, and after an undo they know it too.
  useEffect(() => void ((decision.error || decision.result) && replace(item)), [item.seen, decision.error]);
  const judge = (verdict) => decision.send("proposals", { proposal, verdict, seen });
  const isAnswered = in_graph.length > 0;
  return html`
    <${Card} cardRef=${cardRef} title=${html`<bdi>${text}</bdi>`}>
      <div class="row">
        <${Badge} tone=${is_believed ? "good" : "warn"}>confidence ${percent(belief)}<//>
        ${asked > 0 && html`<${Badge}>asked by ${asked}<//>`}
        <${Name} name="Known facts" entity=${subject} />
      </div>
      ${paths.length
        ? html`<ul>${paths.map((path) => html`<li><bdi>${path}</bdi></li>`)}</ul>`
        : html`<${Faint}>No short path supports this fact. It is inferred from similar entities.<//>`}
      ${isAnswered && html`<p class="warn">The graph already says: ${in_graph.join(", ")}. Confirming adds this fact beside that.</p>`}
      <div class="row">
        <${Button} tone="primary" isInactive=${decision.isInactive} onClick=${() => judge("confirmed")}>${isAnswered ? "Confirm anyway" : "Confirm"}<//>
        <${Button} isInactive=${decision.isInactive} onClick=${() => judge("rejected")}>Reject<//>
      </div>
      <${Outcome} decision=${decision} />
      ${isGone && !decision.result && html`<p class="warn">This proposal has been decided elsewhere, or withdrawn.</p>`}
    <//>
  `;
}

function Waiting({ proposals }) {
  const listed = useStableList(proposals, ({ proposal }) => proposal);
  if (!listed.length) return html`<${Card} title="Proposals"><${Faint}>No proposal awaits a decision. Run “pliant propose” to make some.<//><//>`;
  return html`
    <${Faint}>Confirming adds the fact to the graph, and bots then answer with it. A rejected fact is not proposed again. Both can be undone.<//>
    ${listed.map(({ key, ...proposal }) => html`<${Proposal} key=${key} ...${proposal} />`)}
  `;
}

export function Proposals() {
  return html`<${Polled} poll=${usePoll("proposals")}>${(proposals) => html`<${Waiting} proposals=${proposals} />`}<//>`;
}
