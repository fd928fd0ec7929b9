// Whether the bot is getting better, what the live version changed, and what is running.
import { html, useRef, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { Changes } from "../parts/changes.js";
import { LineChart } from "../parts/chart.js";
import { Badge, Button, Card, Faint, Polled, Select, Table, Time } from "../parts/elements.js";
import { count, counted, percent, rightAtOnce } from "../parts/format.js";
import { heard } from "../parts/header.js";
import { usePoll } from "../parts/hooks.js";
import { Rollout } from "../parts/rollout.js";
import { status } from "../parts/status.js";

const PERIODS = [["", "All recent dialogues"], ["1", "The last hour"], ["24", "The last 24 hours"], ["168", "The last 7 days"]];
const MARK_TONES = { live: "mark", canary: "warn", rolled_back: "bad" };
const VERDICTS = { rose: ["good", "Yes."], fell: ["bad", "No, it is getting worse."], unclear: ["", "No clear change."] };
const MIN_PLOTTED = 5;

const seconds = (time) => Date.parse(time) / 1000;
const middle = ({ time, until }) => (seconds(time) + seconds(until)) / 2;

const sayTrend = ({ first, last }) =>
  `right at once went from ${rightAtOnce(first)} in the first ${count(first.dialogues)} to ${rightAtOnce(last)} in the last ${count(last.dialogues)}, ` +
  `and wrong at once from ${percent(first.wrong_at_once)} to ${percent(last.wrong_at_once)}.`;

function Trend({ trend: { all, new_wordings: unseen }, dialogues }) {
  if (!all) return html`<p>It is too early to say. ${counted(dialogues, "dialogue is", "dialogues are")} scored in this period, and it takes 30.</p>`;
  if (all.direction === "unrated") {
    return html`<p>That cannot be told, as too few answers are rated. <a href="#checks">Spot checks</a> give labels without users' ratings.</p>`;
  }
  const isOnlyNew = all.direction === "unclear" && unseen?.direction === "rose";
  const [tone, verdict] = isOnlyNew ? ["good", "On new wordings, yes."] : VERDICTS[all.direction];
  const change = { rose: "a clear gain", fell: "a clear loss", unclear: "no clear change" }[unseen?.direction];
  return html`
    <p class="lead"><strong class=${tone}>${verdict}</strong> Over all dialogues, ${sayTrend(all)}</p>
    <p>${change ? `On wordings that nobody had asked before, there is ${change}: ${sayTrend(unseen)}` : "Too few wordings were new, or rated, to tell whether it learns in general, or only what is repeated."}</p>
  `;
}

function Charts({ learning, totals, over_time: buckets, versions }) {
  const start = seconds(buckets[0].time);
  const marks = versions.filter(({ stage }) => stage in MARK_TONES).map(({ time, stage }) => ({ x: seconds(time), tone: MARK_TONES[stage] }));
  const span = [start, Math.max(seconds(buckets.at(-1).until), ...marks.map(({ x }) => x))];
  const chart = (label, figure, periods, lines, top, format = percent) => html`
    <${Card} key=${label} title=${label} aside=${html`<span class="figure">${figure}</span>`}>
      <${LineChart} isTime ...${{ label, span, marks, lines, top, format }} xs=${periods.map(middle)} />
    <//>
  `;
  const firstReplies = (name) => [
    { name: "all questions", tone: "good", values: learning.over_time.map((period) => period[name]) },
    { name: "new wordings", tone: "mark", values: learning.over_time.map(({ new_wordings: own }) => (own.dialogues < MIN_PLOTTED ? null : own[name])) },
  ];
  const line = (key, name) => [{ name, tone: "good", values: buckets.map((bucket) => bucket[key]) }];
  return html`
    <div class="grid">
      ${learning.dialogues > 0 && [
        chart("Right at once", rightAtOnce(learning), learning.over_time, firstReplies("right_at_once"), 1),
        chart("Wrong at once", percent(learning.wrong_at_once), learning.over_time, firstReplies("wrong_at_once"), 0.2),
      ]}
      ${chart("Success", percent(totals.success), buckets, line("success", `of ${count(totals.rated)} with a known outcome`), 1)}
      ${chart("Hand-offs", percent(totals.hand_offs), buckets, line("hand_offs", "of all dialogues"), 0.2)}
      ${chart("Turns", totals.turns.toFixed(1), buckets, line("turns", "for each dialogue"), 2, (turns) => turns.toFixed(1))}
      <${Basis} ...${learning} />
    </div>
    <${Faint}>
      Each large figure is of the whole period, which has ${counted(totals.dialogues, "dialogue")} from <${Time} time=${buckets[0].time} /> to <${Time} time=${buckets.at(-1).until} />${". "}
      Vertical lines are releases: blue went live, amber is a canary, and red is a rollback.
    <//>
  `;
}

const Basis = ({ dialogues, answered, labelled, checked, unversioned, by_teacher, right_bounds: bounds }) => html`
  <${Card} title="What right at once rests on">
    <p>${counted(dialogues, "scored dialogue")}; ${count(labelled)} of ${counted(answered, "answer")} labelled. ± is a 95% margin.</p>
    ${labelled < answered && html`<p>If every unlabelled answer were wrong, ${percent(bounds[0])} would be right at once, and if every one were right, ${percent(bounds[1])}.</p>`}
    ${checked > 0 && html`<p>Spot checks that correct for biased ratings: ${count(checked)}.</p>`}
    ${!checked && labelled < answered && html`<p>The estimate assumes that they are like the rated answers. <a href="#checks">Spot checks</a> measure that.</p>`}
    ${by_teacher > 0 && html`<p>The teacher model answered ${percent(by_teacher)}. Those count as neither right nor wrong at once.</p>`}
    <${Faint}>Questions from this console's chat are not counted.${unversioned > 0 && ` Those that name no version are not scored: ${count(unversioned)}.`}<//>
  <//>
`;

/** Compares the version that was live when the view opened. Comparing each new one would load the server. */
function LatestChange({ versions }) {
  const index = versions.findIndex(({ live }, at) => live !== (versions[at + 1]?.live ?? 0));
  const latest = index < 0 ? null : { after: versions[index].live, before: versions[index + 1]?.live ?? 0 };
  const [shown, [, redraw]] = [useRef(), useState()];
  shown.current ??= latest;
  if (!shown.current) return null;
  const compare = html`<${Button} onClick=${() => redraw((shown.current = latest))}>Show version ${latest.after}, which is live now<//>`;
  return html`
    <${Card} title="What did version ${shown.current.after} change?" aside=${latest.after !== shown.current.after && compare}>
      <${Changes} key=${shown.current.after} ...${shown.current} />
      <p><a href="#versions">All versions</a></p>
    <//>
  `;
}

function Processes() {
  const { workers, bots } = status.value;
  const rows = [...workers.map((worker) => ({ ...worker, role: "Worker" })), ...bots.map((bot) => ({ ...bot, role: "Bot" }))];
  const order = ({ role, host, pid }) => `${role === "Bot"} ${host} ${pid}`;
  return html`
    <${Card} title="Workers and bots">
      <${Table}
        rows=${rows.sort((one, other) => order(one).localeCompare(order(other)))}
        keyOf=${({ id }) => id}
        whenEmpty="None has been heard from."
        columns=${[
          ["Process", ({ role, host, pid }) => `${role} on ${host}, process ${pid}`],
          ["State", ({ state }) => html`<${Badge} tone=${state === "running" ? "good" : "bad"}>${state}<//>`],
          ["Last heard", heard],
          ["Serves", ({ version }) => version != null && `version ${version}`],
        ]}
      />
    <//>
  `;
}

export function Overview() {
  const [hours, setHours] = useState("");
  const poll = usePoll(withQuery("overview", { hours: hours || null }));
  const period = html`<${Select} label="Period" value=${hours} options=${PERIODS} onChange=${setHours} />`;
  const figures = (overview) => html`
    <${Card} title="Is the bot getting better?" aside=${period}>
      ${poll.isCurrent ? html`<${Trend} ...${overview.learning} />` : html`<${Faint}>Loading…<//>`}
    <//>
    ${poll.isCurrent && (overview.over_time.length ? html`<${Charts} ...${overview} />` : html`<${Faint}>No dialogue has ended in this period.<//>`)}
    ${overview.open_dialogues > 0 &&
    html`<p>Not counted yet: ${counted(overview.open_dialogues, "dialogue")} in which the bot has asked back, and waits for the user. Those who do not return will count as having left.</p>`}
    <${LatestChange} versions=${overview.versions} />
  `;
  return html`<${Rollout} /><${Polled} poll=${poll}>${figures}<//><${Processes} />`;
}
