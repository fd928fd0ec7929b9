// What every view shows: the live version, who was last heard from, and what is wrong.
import { html } from "../lib/vendor.js";
import { command } from "./decisions.js";
import { Badge, Button } from "./elements.js";
import { ago, count, counted, dateAndTime } from "./format.js";
import { clock, isStale, linkError, secondsSince, status } from "./status.js";

const NOTABLE_LAG = 100;

const running = (processes) => processes.filter(({ state }) => state === "running");

export const heard = ({ heard_at }) => ago(secondsSince(heard_at));

function Workers({ workers }) {
  const active = running(workers);
  if (active.length) return html`<${Badge} tone="good">${counted(active.length, "worker")}, heard ${heard(active[0])}<//>`;
  if (!workers.length) return html`<${Badge} tone="bad">No worker heard from<//>`;
  return html`<${Badge} tone="bad">${workers[0].state === "stopped" ? "Worker stopped" : "Worker last heard"} ${heard(workers[0])}<//>`;
}

function Bots({ bots, live }) {
  const byVersion = [...Map.groupBy(running(bots), ({ version }) => version)];
  if (!byVersion.length) return html`<${Badge} tone="warn">${bots.length ? `Bots last heard ${heard(bots[0])}` : "No bot heard from"}<//>`;
  return byVersion.map(
    ([version, own]) => html`
      <${Badge} tone=${version === live ? "good" : "warn"}>
        ${counted(own.length, "bot serves", "bots serve")} version ${version}, heard ${heard(own[0])}
      <//>
    `,
  );
}

export function StatusBar() {
  const { live, is_paused, held, lag, heartbeat_problem, receivedAt } = status.value;
  const toggle = () => command({ command: is_paused ? "resume" : "pause" });
  return html`
    <div class="row" id="state">
      <${Badge} tone="strong">Version ${live} ${isStale.value ? "was" : "is"} live<//>
      ${is_paused && html`<${Badge} tone="warn">Paused<//>`}
      ${held.length > 0 && html`<${Badge} tone="warn">${counted(held.length, "task")} on hold<//>`}
      ${lag > NOTABLE_LAG && html`<${Badge} tone="warn">${count(lag)} records wait for a worker<//>`}
      ${heartbeat_problem
        ? html`<${Badge} tone="warn">Workers and bots: unknown<//>`
        : html`<${Workers} ...${status.value} /><${Bots} ...${status.value} />`}
      <${Badge} tone=${isStale.value ? "bad" : "good"}>Server heard ${ago(Math.max(0, clock.value - receivedAt) / 1000)}<//>
      <span class="row end">
        ${!is_paused && held.length > 0 && html`<${Button} onClick=${() => command({ command: "resume" })}>Resume<//>`}
        <${Button} key="toggle" onClick=${toggle}>${is_paused ? "Resume" : "Pause"}<//>
      </span>
    </div>
  `;
}

function problem() {
  if (isStale.value) {
    const cause = linkError.value?.message ?? "The server is not answering.";
    const age = status.value ? ` The figures on this page are old: they are from ${dateAndTime(status.value.receivedAt)}.` : "";
    return ["bad", `${cause}${age} Trying again.`];
  }
  if (!status.value) return null;
  const { workers, waiting, heartbeat_problem } = status.value;
  const queue = waiting ? ` ${counted(waiting, "command or decision is", "commands or decisions are")} waiting.` : "";
  if (heartbeat_problem) return ["warn", `Whether a worker runs is not known: ${heartbeat_problem}.${queue}`];
  if (workers[0]?.state === "silent" && !running(workers).length) return ["warn", `No worker is responding: it was killed, hangs, or is still starting. Nothing is learned or released meanwhile.${queue}`];
  if (!running(workers).length) return ["warn", `No worker is running, so nothing is learned or released. Start one with “pliant run”.${queue}`];
  return null;
}

/** Stays at the top of the window, however far the page is scrolled. */
export function Alerts() {
  const [tone, text] = problem() ?? [];
  return html`<aside class="alerts" aria-label="Alerts"><p role="alert" class=${tone}>${text}</p></aside>`;
}
