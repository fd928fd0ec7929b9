// How the dialogues went: over time, by task, by cause of failure, and by user.
import { call, command } from "./api.js";
import { timeFormatter, lineChart } from "./charts.js";
import { badge, button, card, closeDialog, faint, html, percent, row, showDialog, spaced, table, when } from "./dom.js";
import { rolloutCard, versionsCard } from "./releases.js";
import { labelCounts, legend, newWordings, rightAtOnce, scoreCards } from "./scores.js";

const CURVES_SHOWN = 60;
const NO_TASK = "(no task)";
const CAUSES = {
  misread: "Answered, but misread the question",
  rated_wrong: "Answered, and rated wrong",
  no_entity: "Handed off: no entity was found",
  no_option_fit: "Handed off: no option fitted",
  not_understood: "Handed off: no relation was likely",
  user_left: "The user left",
};

const figure = (value) => html("span", { class: "figure" }, value);
const grid = (cards) => html("div", { class: "grid" }, cards);

export function overview(state) {
  return [overTime(state), rolloutCard(state), versionsCard(state, 6), usersCard(state.users.slice(0, 3))];
}

function overTime({ over_time: periods, versions, learning }) {
  if (!periods.length) return card("Dialogues", faint("No dialogue has ended yet."));
  const releases = versions.filter(({ stage }) => ["live", "canary", "rolled_back"].includes(stage));
  const times = periods.flatMap(({ time, until }) => [time, until]).map(Date.parse);
  const span = [times[0], Math.max(times.at(-1), ...releases.map(({ time }) => Date.parse(time)))];
  const marks = releases
    .map(({ time, stage, version, reason }) => ({ x: Date.parse(time), kind: stage, title: `Version ${version}, ${spaced(stage)}: ${reason}` }))
    .filter((mark) => mark.x >= span[0]);
  const chart = (label, name, formatY, step) => {
    const line = periods.map((period) => [(Date.parse(period.time) + Date.parse(period.until)) / 2, period[name]]);
    const top = step * Math.max(1, Math.ceil(Math.max(...line.map(([, value]) => value)) / step));
    const latest = line.findLast(([, value]) => value != null)?.[1];
    return card([label, figure(formatY(latest))], lineChart({ label, lines: [line], span, top, formatX: timeFormatter(span), formatY, marks }));
  };
  const total = periods.reduce((sum, { dialogues }) => sum + dialogues, 0);
  return [
    grid([
      scoreCards(learning, { span, formatX: timeFormatter(span), marks }),
      chart("Success, of those rated", "success", percent, 1),
      chart("Turns", "turns", (turns) => turns.toFixed(1), 2),
      chart("Hand-offs", "hand_offs", percent, 0.2),
    ]),
    faint(`The latest ${total.toLocaleString()} dialogues. Vertical lines are releases: blue went live, amber is a canary, and red is a rollback.`),
  ];
}

export function tasks({ learning, curves, held }) {
  // Controls name a relation's task without the prefix that events give it.
  const scored = learning.by_task.map((scores) => ({ task: scores.task?.replace(/^relation:/, "") ?? null, scores }));
  const names = new Set(scored.map(({ task }) => task));
  const all = [...scored, ...curves.filter(({ task }) => !names.has(task)).map(({ task }) => ({ task }))];
  const matching = (text) => all.filter(({ task }) => (task ?? NO_TASK).includes(text)).slice(0, CURVES_SHOWN);
  const taskCard = ({ task, scores }) =>
    card(
      [task ?? NO_TASK, " ", held.includes(task) && badge("paused", "on hold"), scores && figure(rightAtOnce(scores))],
      scores ? [learningCurve(task ?? NO_TASK, scores), faint(labelCounts(scores))] : faint("None of its dialogues is scored."),
      task && taskControl(task, held.includes(task)),
    );
  const shown = grid(matching("").map(taskCard));
  const filter = ({ target }) => shown.replaceChildren(...matching(target.value).map(taskCard));
  return [
    row(
      html("input", { type: "search", "aria-label": "Task", placeholder: `Find among ${all.length} tasks`, input: filter }),
      legend("right at once", "new wordings, right at once", "wrong at once"),
    ),
    shown,
  ];
}

const learningCurve = (task, { over_time: periods, dialogues }) =>
  lineChart({
    label: `Learning curve of ${task}`,
    lines: [(period) => period.right_at_once, (period) => newWordings(period).right_at_once, (period) => period.wrong_at_once].map((share) =>
      periods.map((period) => [period.after, share(period)]),
    ),
    span: [0, dialogues],
    top: 1,
    formatX: (count) => (count ? `${count} dialogues` : "0"),
    formatY: percent,
    height: 130,
  });

const taskControl = (task, isHeld) =>
  isHeld
    ? button("Resume task", () => command(`Resume ${task}`, "The task is refitted from its current examples.", { command: "resume", task }))
    : button("Roll back task", () => command(`Roll back ${task}`, "The task gets its previous model, and is on hold until you resume it.", { command: "rollback", task }));

export function failures(state) {
  const byCause = state.failures.map(({ cause, dialogues, latest }) =>
    card(
      [CAUSES[cause] ?? cause, figure(dialogues.toLocaleString())],
      table(latest, {
        Time: ({ time }) => when(time),
        Question: ({ question }) => question,
        User: ({ user }) => user,
        Version: ({ version }) => version,
        "": ({ dialogue }) => button("Explain", () => explain(dialogue)),
      }),
    ),
  );
  return [byCause.length ? byCause : card("Failed dialogues", faint("None.")), usersCard(state.users)];
}

function usersCard(users) {
  const ignore = ({ user, ignored }) =>
    ignored
      ? button("Stop ignoring", () => command(`Stop ignoring ${user}`, "Their dialogues count again from now on.", { command: "heed", user }))
      : button("Ignore", () => command(`Ignore ${user}`, "Their examples are dropped, and the models that used them are refitted.", { command: "ignore", user }));
  return card(
    "Users who contradict the bot the most",
    table(users, {
      User: (stats) => stats.user,
      Dialogues: (stats) => stats.dialogues,
      Labels: (stats) => stats.labels,
      Disputed: (stats) => stats.disputed,
      "": (stats) => row(button("Explain latest", () => explain(stats.latest)), ignore(stats)),
    }),
  );
}

async function explain(dialogue) {
  const found = await call("explain", { dialogue, reason: "from the console" });
  const part = (title, rows, ...names) =>
    card(title, table(rows, Object.fromEntries(names.map((name) => [spaced(name), (record) => String(record[name] ?? "")]))));
  showDialog(
    part(`Dialogue ${dialogue}`, [found], "user", "time", "version", "outcome", "success", "label", "reward"),
    part("Turns", found.turns, "turn", "text", "chosen", "action", "entity", "relation", "results", "reward"),
    part("Scores", found.scores, "entity", "relation", "score"),
    part("Facts", found.facts, "subject", "relation", "object", "valid_from", "valid_to"),
    part("Feedback", found.feedback, "time", "source", "success", "entity", "relation", "answers"),
    button("Close", closeDialog),
  );
}
