// The published versions: why each came, how it served, and what it changed for users.
import { html, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { Changes } from "../parts/changes.js";
import { command } from "../parts/decisions.js";
import { Badge, Button, Card, Details, Faint, Polled, Time } from "../parts/elements.js";
import { capitalised, sayScores } from "../parts/format.js";
import { usePoll } from "../parts/hooks.js";
import { Rollout } from "../parts/rollout.js";
import { status } from "../parts/status.js";

const PAGE = 20;
const TONES = { rejected: "warn", shadow: "warn", canary: "warn", rolled_back: "bad" };
const STAGES = { rejected: "held back", rolled_back: "rollback" };

function StageBadge({ stage, is_live, time }) {
  if (is_live) return html`<${Badge} tone="good">Live since <${Time} time=${time} /><//>`;
  return html`<${Badge} tone=${TONES[stage]}>${stage === "live" ? "was live" : (STAGES[stage] ?? stage)}<//>`;
}

const Evidence = ({ about, lines }) => html`<p><strong>${capitalised(about)}.</strong> ${lines.join("; ")}.</p>`;

function Release({ event }) {
  const { title, reason, time, stage, before, after, scores, evidence } = event;
  const wentLive = after != null && !["shadow", "canary"].includes(stage);
  const isLiveAgain = wentLive && !event.is_live && after === status.value.live && after === event.version;
  const badge = isLiveAgain ? html`<${Badge} tone="good">Live again since <${Time} time=${status.value.live_since} /><//>` : html`<${StageBadge} ...${event} />`;
  return html`
    <${Card} title=${title} aside=${badge}>
      <p><span class="faint"><${Time} time=${time} /> · </span>${reason}</p>
      ${scores.dialogues > 0 && html`<p>While version ${after} served: ${sayScores(scores)}</p>`}
      ${after != null && html`<${Details} summary="What it changed for users"><${Changes} ...${{ before, after }} /><//>`}
      ${evidence.length > 0 && html`<${Details} summary="The tests before release">${evidence.map((part) => html`<${Evidence} ...${part} />`)}<//>`}
      ${wentLive &&
      after !== status.value.live &&
      html`<div><${Button} onClick=${() => command({ command: "rollback", version: after })}>Roll back to version ${after}<//></div>`}
    <//>
  `;
}

export function Versions() {
  const [limit, setLimit] = useState(PAGE);
  const poll = usePoll(withQuery("releases", { limit }));
  const { live, live_since } = status.value;
  const list = ({ events, total }) => html`
    ${events.map((event) => html`<${Release} key=${event.sequence} event=${event} />`)}
    ${events.length < total && html`<div><${Button} onClick=${() => setLimit(limit + PAGE)}>Show earlier versions<//></div>`}
  `;
  return html`
    <${Rollout} />
    <${Faint}>
      ${live_since ? html`Version ${live} has been live since <${Time} time=${live_since} />.` : "The built-in version 0 is live."}
      ${" A version is the set of models that bots answer with. Each update is tested before release, and held back if it does harm."}
    <//>
    <${Polled} poll=${poll}>${list}<//>
  `;
}
