// The new base model that is being tested, if there is one.
import { html } from "../lib/vendor.js";
import { command } from "./decisions.js";
import { Badge, Button, Card } from "./elements.js";
import { counted, percent } from "./format.js";
import { status } from "./status.js";

const PHASES = {
  shadow: "is being scored on recent dialogues",
  aligning: "is being tuned to agree more with the live version",
  canary: "is in canary",
  waiting: "awaits approval",
  probation: "is live, on probation",
};

function sayCanary({ users, success_before, success_after }) {
  if (!users) return "It has served no rated dialogue yet.";
  return `Over ${counted(users, "pair")} of users, its success rate is ${percent(success_after)}, against ${percent(success_before)} for the version before.`;
}

export function Rollout() {
  if (!status.value.trial) return null;
  const { version, phase, share, figures } = status.value.trial;
  const button = (label, name, tone) => html`<${Button} tone=${tone} onClick=${() => command({ command: name, version })}>${label}<//>`;
  const isTested = phase !== "probation";
  return html`
    <${Card} title="A new base model, version ${version}, ${PHASES[phase]}" aside=${isTested && html`<${Badge} tone="warn">${percent(share)} of users<//>`}>
      <p>${sayCanary(figures)}</p>
      ${isTested &&
      html`
        <div class="row">
          ${phase === "waiting" && button("Approve", "approve", "primary")}
          ${phase === "canary" && button("Approve now", "promote", "primary")}
          ${button("Withdraw", "rollback")}
        </div>
      `}
    <//>
  `;
}
